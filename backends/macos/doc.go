// Package macos drives applications on macOS 14 and later, through Accessibility, Quartz events and
// ScreenCaptureKit. It has run only against a stand-in for those frameworks, never on a Mac.
//
// [Open] gives a backend with an element tree. [OpenScreen] gives its half without one, for a window
// that is only pixels. [Doctor] tries each permission and says how to grant it. Positions are points
// from the top left of the main display, and pictures have the display's own resolution.
//
// The frameworks are loaded at run time, so the package builds without cgo. It builds on Linux too,
// where [Options] can name other libraries with the same functions.
package macos
