//go:build !windows

package screens

import (
	"os/exec"
	"syscall"
)

// detachedShell prepares a command that outlives this process and does not get its Ctrl-C.
func detachedShell(command string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}
