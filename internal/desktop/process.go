package desktop

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

// grace is how long a process has to end by itself before it is killed.
const grace = 3 * time.Second

// Process is a child that ends with this program, and whose output can be waited on.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	out  transcript
}

// Spawn starts cmd in a process group of its own. Standard output and error are kept, unless cmd
// sends them elsewhere.
func Spawn(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	p.out.grown = make(chan struct{})
	if cmd.Stdout == nil {
		cmd.Stdout = &p.out
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.out
	}
	// A grandchild can hold the output pipe open for longer than the child lives.
	cmd.WaitDelay = 200 * time.Millisecond
	tieToParent(cmd)
	started := make(chan error)
	go func() {
		// The parent-death signal follows the thread that forked, so that thread outlives the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // ExitCode reports the result.
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode waits for the process to end. It is -1 when a signal ended it.
func (p *Process) ExitCode() int {
	<-p.done
	return p.cmd.ProcessState.ExitCode()
}

// Output is what the process has printed so far.
func (p *Process) Output() string {
	text, _ := p.out.read()
	return text
}

// AwaitLine returns the first whole line of output that holds text, waiting for it if need be.
func (p *Process) AwaitLine(ctx context.Context, text string) (string, error) {
	name := filepath.Base(p.cmd.Path)
	for ended := false; ; {
		output, grown := p.out.read()
		for line := range strings.Lines(output) {
			if strings.HasSuffix(line, "\n") && strings.Contains(line, text) {
				return strings.TrimSpace(line), nil
			}
		}
		if ended {
			return "", fmt.Errorf("%s ended (%s) before printing %q: %s", name, p.cmd.ProcessState, text,
				strings.TrimSpace(output))
		}
		select {
		case <-grown:
		case <-p.done:
			ended = true
		case <-ctx.Done():
			return "", fmt.Errorf("waiting for %s to print %q: %w: %s", name, text, ctx.Err(),
				strings.TrimSpace(output))
		}
	}
}

// Signal sends a signal to the process alone.
func (p *Process) Signal(sig syscall.Signal) error { return p.cmd.Process.Signal(sig) }

// Stop ends the process and its group, and waits for it. It does nothing to a process that has ended.
func (p *Process) Stop() {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.done:
			return
		default:
			signalGroup(p.cmd.Process, sig)
		}
		select {
		case <-p.done:
		case <-time.After(grace):
		}
	}
}

// transcript collects output and wakes those who wait for more.
type transcript struct {
	mu    sync.Mutex
	text  strings.Builder
	grown chan struct{}
}

func (t *transcript) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.grown)
	t.grown = make(chan struct{})
	return t.text.Write(b)
}

func (t *transcript) read() (text string, grown <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String(), t.grown
}
