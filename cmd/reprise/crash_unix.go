//go:build unix

package main

import (
	"runtime/debug"
	"syscall"
)

// abortOnCrash keeps a panic from exiting with Go's 2, which here promises that no input was sent.
// It leaves no core file, since memory holds passwords.
func abortOnCrash() {
	var core syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_CORE, &core) == nil {
		core.Cur = 0
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &core) // Lowering a soft limit is always allowed.
	}
	debug.SetTraceback("crash")
}
