//go:build !windows

package evals

import (
	"os"
	"syscall"
)

// kill ends a shell and what it is running, which is its own process group.
func kill(shell *os.Process) { _ = syscall.Kill(-shell.Pid, syscall.SIGKILL) }
