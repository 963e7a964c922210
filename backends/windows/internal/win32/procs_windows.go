package win32

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// The way structures are passed by value holds on 64-bit Windows only, and this compiles nowhere else.
const _ = unsafe.Sizeof(uintptr(0)) - 8

var user32 = windows.NewLazySystemDLL("user32.dll")

var (
	procAttachThreadInput                   = user32.NewProc("AttachThreadInput")
	procCallNextHookEx                      = user32.NewProc("CallNextHookEx")
	procCloseDesktop                        = user32.NewProc("CloseDesktop")
	procFindWindowExW                       = user32.NewProc("FindWindowExW")
	procGetAncestor                         = user32.NewProc("GetAncestor")
	procGetAsyncKeyState                    = user32.NewProc("GetAsyncKeyState")
	procGetAwarenessFromDpiAwarenessContext = user32.NewProc("GetAwarenessFromDpiAwarenessContext")
	procGetCursorPos                        = user32.NewProc("GetCursorPos")
	procGetDoubleClickTime                  = user32.NewProc("GetDoubleClickTime")
	procGetKeyState                         = user32.NewProc("GetKeyState")
	procGetMessageW                         = user32.NewProc("GetMessageW")
	procGetSystemMetrics                    = user32.NewProc("GetSystemMetrics")
	procGetThreadDesktop                    = user32.NewProc("GetThreadDesktop")
	procGetThreadDpiAwarenessContext        = user32.NewProc("GetThreadDpiAwarenessContext")
	procGetTitleBarInfo                     = user32.NewProc("GetTitleBarInfo")
	procGetUserObjectInformationW           = user32.NewProc("GetUserObjectInformationW")
	procGetWindow                           = user32.NewProc("GetWindow")
	procGetWindowInfo                       = user32.NewProc("GetWindowInfo")
	procInternalGetWindowText               = user32.NewProc("InternalGetWindowText")
	procMapVirtualKeyExW                    = user32.NewProc("MapVirtualKeyExW")
	procOpenInputDesktop                    = user32.NewProc("OpenInputDesktop")
	procPeekMessageW                        = user32.NewProc("PeekMessageW")
	procPostThreadMessageW                  = user32.NewProc("PostThreadMessageW")
	procSendInput                           = user32.NewProc("SendInput")
	procSendMessageTimeoutW                 = user32.NewProc("SendMessageTimeoutW")
	procSetCursorPos                        = user32.NewProc("SetCursorPos")
	procSetForegroundWindow                 = user32.NewProc("SetForegroundWindow")
	procSetProcessDpiAwarenessContext       = user32.NewProc("SetProcessDpiAwarenessContext")
	procSetWinEventHook                     = user32.NewProc("SetWinEventHook")
	procSetWindowsHookExW                   = user32.NewProc("SetWindowsHookExW")
	procShowWindowAsync                     = user32.NewProc("ShowWindowAsync")
	procSystemParametersInfoW               = user32.NewProc("SystemParametersInfoW")
	procUnhookWinEvent                      = user32.NewProc("UnhookWinEvent")
	procUnhookWindowsHookEx                 = user32.NewProc("UnhookWindowsHookEx")
	procVkKeyScanExW                        = user32.NewProc("VkKeyScanExW")
	procWindowFromPoint                     = user32.NewProc("WindowFromPoint")
)

// call is for functions whose result says all.
//
//go:uintptrescapes
func call(p *windows.LazyProc, args ...uintptr) uintptr {
	result, _, _ := p.Call(args...)
	return result
}

// succeeds is for functions that return a BOOL, which fills only half of the result's register.
//
//go:uintptrescapes
func succeeds(p *windows.LazyProc, args ...uintptr) bool { return int32(call(p, args...)) != 0 }

func signed(n int) uintptr { return uintptr(n) }
