// Package windows is the backend for Windows 10 and later, on amd64 and arm64.
//
// [Open] gives a backend that reads elements through UI Automation. [OpenScreen] gives the half that
// needs no tree, which is a backend of kind Pixels. [Doctor] tries what both need. On other systems the
// package is empty.
package windows
