//go:build unix

package sqlite

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Closing any descriptor of a file drops every lock that the process holds on
// it, SQLite's included. So each database file is opened once and stays open.
var opened struct {
	sync.Mutex
	files []openFile
}

type openFile struct {
	*os.File
	info os.FileInfo
}

func borrow(path string) (file *os.File, release func(), err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	opened.Lock()
	defer opened.Unlock()
	for _, f := range opened.files {
		if os.SameFile(f.info, info) {
			return f.File, func() {}, nil
		}
	}
	if file, err = os.Open(path); err != nil {
		return nil, nil, err
	}
	if info, err = file.Stat(); err != nil {
		return nil, nil, err
	}
	opened.files = append(opened.files, openFile{file, info})
	return file, func() {}, nil
}

// writeLocked asks whether a writer holds a byte of the file, and locks nothing.
func writeLocked(file *os.File, offset int64) (bool, error) {
	lock := unix.Flock_t{Type: unix.F_RDLCK, Start: offset, Len: 1}
	err := unix.FcntlFlock(file.Fd(), getLock, &lock)
	return lock.Type != unix.F_UNLCK, err
}
