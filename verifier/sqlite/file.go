package sqlite

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// Places in the file format, from https://sqlite.org/fileformat.html.
const (
	magic         = "SQLite format 3\x00"
	headerSize    = 100
	readVersionAt = 19 // 2 in WAL mode
	reservedByte  = 1<<30 + 1
	sharedByte    = 1<<30 + 2
)

const copyBuffer = 256 << 10

// These end once the application pauses or restarts, so a snapshot tries again.
var (
	errWriting = errors.New(
		"the application keeps the file locked or never pauses its writes; in WAL mode it could be read at any time",
	)
	errCrashed = errors.New("a write was cut short; start the application so that it rolls the write back")
)

// A stamp differs after every commit.
type stamp struct {
	info    os.FileInfo
	header  [headerSize]byte // holds a counter of commits, outside WAL mode
	commits int64            // in WAL mode
}

func (s stamp) wal() bool { return s.header[readVersionAt] == 2 }

func (s stamp) equal(o stamp) bool {
	if !os.SameFile(s.info, o.info) || s.wal() != o.wal() {
		return false
	}
	if s.wal() {
		return s.commits == o.commits
	}
	return s.header == o.header && s.info.Size() == o.info.Size() && s.info.ModTime().Equal(o.info.ModTime())
}

func stampOf(file *os.File) (s stamp, err error) {
	if s.info, err = file.Stat(); err != nil {
		return s, err
	}
	n, err := file.ReadAt(s.header[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return s, err
	}
	if n > 0 && !bytes.HasPrefix(s.header[:], []byte(magic)) {
		return s, errors.New("it is not a SQLite database, or it is encrypted")
	}
	return s, nil
}

// atRest fails unless the file holds committed data only. An open transaction
// does not count until it writes to the file, which takes the exclusive lock.
func atRest(file *os.File, path string) error {
	if exclusive, err := writeLocked(file, sharedByte); err != nil {
		return err
	} else if exclusive {
		return errWriting
	}
	journal, err := os.Open(path + "-journal")
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer journal.Close()
	var first [1]byte
	if _, err := journal.Read(first[:]); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	owned, err := writeLocked(file, reservedByte)
	if err == nil && first[0] != 0 && !owned {
		return errCrashed
	}
	return err
}

// copyAt copies the file as it was at a stamp. A commit that overlaps the copy
// either still holds its lock afterwards or has changed the stamp.
func copyAt(to io.Writer, path string, at stamp) error {
	file, release, err := borrow(path)
	if err != nil {
		return err
	}
	defer release()
	if err := atRest(file, path); err != nil {
		return err
	}
	buffered := struct{ io.Writer }{to} // Hiding the file's ReadFrom makes the copy use the buffer.
	content := io.NewSectionReader(file, 0, at.info.Size())
	if _, err := io.CopyBuffer(buffered, content, make([]byte, copyBuffer)); err != nil {
		return err
	}
	if err := atRest(file, path); err != nil {
		return err
	}
	now, err := stampOf(file)
	if err == nil && !now.equal(at) {
		return errWriting
	}
	return err
}
