package win32

import (
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Process is an open handle, which keeps the process's id from being used again.
type Process windows.Handle

// OpenProcess asks for the little access that Windows grants even to an elevated process.
func OpenProcess(pid uint32) (Process, error) {
	h, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.SYNCHRONIZE, false, pid)
	return Process(h), err
}

// Close releases the handle.
func (p Process) Close() error { return windows.CloseHandle(windows.Handle(p)) }

// Exited reports whether the process has ended.
func (p Process) Exited() bool {
	event, err := windows.WaitForSingleObject(windows.Handle(p), 0)
	return err != nil || event == windows.WAIT_OBJECT_0
}

// Integrity is the process's integrity level. Input from a lower level is dropped without an error.
func (p Process) Integrity() (uint32, error) {
	var token windows.Token
	if err := windows.OpenProcessToken(windows.Handle(p), windows.TOKEN_QUERY, &token); err != nil {
		return 0, err
	}
	defer token.Close()
	var label struct {
		windows.Tokenmandatorylabel
		_ [68]byte // the longest SID
	}
	var size uint32
	err := windows.GetTokenInformation(token, windows.TokenIntegrityLevel, (*byte)(unsafe.Pointer(&label)),
		uint32(unsafe.Sizeof(label)), &size)
	if err != nil {
		return 0, err
	}
	sid := label.Label.Sid
	return sid.SubAuthority(uint32(sid.SubAuthorityCount()) - 1), nil
}

// Self is this process.
func Self() Process { return Process(windows.CurrentProcess()) }

// Program is the name of a process's file, without folder and extension, or "" when that is hidden from us.
func Program(pid uint32) string {
	p, err := OpenProcess(pid)
	if err != nil {
		return ""
	}
	defer p.Close()
	var path [1024]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(windows.Handle(p), 0, &path[0], &size) != nil {
		return ""
	}
	name := filepath.Base(windows.UTF16ToString(path[:size]))
	return strings.TrimSuffix(name, filepath.Ext(name))
}
