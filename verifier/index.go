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
	"os"
	"slices"
)

// index describes a database at one moment with no value in it: a file with a record for each row, and
// the records that have come and gone since that file was written.
//
// A record is its table's id and then, for each column in order of name, the column's id and the keyed
// hash of its value.
type index struct {
	Names  map[uint32]string `json:"names"`  // of tables and columns, by id
	Shapes map[string]string `json:"shapes"` // a digest of each table's structure
	Rows   int               `json:"rows"`
	Sum    string            `json:"sum"` // of the file
	// Moves counts the records, in hex, that came (above zero) or went.
	Moves map[string]int `json:"moves,omitempty"`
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
		if v, same = row[r.columns[i]]; same {
			cell := r.hash.cell(v)
			r.record = append(binary.LittleEndian.AppendUint32(r.record, r.ids[i]), cell[:]...)
		}
	}
	if same {
		return r.record
	}
	r.columns, r.ids = row.columns(), nil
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
		if all[name] = ""; catalog.Tables[name] != nil && len(catalog.Tables[name].Columns) > 0 {
			all[name] = digest(catalog.Tables[name].Columns)[:16]
		}
	}
	return all, nil
}

// buildIndex streams every row in scope into a new file.
func buildIndex(ctx context.Context, h hasher, s Snapshot, scope Scope, path string) (ix *index, err error) {
	ix = &index{Names: map[uint32]string{}, Moves: map[string]int{}}
	if ix.Shapes, err = shapes(ctx, s, scope); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	out, r := bufio.NewWriterSize(io.MultiWriter(file, sum), 1<<16), recorder{hash: h, names: ix.Names}
	for _, table := range slices.Sorted(maps.Keys(ix.Shapes)) {
		id := r.id(table)
		if err := s.Scan(ctx, table, func(row Row) error {
			record := r.of(id, row)
			ix.Rows++
			_, err := out.Write(append(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), uint32(len(record))), record...))
			return err
		}); err != nil {
			return nil, err
		}
	}
	err = errors.Join(out.Flush(), file.Sync())
	ix.Sum = hex.EncodeToString(sum.Sum(nil))
	return ix, err
}

// advanced is the index after some changes. The file stays the same.
func (ix *index) advanced(h hasher, changes []Change) *index {
	next := *ix
	next.Names, next.Moves = maps.Clone(ix.Names), maps.Clone(ix.Moves)
	r := recorder{hash: h, names: next.Names}
	for _, c := range changes {
		if !c.Inserted() {
			next.Moves[hex.EncodeToString(r.of(r.id(c.Table), c.Before))]--
		}
		if !c.Deleted() {
			next.Moves[hex.EncodeToString(r.of(r.id(c.Table), c.After))]++
		}
	}
	maps.DeleteFunc(next.Moves, func(_ string, n int) bool { return n == 0 })
	return &next
}

var errAltered = errors.New("its index has been altered")

// eachRecord reads a file that has just been written, or matched against its sum.
func eachRecord(path string, each func(record []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := bufio.NewReaderSize(file, 1<<16)
	var size [4]byte
	var record []byte
	for {
		if _, err := io.ReadFull(in, size[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		n := int(binary.LittleEndian.Uint32(size[:]))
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
