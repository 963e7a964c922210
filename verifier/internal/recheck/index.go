package recheck

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// The extensions of an index's files: its records, its log and its description.
const (
	rowsFile  = ".rows"
	logFile   = ".log"
	indexFile = ".json"
)

var errAltered = errors.New("its index has been altered")

// index describes a database at one moment with no value in it: a file with a record for each row, and
// a log of the records that have come and gone since that file was written.
type index struct {
	Names  map[uint32]string `json:"names"`  // of tables and columns, by id
	Shapes map[string]string `json:"shapes"` // a digest of each table's structure
	Rows   int               `json:"rows"`
	Sum    string            `json:"sum"` // of the file
	// Log is how far the log had come. An index with no log may count the records itself, in hex, in Moves.
	Log       logPosition      `json:"log,omitzero"`
	Moves     map[string]int   `json:"moves,omitempty"`
	Sequences source.Sequences `json:"sequences,omitempty"`
	// Failure says why there is no index after all.
	Failure string `json:"failure,omitempty"`
}

// buildIndex streams every row in scope into a new file. Proceed, if it is set, may end that with an error.
func buildIndex(
	ctx context.Context,
	secret digest.Secret,
	s source.Snapshot,
	scope source.Scope,
	path string,
	proceed func(rows int) error,
) (ix *index, err error) {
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
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), bufferSize)
	enc := encoder{secret: secret, names: ix.Names}
	for _, table := range slices.Sorted(maps.Keys(ix.Shapes)) {
		id := enc.id(table)
		if err := s.Scan(ctx, table, func(row source.Row) error {
			ix.Rows++
			if proceed != nil {
				if err := proceed(ix.Rows); err != nil {
					return err
				}
			}
			record := enc.encode(id, row)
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

// readIndex reads the description of the index at a path, which has no extension.
func readIndex(secret digest.Secret, path string) (*index, error) {
	data, err := os.ReadFile(path + indexFile)
	if err != nil {
		return nil, err
	}
	var s digest.Sealed[*index]
	if json.Unmarshal(data, &s) != nil || !s.Intact(secret) {
		return nil, errAltered
	}
	if s.State.Failure != "" {
		return nil, errors.New("its index could not be made: " + s.State.Failure)
	}
	return s.State, nil
}

// shapes gives a digest of the structure of each table in scope; "" for one with no fixed columns.
func shapes(ctx context.Context, s source.Snapshot, scope source.Scope) (map[string]string, error) {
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

// schemaChanges lists the tables whose structure is not as it was.
func (ix *index) schemaChanges(now *index) []source.SchemaChange {
	tables := map[string]string{}
	maps.Copy(tables, ix.Shapes)
	maps.Copy(tables, now.Shapes)
	var changes []source.SchemaChange
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		if ix.Shapes[table] != now.Shapes[table] {
			changes = append(changes, source.SchemaChange{Object: table, What: "was made, altered or dropped"})
		}
	}
	return changes
}

// advanced is the index after some changes, which it adds to the log at a path.
func (ix *index) advanced(secret digest.Secret, changes []source.Change, path string) (*index, error) {
	next := *ix
	next.Names = maps.Clone(ix.Names)
	enc := encoder{secret: secret, names: next.Names}
	var text []byte
	add := func(direction byte, table string, row source.Row) {
		if row != nil {
			entry := append([]byte{direction}, enc.encode(enc.id(table), row)...)
			text = framed(text, entry)
			next.Log = next.Log.after(entry)
		}
	}
	for _, c := range changes {
		add(went, c.Table, c.Before)
		add(came, c.Table, c.After)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_, err = file.WriteAt(text, ix.Log.Bytes)
	return &next, errors.Join(err, file.Sync())
}

// removeIndex ignores failure, since what is left over costs only room.
func removeIndex(path string) {
	for _, extension := range []string{rowsFile, logFile, indexFile} {
		_ = os.Remove(path + extension)
	}
}

// logPosition is a place in a log of the records that came and went after an index's file was written. The
// indexes that share the file share the log, and each has read it up to its own position.
//
// An entry of the log is a byte for the direction, and then the record.
type logPosition struct {
	Bytes   int64 `json:"bytes"`
	Entries int   `json:"entries"`
	// Chain is a digest of all the entries so far.
	Chain string `json:"chain"`
}

func (p logPosition) after(entry []byte) logPosition {
	sum := sha256.Sum256(append([]byte(p.Chain), entry...))
	return logPosition{p.Bytes + int64(lengthSize+len(entry)), p.Entries + 1, hex.EncodeToString(sum[:])}
}

// The directions of a log's entry.
const (
	went = '-'
	came = '+'
)

// movesInLog counts, by record, what came (above zero) and went between two positions of a log.
func movesInLog(path string, from, to logPosition) (map[string]int, error) {
	text, err := readLog(path, from, to)
	if err != nil {
		return nil, err
	}
	moves := map[string]int{}
	reached := from
	err = eachFramed(bytes.NewReader(text), len(text), func(entry []byte) {
		reached = reached.after(entry)
		if entry[0] == came {
			moves[string(entry[1:])]++
		} else {
			moves[string(entry[1:])]--
		}
	})
	if err != nil || reached != to {
		return nil, errAltered
	}
	return moves, nil
}

func readLog(path string, from, to logPosition) ([]byte, error) {
	if from.Bytes >= to.Bytes {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, from.Bytes, to.Bytes-from.Bytes))
}
