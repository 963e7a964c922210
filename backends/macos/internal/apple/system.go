//go:build darwin || linux

package apple

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf16"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/reprise/reprise/backends"
)

// Frameworks are the libraries of macOS 14 and later that hold the functions bound here.
var Frameworks = []string{
	"/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation",
	"/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics",
	"/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices",
	"/System/Library/Frameworks/Carbon.framework/Carbon",
	"/System/Library/Frameworks/ScreenCaptureKit.framework/ScreenCaptureKit",
	"/usr/lib/libobjc.A.dylib",
	"/usr/lib/libSystem.B.dylib",
}

// Ref is a Core Foundation or Objective-C object. Zero is NULL.
type Ref uintptr

// System is the loaded libraries.
type System struct {
	cf   foundation
	ax   accessibility
	cg   graphics
	ev   quartzEvents
	loop runLoops
	objc objectiveC
}

// Load opens libraries and finds every function in them. They stay loaded until the program ends.
func Load(paths []string) (*System, error) {
	var libraries []uintptr
	for _, path := range paths {
		library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, library)
	}
	sys := &System{}
	for _, table := range []any{&sys.cf, &sys.ax, &sys.cg, &sys.ev, &sys.loop, &sys.objc} {
		if err := bind(reflect.ValueOf(table).Elem(), libraries); err != nil {
			return nil, err
		}
	}
	sys.cg.CGMainDisplayID() // This connects to the window server; ScreenCaptureKit aborts a process that has not.
	return sys, nil
}

// bind fills each field from the symbol of its name, or of its tag. A Ref takes the value of a
// variable, and a uintptr its address.
func bind(table reflect.Value, libraries []uintptr) error {
	for field, value := range table.Fields() {
		name, tagged := field.Tag.Lookup("symbol")
		if !tagged {
			name = field.Name
		}
		var address uintptr
		for i := 0; address == 0 && i < len(libraries); i++ {
			address, _ = purego.Dlsym(libraries[i], name) // The next library may have it.
		}
		if address == 0 {
			return fmt.Errorf("the system's libraries lack %s", name)
		}
		switch target := value.Addr().Interface().(type) {
		case *Ref:
			*target = **(**Ref)(unsafe.Pointer(&address))
		case *uintptr:
			*target = address
		default:
			purego.RegisterFunc(target, address)
		}
	}
	return nil
}

// Do runs work in a scope of its own. An autorelease pool belongs to a thread, so the thread is locked.
func (sys *System) Do(work func(*Scope) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer sys.objc.PoolPop(sys.objc.PoolPush())
	s := &Scope{System: sys, names: map[string]Ref{}}
	defer func() {
		for _, ref := range slices.Backward(s.owned) {
			sys.cf.CFRelease(ref)
		}
	}()
	return work(s)
}

// Permission is something that a person allows a program in System Settings.
type Permission int

// The permissions.
const (
	Accessibility Permission = iota
	Posting
	Listening
	ScreenCapture
)

// Allowed reports whether this process has a permission. It never prompts.
func (sys *System) Allowed(p Permission) bool {
	preflight := [...]func() bool{
		Accessibility: sys.ax.AXIsProcessTrusted,
		Posting:       sys.ev.CGPreflightPostEventAccess,
		Listening:     sys.ev.CGPreflightListenEventAccess,
		ScreenCapture: sys.cg.CGPreflightScreenCaptureAccess,
	}
	return preflight[p]()
}

// Retain keeps an element beyond its scope, until Release.
func (sys *System) Retain(e Element) { sys.cf.CFRetain(Ref(e)) }

// Release undoes Retain.
func (sys *System) Release(e Element) { sys.cf.CFRelease(Ref(e)) }

// Same reports whether two references are to one element. Each read gives a new reference.
func (sys *System) Same(a, b Element) bool { return sys.cf.CFEqual(Ref(a), Ref(b)) }

// Hash is equal for references to one element.
func (sys *System) Hash(e Element) uint64 { return sys.cf.CFHash(Ref(e)) }

// PID gives the process that an element belongs to.
func (sys *System) PID(e Element) (int, error) {
	var pid int32
	status := sys.ax.AXUIElementGetPid(e, &pid)
	return int(pid), status.err()
}

func (sys *System) decode(kind EventType, ref Ref) Event {
	field := func(f uint32) int { return int(sys.ev.CGEventGetIntegerValueField(ref, f)) }
	e := Event{
		Type: kind, At: sys.ev.CGEventGetLocation(ref).point(), Flags: sys.ev.CGEventGetFlags(ref),
		Mark: int64(field(fieldUserData)), Target: field(fieldTargetPID),
	}
	switch kind {
	case KeyDown:
		e.Key = KeyCode(field(fieldKeyCode))
		e.Text = sys.typed(ref)
	case Wheel:
		e.Up = field(fieldWheel1)
		e.Left = field(fieldWheel2)
	default:
		e.Button = backends.Button(field(fieldButton))
	}
	return e
}

func (sys *System) typed(event Ref) string {
	var units [20]uint16
	var length uint64
	sys.ev.CGEventKeyboardGetUnicodeString(event, uint64(len(units)), &length, &units[0])
	return string(utf16.Decode(units[:min(length, uint64(len(units)))]))
}

// SecureInput reports whether some program hides the keyboard from event taps, as password fields do.
func (sys *System) SecureInput() bool { return sys.ev.IsSecureEventInputEnabled() }

// KeysPressed counts key presses since the window server started, hidden or not.
func (sys *System) KeysPressed() uint32 {
	return sys.ev.CGEventSourceCounterForEventType(hardwareState, KeyDown)
}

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
		source := s.own(sys.loop.CFMachPortCreateRunLoopSource(0, tap, 0))
		return source, func() { sys.loop.CFMachPortInvalidate(tap) }, nil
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
