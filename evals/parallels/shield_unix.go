//go:build !windows

package parallels

import (
	"os/exec"
	"syscall"
)

// shield keeps the terminal's Ctrl-C from a command, which may be in the middle of a revert.
func shield(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
