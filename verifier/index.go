package verifier

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// index describes a database at one moment with no value in it: a file with a record for each row, and
// a log of the records that have come and gone since that file was written.
//
// A record is its table's id and then, for each column in order of name, the column's id and the keyed
// hash of its value.
type index struct {
	Names  map[uint32]string `json:"names"`  // of tables and columns, by id
	Shapes map[string]string `json:"shapes"` // a digest of each table's structure
	Rows   int               `json:"rows"`
	Sum    string            `json:"sum"` // of the file
	// Log is how far the log had come. An index with no log may count the records itself, in hex, in Moves.
	Log       bookmark       `json:"log,omitzero"`
	Moves     map[string]int `json:"moves,omitempty"`
	Sequences Sequences      `json:"sequences,omitempty"`
	// Failure says why there is no index after all.
	Failure string `json:"failure,omitempty"`
}

const idSize = 4

// recorder makes records, and remembers the names in them.
type recorder struct {
	hash    hasher
	names   map[uint32]string
	columns []string // of the last row, which the next one nearly always shares
	ids     []uint32
	record  []byte
}

func (r *recorder) id(name string) uint32 {
	id := crc32.ChecksumIEEE([]byte(name))
	r.names[id] = name
	return id
}

// of gives a row's record, which is good until the next call.
func (r *recorder) of(table uint32, row Row) []byte {
	r.record = binary.LittleEndian.AppendUint32(r.record[:0], table)
	same := len(row) == len(r.columns)
	for i := 0; same && i < len(r.columns); i++ {
		var v Value
		v, same = row[r.columns[i]]
		if same {
			cell := r.hash.cell(v)
			r.record = append(binary.LittleEndian.AppendUint32(r.record, r.ids[i]), cell[:]...)
		}
	}
	if same {
		return r.record
	}
	r.columns = row.Columns()
	r.ids = nil
	for _, column := range r.columns {
		r.ids = append(r.ids, r.id(column))
	}
	return r.of(table, row)
}

// decode gives a record's table and its row of hashes.
func decode(record []byte, names map[uint32]string) (string, Row) {
	row := Row{}
	for cell := range slices.Chunk(record[idSize:], idSize+cellSize) {
		row[names[binary.LittleEndian.Uint32(cell)]] = Value{hashed, hex.EncodeToString(cell[idSize:])}
	}
	return names[binary.LittleEndian.Uint32(record)], row
}

// shapes gives a digest of the structure of each table in scope; "" for one with no fixed columns.
func shapes(ctx context.Context, s Snapshot, scope Scope) (map[string]string, error) {
	catalog, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	for _, name := range slices.AppendSeq(slices.Clone(scope.Tables), maps.Keys(catalog.Tables)) {
		if !scope.Covers(name) {
			continue
		}
		all[name] = ""
		if catalog.Tables[name] != nil && len(catalog.Tables[name].Columns) > 0 {
			all[name] = digest.Of(catalog.Tables[name].Columns)[:16]
		}
	}
	return all, nil
}

// buildIndex streams every row in scope into a new file.
func buildIndex(ctx context.Context, h hasher, s Snapshot, scope Scope, path string) (ix *index, err error) {
	ix = &index{Names: map[uint32]string{}, Sequences: source.SequencesOf(s)}
	if ix.Shapes, err = shapes(ctx, s, scope); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 1<<16)
	r := recorder{hash: h, names: ix.Names}
	for _, table := range slices.Sorted(maps.Keys(ix.Shapes)) {
		id := r.id(table)
		if err := s.Scan(ctx, table, func(row Row) error {
			record := r.of(id, row)
			ix.Rows++
			_, err := out.Write(framed(out.AvailableBuffer(), record))
			return err
		}); err != nil {
			return nil, err
		}
	}
	err = errors.Join(out.Flush(), file.Sync())
	ix.Sum = hex.EncodeToString(sum.Sum(nil))
	return ix, err
}

var errAltered = errors.New("its index has been altered")

// eachRecord reads a file that has just been written, or matched against its sum.
func eachRecord(path string, each func(record []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return eachFramed(bufio.NewReaderSize(file, 1<<16), math.MaxInt32, each)
}

const lengthSize = 4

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

// matches reports whether a file is the one that the index describes.
func (ix *index) matches(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != ix.Sum {
		return errAltered
	}
	return nil
}
