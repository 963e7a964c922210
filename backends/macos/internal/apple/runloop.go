//go:build darwin || linux

package apple

import (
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
