package sqlite

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
)

// The write-ahead log's format, from https://sqlite.org/fileformat.html#the_write_ahead_log.
const (
	logHeaderSize   = 32
	frameHeaderSize = 24
	// logMagic has its lowest bit set where checksums are over big-endian words.
	logMagic    = 0x377f0682
	largestPage = 1 << 16
)

// logPosition is the end of a commit in the write-ahead log. It is zero while the log holds none.
type logPosition struct {
	// header has salts that differ each time that the log is begun again.
	header [logHeaderSize]byte
	end    int64
	sum    checksum
}

type checksum [2]uint32

func (c checksum) with(order binary.ByteOrder, data []byte) checksum {
	for ; len(data) >= 8; data = data[8:] {
		c[0] += order.Uint32(data) + c[1]
		c[1] += order.Uint32(data[4:]) + c[0]
	}
	return c
}

func storedChecksum(data []byte) checksum {
	return checksum{binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[4:])}
}

// frame is one page as a transaction wrote it.
type frame struct {
	page   []byte
	number int64
	// pagesAfter is the size of the database, in the frame that commits, and else zero.
	pagesAfter int64
}

// writeAheadLog reads a database's log as recovery would, and takes no lock. SQLite takes none on this file either.
type writeAheadLog struct {
	file *os.File
	// start is the position of the first frame, or zero if there is no valid header.
	start logPosition
}

// readLog calls read with a database's log, which is empty if there is no such file.
func readLog(database string, read func(writeAheadLog) error) error {
	file, err := os.Open(database + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return read(writeAheadLog{})
	}
	if err != nil {
		return err
	}
	defer file.Close()
	l := writeAheadLog{file: file, start: logPosition{end: logHeaderSize}}
	if _, err := file.ReadAt(l.start.header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	header := l.start.header[:]
	l.start.sum = checksum{}.with(l.order(), header[:24])
	known := binary.BigEndian.Uint32(header)&^1 == logMagic && l.pageSize() <= largestPage
	if !known || l.start.sum != storedChecksum(header[24:]) {
		return read(writeAheadLog{})
	}
	return read(l)
}

func (l writeAheadLog) order() binary.ByteOrder {
	if l.start.header[3]&1 == 1 {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (l writeAheadLog) pageSize() int64 { return int64(binary.BigEndian.Uint32(l.start.header[8:])) }

// lastCommit finds the last commit. It goes on from a known one, if the log has not been begun again since.
func (l writeAheadLog) lastCommit(known logPosition) (logPosition, error) {
	if known.header != l.start.header {
		known = logPosition{}
	}
	return l.walk(known, math.MaxInt64, func(frame) error { return nil })
}

// applyTo writes the log's pages up to a commit into a copy of the database.
func (l writeAheadLog) applyTo(copied *os.File, upTo logPosition) error {
	if upTo == (logPosition{}) {
		return nil
	}
	reached, err := l.walk(logPosition{}, upTo.end, func(f frame) error {
		_, err := copied.WriteAt(f.page, (f.number-1)*l.pageSize())
		if err == nil && f.pagesAfter > 0 {
			err = copied.Truncate(f.pagesAfter * l.pageSize())
		}
		return err
	})
	if err == nil && reached != upTo {
		return errWriting
	}
	return err
}

// walk passes on each whole frame after a commit, or from the start, that ends by an offset. It returns the last
// commit that it knows of then.
func (l writeAheadLog) walk(commit logPosition, limit int64, take func(frame) error) (logPosition, error) {
	if l.file == nil {
		return logPosition{}, nil
	}
	at := commit
	if at == (logPosition{}) {
		at = l.start
	}
	data := make([]byte, frameHeaderSize+l.pageSize())
	frames := bufio.NewReaderSize(io.NewSectionReader(l.file, at.end, limit-at.end), 4*len(data))
	for {
		_, err := io.ReadFull(frames, data)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return commit, nil
		}
		if err != nil {
			return commit, err
		}
		f := frame{
			page:       data[frameHeaderSize:],
			number:     int64(binary.BigEndian.Uint32(data)),
			pagesAfter: int64(binary.BigEndian.Uint32(data[4:])),
		}
		at.end += int64(len(data))
		at.sum = at.sum.with(l.order(), data[:8]).with(l.order(), f.page)
		salted := [8]byte(data[8:]) == [8]byte(at.header[16:])
		if !salted || f.number == 0 || at.sum != storedChecksum(data[16:]) {
			return commit, nil
		}
		if err := take(f); err != nil {
			return commit, err
		}
		if f.pagesAfter > 0 {
			commit = at
		}
	}
}
