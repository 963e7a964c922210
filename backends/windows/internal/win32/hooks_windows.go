package win32

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Hooks are called on one thread, in the order of events. The whole desktop's input waits for them,
// and Windows silently removes a slow one, so they must neither block nor send messages.
type Hooks struct {
	// Mouse and Key report whether to swallow the event.
	Mouse func(message uint32, e *MSLLHOOKSTRUCT) bool
	Key   func(message uint32, e *KBDLLHOOKSTRUCT) bool
	// Changed, if set, is called for the accessibility events of the process PID.
	Changed func()
	PID     uint32
}

// hooksByThread leads the callbacks, of which there is one set since Go never frees them, to their Hooks.
var hooksByThread sync.Map

func currentHooks() *Hooks {
	h, _ := hooksByThread.Load(windows.GetCurrentThreadId())
	return h.(*Hooks)
}

var (
	onMouse = windows.NewCallback(func(code, message uintptr, e *MSLLHOOKSTRUCT) uintptr {
		if int32(code) == HC_ACTION && currentHooks().Mouse(uint32(message), e) {
			return 1
		}
		return call(procCallNextHookEx, 0, code, message, uintptr(unsafe.Pointer(e)))
	})
	onKey = windows.NewCallback(func(code, message uintptr, e *KBDLLHOOKSTRUCT) uintptr {
		if int32(code) == HC_ACTION && currentHooks().Key(uint32(message), e) {
			return 1
		}
		return call(procCallNextHookEx, 0, code, message, uintptr(unsafe.Pointer(e)))
	})
	onEvent = windows.NewCallback(func(_, _, _, object, _, _, _ uintptr) uintptr {
		if id := int32(object); id != OBJID_CARET && id != OBJID_CURSOR {
			currentHooks().Changed()
		}
		return 0
	})
)

// Listen installs the hooks on a thread of their own. None is called once stop has returned.
func Listen(h Hooks) (stop func(), err error) {
	var thread uint32
	installed := make(chan error)
	done := make(chan struct{})
	go func() {
		// The thread stays locked, so it ends with the goroutine and no other inherits its queue.
		runtime.LockOSThread()
		defer close(done)
		thread = windows.GetCurrentThreadId()
		hooksByThread.Store(thread, &h)
		defer hooksByThread.Delete(thread)
		h.run(installed)
	}()
	if err := <-installed; err != nil {
		return nil, fmt.Errorf("listen to the mouse and keyboard: %w", err)
	}
	return sync.OnceFunc(func() {
		call(procPostThreadMessageW, uintptr(thread), WM_QUIT, 0, 0)
		<-done
	}), nil
}

func (h *Hooks) run(installed chan<- error) {
	makeQueue()
	var module windows.Handle
	if err := windows.GetModuleHandleEx(0, nil, &module); err != nil {
		installed <- err
		return
	}
	for kind, callback := range map[uintptr]uintptr{WH_MOUSE_LL: onMouse, WH_KEYBOARD_LL: onKey} {
		hook, _, err := procSetWindowsHookExW.Call(kind, callback, uintptr(module), 0)
		if hook == 0 {
			installed <- err
			return
		}
		defer call(procUnhookWindowsHookEx, hook)
	}
	if h.Changed != nil {
		hook := call(procSetWinEventHook, EVENT_MIN, EVENT_MAX, 0, onEvent, uintptr(h.PID), 0, WINEVENT_OUTOFCONTEXT)
		defer call(procUnhookWinEvent, hook)
	}
	installed <- nil
	var m MSG
	for int32(call(procGetMessageW, uintptr(unsafe.Pointer(&m)), 0, 0, 0)) > 0 {
	}
}

// makeQueue gives the calling thread its message queue.
func makeQueue() {
	var m MSG
	call(procPeekMessageW, uintptr(unsafe.Pointer(&m)), 0, 0, 0, 0)
}
