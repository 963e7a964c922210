package recheck

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// A record is one row in an index: its table's id and then, for each column in order of name, the column's
// id and the keyed hash of its value. In a file, each record has its length before it.
const (
	idSize     = 4
	lengthSize = 4
	bufferSize = 1 << 16
)

// encoder makes records, and remembers the names in them.
type encoder struct {
	secret  digest.Secret
	names   map[uint32]string
	columns []string // of the last row, which the next one nearly always shares
	ids     []uint32
	record  []byte
}

func (e *encoder) id(name string) uint32 {
	id := crc32.ChecksumIEEE([]byte(name))
	e.names[id] = name
	return id
}

// encode gives a row's record, which is good until the next call.
func (e *encoder) encode(table uint32, row source.Row) []byte {
	if e.tryLastColumns(table, row) {
		return e.record
	}
	e.columns = row.Columns()
	e.ids = nil
	for _, column := range e.columns {
		e.ids = append(e.ids, e.id(column))
	}
	e.tryLastColumns(table, row)
	return e.record
}

// tryLastColumns makes a row's record, and reports whether the row has the columns that it took for granted.
func (e *encoder) tryLastColumns(table uint32, row source.Row) bool {
	if len(row) != len(e.columns) {
		return false
	}
	e.record = binary.LittleEndian.AppendUint32(e.record[:0], table)
	for i, column := range e.columns {
		v, ok := row[column]
		if !ok {
			return false
		}
		cell := e.secret.Cell(v)
		e.record = append(binary.LittleEndian.AppendUint32(e.record, e.ids[i]), cell[:]...)
	}
	return true
}

// decode gives a record's table and its row of hashes.
func decode(record []byte, names map[uint32]string) (string, source.Row) {
	row := source.Row{}
	for cell := range slices.Chunk(record[idSize:], idSize+digest.CellSize) {
		column := names[binary.LittleEndian.Uint32(cell)]
		row[column] = source.Value{Kind: source.Hashed, Text: hex.EncodeToString(cell[idSize:])}
	}
	return names[binary.LittleEndian.Uint32(record)], row
}

// eachRecord reads a file that has just been written, or matched against its sum.
func eachRecord(path string, each func(record []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return eachFramed(bufio.NewReaderSize(file, bufferSize), math.MaxInt32, each)
}

// framed appends a record with its length before it.
func framed(to, record []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(to, uint32(len(record))), record...)
}

func eachFramed(in io.Reader, longest int, each func(record []byte)) error {
	var size [lengthSize]byte
	var record []byte
	for {
		if _, err := io.ReadFull(in, size[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		n := int(binary.LittleEndian.Uint32(size[:]))
		if n <= 0 || n > longest {
			return errAltered
		}
		record = slices.Grow(record[:0], n)[:n]
		if _, err := io.ReadFull(in, record); err != nil {
			return err
		}
		each(record)
	}
}
