//go:build !windows

package screens

import (
	"os/exec"
	"syscall"
)

// Shell prepares a command that outlives this process and does not get its Ctrl-C.
func Shell(command string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}
