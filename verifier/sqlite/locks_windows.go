package sqlite

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/windows"
)

func borrow(path string) (file *os.File, release func(), err error) {
	file, err = os.Open(path)
	return file, func() { file.Close() }, err
}

// writeLocked asks whether a writer holds a byte of the file, and locks nothing.
// Windows enforces locks, so reading the byte tells.
func writeLocked(file *os.File, offset int64) (bool, error) {
	_, err := file.ReadAt(make([]byte, 1), offset)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return true, nil
	}
	return false, err
}
