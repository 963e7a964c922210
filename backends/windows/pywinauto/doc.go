// Package pywinauto reads the XML in which Windows Agent Arena's server describes a desktop.
//
// That server walks UI Automation with pywinauto and keeps little: no control type, handle, process or
// focus. A [Reader] infers those or takes them from [Hints], and leaves tables, menus and
// roles to the Windows backend's own code.
package pywinauto
