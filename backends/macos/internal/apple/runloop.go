//go:build darwin || linux

package apple

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
)

type runLoops struct {
	CFRunLoopGetCurrent           func() Ref
	CFRunLoopAddSource            func(loop, source, mode Ref)
	CFRunLoopRemoveSource         func(loop, source, mode Ref)
	CFRunLoopRunInMode            func(mode Ref, seconds float64, returnAfterSource bool) int32
	CFRunLoopStop                 func(loop Ref)
	CFMachPortCreateRunLoopSource func(allocator, port Ref, order int64) Ref
	CFMachPortInvalidate          func(port Ref)
	CGEventTapCreate              func(location TapLocation, place, options uint32, mask uint64, callback, info uintptr) Ref
	CGEventTapEnable              func(tap Ref, enable bool)
	AXObserverCreate              func(pid int32, callback uintptr, observer *Ref) Error
	AXObserverAddNotification     func(observer Ref, element Element, name Ref, info uintptr) Error
	AXObserverGetRunLoopSource    func(observer Ref) Ref

	DefaultMode Ref `symbol:"kCFRunLoopDefaultMode"`
}

// handlers holds the Go side of each callback under a number, which C hands back. purego never frees
// a callback, so there is one of each type for the whole program.
var (
	handlers    sync.Map
	lastHandler atomic.Uintptr

	onEvent = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_ uintptr, kind EventType, event Ref, token uintptr) Ref {
			if handle, ok := handlers.Load(token); ok {
				handle.(func(EventType, Ref))(kind, event)
			}
			return event
		})
	})
	onNotification = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_, _, _ Ref, token uintptr) {
			if handle, ok := handlers.Load(token); ok {
				handle.(func())()
			}
		})
	})
)

func register(handler any) uintptr {
	token := lastHandler.Add(1)
	handlers.Store(token, handler)
	return token
}

// Stop ends a listener, after it has handled what is already waiting.
type Stop func()

// listen runs a run loop for one source on a thread of its own.
func (sys *System) listen(
	handler any,
	open func(s *Scope, token uintptr) (source Ref, closeSource func(), err error),
) (Stop, error) {
	const handledSource = 4 // kCFRunLoopRunHandledSource
	// A stop that comes just before the loop runs is lost, so the loop also looks up this often.
	const turn = 0.25
	var loop Ref
	var stopping atomic.Bool
	ready := make(chan struct{})
	ended := make(chan error, 1)
	token := register(handler)
	go func() {
		defer handlers.Delete(token)
		ended <- sys.Do(func(s *Scope) error {
			source, closeSource, err := open(s, token)
			if err != nil {
				return err
			}
			defer closeSource()
			loop = sys.cf.CFRetain(sys.loop.CFRunLoopGetCurrent())
			sys.loop.CFRunLoopAddSource(loop, source, sys.loop.DefaultMode)
			defer sys.loop.CFRunLoopRemoveSource(loop, source, sys.loop.DefaultMode)
			close(ready)
			for finished := int32(1); !stopping.Load() && sys.loop.CFRunLoopRunInMode(sys.loop.DefaultMode, turn, false) != finished; {
			}
			for sys.loop.CFRunLoopRunInMode(sys.loop.DefaultMode, 0, true) == handledSource {
			}
			return nil
		})
	}()
	select {
	case err := <-ended:
		select {
		case <-ready:
			ended <- err
		default:
			return nil, err
		}
	case <-ready:
	}
	return sync.OnceFunc(func() {
		stopping.Store(true)
		sys.loop.CFRunLoopStop(loop)
		<-ended
		sys.cf.CFRelease(loop)
	}), nil
}

// TapLocation is a place on an event's way to an application.
type TapLocation uint32

// The places.
const (
	hardwareTap TapLocation = iota
	// SessionTap sees all input.
	SessionTap
	// AnnotatedTap sees input once it has a Target.
	AnnotatedTap
)

// Tap passes events of some types to handle, which must be quick. It only listens, so it cannot hold
// up or lose a person's input. When the system turns it off it comes back on, and handle gets TapDisabled.
func (sys *System) Tap(location TapLocation, types []EventType, handle func(Event)) (Stop, error) {
	const tail, listenOnly = 1, 1
	var mask uint64
	for _, kind := range types {
		mask |= 1 << kind
	}
	var tap Ref
	return sys.listen(func(kind EventType, event Ref) {
		if kind < TapDisabled {
			handle(sys.decode(kind, event))
			return
		}
		sys.loop.CGEventTapEnable(tap, true)
		handle(Event{Type: TapDisabled})
	}, func(s *Scope, token uintptr) (Ref, func(), error) {
		tap = s.own(sys.loop.CGEventTapCreate(location, tail, listenOnly, mask, onEvent(), token))
		if tap == 0 {
			return 0, nil, errors.New("the system refused an event tap")
		}
		return s.own(
			sys.loop.CFMachPortCreateRunLoopSource(0, tap, 0),
		), func() { sys.loop.CFMachPortInvalidate(tap) }, nil
	})
}

// Observe calls handle for each of the named notifications from an application, where it has them.
func (sys *System) Observe(pid int, notifications []string, handle func()) (Stop, error) {
	return sys.listen(handle, func(s *Scope, token uintptr) (Ref, func(), error) {
		var observer Ref
		if err := sys.loop.AXObserverCreate(int32(pid), onNotification(), &observer).err(); err != nil {
			return 0, nil, err
		}
		s.own(observer)
		app := s.Application(pid)
		for _, name := range notifications {
			if err := sys.loop.AXObserverAddNotification(observer, app, s.name(name), token).unanswered(); err != nil {
				return 0, nil, err
			}
		}
		return sys.loop.AXObserverGetRunLoopSource(observer), func() {}, nil
	})
}
