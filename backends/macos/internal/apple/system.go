//go:build darwin || linux

package apple

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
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

// Scope is one piece of work on one thread, and the references that it owns.
type Scope struct {
	*System
	owned []Ref
	names map[string]Ref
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

func (s *Scope) own(ref Ref) Ref {
	if ref != 0 {
		s.owned = append(s.owned, ref)
	}
	return ref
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
	return [...]func() bool{
		Accessibility: sys.ax.AXIsProcessTrusted,
		Posting:       sys.ev.CGPreflightPostEventAccess,
		Listening:     sys.ev.CGPreflightListenEventAccess,
		ScreenCapture: sys.cg.CGPreflightScreenCaptureAccess,
	}[p]()
}
