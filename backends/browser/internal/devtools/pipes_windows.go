package devtools

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// handOver gives a browser its ends of the pipes, and keeps Ctrl-C from it. Go makes pipes inheritable,
// and passes on only the handles that are listed.
func handOver(cmd *exec.Cmd, in, out *os.File) {
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in.Fd(), out.Fd()))
	cmd.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())},
		CreationFlags:              syscall.CREATE_NEW_PROCESS_GROUP,
	}
}
