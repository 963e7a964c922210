// Package macos tests the reprise binary with the macOS backend, on the stand-in for a Mac.
package macos
