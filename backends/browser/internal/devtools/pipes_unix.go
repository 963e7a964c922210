//go:build !windows

package devtools

import (
	"os"
	"os/exec"
	"syscall"
)

// handOver gives a browser its ends of the pipes, and keeps Ctrl-C from it: that ends a recording, which
// then reads the page once more.
func handOver(cmd *exec.Cmd, in, out *os.File) {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}
