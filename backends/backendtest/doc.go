// Package backendtest is the contract that every backend meets, as checks to run on a live application.
//
// [Core] needs only a window with an empty text box of several lines, so it also runs on a user's own
// text editor. [Form.Checks] covers lists, menus, dialogs and fields. The package does not import
// testing: a test calls each [Check] in order, and so does `reprise doctor --selftest`.
package backendtest
