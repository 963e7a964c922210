//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/watch"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// Options says where the frameworks are.
type Options struct {
	// Libraries are searched in order for each function. None means the system's frameworks.
	Libraries []string
}

func (o Options) load() (*apple.System, error) {
	if len(o.Libraries) == 0 {
		o.Libraries = apple.Frameworks
	}
	sys, err := apple.Load(o.Libraries)
	if err != nil {
		return nil, fmt.Errorf("the macOS backend needs macOS 14 or later: %w", err)
	}
	return sys, nil
}

// answerLimit is how long an application may take over one message. The system's default is 6 seconds.
const answerLimit = 2 * time.Second

// Screen is a backend of kind Pixels.
type Screen struct {
	backends.Treeless
	sys *apple.System
	// work is held for reading by each call into the frameworks, which may outlast its caller.
	work   sync.RWMutex
	closed bool

	pid    atomic.Int64
	survey atomic.Pointer[survey]
	serial watch.Screen
	echo   echo

	sending  sync.Mutex
	shooting sync.Mutex
	camera   apple.Camera
}

// OpenScreen connects to the desktop, or says which permission is missing.
func OpenScreen(ctx context.Context, o Options) (*Screen, error) {
	s := &Screen{}
	if err := s.open(ctx, o, s.readPixels); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Screen) open(ctx context.Context, o Options, read func(context.Context) (watch.Reading, error)) (err error) {
	if s.sys, err = o.load(); err != nil {
		return err
	}
	var missing []error
	for _, p := range permissions {
		if !s.sys.Allowed(p.permission) {
			missing = append(missing, fmt.Errorf("there is no permission to %s. %s", p.name, p.fix()))
		}
	}
	if missing != nil {
		return errors.Join(missing...)
	}
	s.survey.Store(&survey{})
	s.serial = watch.NewScreen(read)
	if err := s.do(ctx, func(sc *apple.Scope) error { return sc.SetTimeout(answerLimit) }); err != nil {
		return err
	}
	return s.echo.listen(s.sys, s.serial.Stir)
}

var errShut = errors.New("the backend is closed")

// call runs work in the frameworks, and returns when it ends or the context does.
func call[T any](ctx context.Context, s *Screen, work func(*apple.Scope) (T, error)) (T, error) {
	var result, none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	done := make(chan error, 1)
	go func() {
		s.work.RLock()
		defer s.work.RUnlock()
		if s.closed {
			done <- errShut
			return
		}
		done <- s.sys.Do(func(sc *apple.Scope) (err error) {
			result, err = work(sc)
			return err
		})
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case err := <-done:
		if err != nil && s.exited() {
			err = backends.ErrClosed
		}
		return result, err
	}
}

func (s *Screen) do(ctx context.Context, work func(*apple.Scope) error) error {
	_, err := call(ctx, s, func(sc *apple.Scope) (struct{}, error) { return struct{}{}, work(sc) })
	return err
}

func (s *Screen) pinned() int { return int(s.pid.Load()) }

func (s *Screen) exited() bool {
	return s.pinned() != 0 && errors.Is(syscall.Kill(s.pinned(), 0), syscall.ESRCH)
}

// ready says why the pinned application cannot be read, if it cannot.
func (s *Screen) ready() error {
	switch {
	case s.pinned() == 0:
		return errors.New("no application is attached")
	case s.exited():
		return backends.ErrClosed
	}
	return nil
}

// Display names the user's desktop session, of which each user has one.
func (*Screen) Display() string { return fmt.Sprint("macos-", os.Getuid()) }

// Close waits for calls that are still in the frameworks, and releases everything.
func (s *Screen) Close() error {
	s.echo.stop()
	s.work.Lock()
	defer s.work.Unlock()
	s.closed = true
	s.camera.Close(s.sys)
	return nil
}
