package sqlite

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"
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
		"the application keeps the file locked, or never pauses its writes for as long as a copy takes",
	)
	errCrashed = errors.New("a write was cut short; start the application so that it rolls the write back")
)

// A stamp differs after every commit.
type stamp struct {
	info   os.FileInfo
	header [headerSize]byte // holds a counter of commits, outside WAL mode
	log    logPosition
}

func (s stamp) wal() bool { return s.header[readVersionAt] == 2 }

func (s stamp) equal(o stamp) bool {
	if !os.SameFile(s.info, o.info) || s.wal() != o.wal() {
		return false
	}
	if s.log != (logPosition{}) || o.log != (logPosition{}) {
		return s.log == o.log // A checkpoint changes the file, and not its content.
	}
	return s.sameFile(o)
}

func (s stamp) sameFile(o stamp) bool {
	return s.header == o.header && s.info.Size() == o.info.Size() && s.info.ModTime().Equal(o.info.ModTime())
}

// stampOf reads the log from a known commit on. It reads the file last, since what has left the log is in there.
func stampOf(file *os.File, path string, known logPosition) (s stamp, err error) {
	err = readLog(path, func(l writeAheadLog) (err error) {
		s.log, err = l.lastCommit(known)
		return err
	})
	if err != nil {
		return s, err
	}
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
	if !s.wal() {
		s.log = logPosition{}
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

// copyAt copies the database as it was at a stamp or later, and gives the stamp of the copy.
func copyAt(to *os.File, path string, at stamp) (stamp, error) {
	file, release, err := borrow(path)
	if err != nil {
		return at, err
	}
	defer release()
	if at.wal() {
		return copyWithLog(to, file, path, at)
	}
	// A commit that overlaps the copy either still holds its lock afterwards or has changed the stamp.
	if err := atRest(file, path); err != nil {
		return at, err
	}
	if err := copyFile(to, file, at); err != nil {
		return at, err
	}
	if err := atRest(file, path); err != nil {
		return at, err
	}
	now, err := stampOf(file, path, at.log)
	if err == nil && !now.equal(at) {
		return at, errWriting
	}
	return at, err
}

func copyFile(to io.Writer, file *os.File, at stamp) error {
	buffered := struct{ io.Writer }{to} // Hiding the file's ReadFrom makes the copy use the buffer.
	_, err := io.CopyBuffer(buffered, io.NewSectionReader(file, 0, at.info.Size()), make([]byte, copyBuffer))
	return err
}

// clockTick is longer than the step of a local file system's times, which is 16 ms on Windows.
const clockTick = 20 * time.Millisecond

// copyWithLog needs no pause in the application's commits. A checkpoint writes only pages that are in the log, so
// whatever it did to the copy is mended by a log that has not been begun again.
func copyWithLog(to, file *os.File, path string, at stamp) (stamp, error) {
	emptyLog := at.log == logPosition{}
	if emptyLog && time.Since(at.info.ModTime()).Abs() < clockTick {
		return at, errWriting // Only the file's time would tell of a further write, and it might not move.
	}
	if err := copyFile(to, file, at); err != nil {
		return at, err
	}
	now, err := stampOf(file, path, at.log)
	if err != nil {
		return at, err
	}
	whole := !emptyLog && now.log.header == at.log.header || emptyLog && now.sameFile(at)
	if !whole {
		return at, errWriting
	}
	if err := readLog(path, func(l writeAheadLog) error { return l.applyTo(to, now.log) }); err != nil {
		return at, err
	}
	const rollbackMode = "\x01\x01"
	_, err = to.WriteAt([]byte(rollbackMode), readVersionAt-1)
	return now, err
}
