package verifier

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
)

// bookmark is a place in a log of the records that came and went after an index's file was written. The
// indexes that share the file share the log, and each has read it up to its own bookmark.
//
// An entry of the log is a byte for the direction, and then the record.
type bookmark struct {
	Bytes   int64 `json:"bytes"`
	Entries int   `json:"entries"`
	// Chain is a digest of all the entries so far.
	Chain string `json:"chain"`
}

const went, came = '-', '+'

func (b bookmark) after(entry []byte) bookmark {
	sum := sha256.Sum256(append([]byte(b.Chain), entry...))
	return bookmark{b.Bytes + int64(lengthSize+len(entry)), b.Entries + 1, hex.EncodeToString(sum[:])}
}

// advanced is the index after some changes, which it adds to the log at a path.
func (ix *index) advanced(h hasher, changes []Change, path string) (*index, error) {
	next := *ix
	next.Names = maps.Clone(ix.Names)
	r := recorder{hash: h, names: next.Names}
	var text []byte
	add := func(direction byte, table string, row Row) {
		if row != nil {
			entry := append([]byte{direction}, r.of(r.id(table), row)...)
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

// movesBetween counts, by record, what came (above zero) and went between two bookmarks of a log.
func movesBetween(path string, from, to bookmark) (map[string]int, error) {
	moves := map[string]int{}
	if from.Bytes < to.Bytes {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		text, err := io.ReadAll(io.NewSectionReader(file, from.Bytes, to.Bytes-from.Bytes))
		if err != nil {
			return nil, err
		}
		if eachFramed(bytes.NewReader(text), len(text), func(entry []byte) {
			from = from.after(entry)
			if entry[0] == came {
				moves[string(entry[1:])]++
			} else {
				moves[string(entry[1:])]--
			}
		}) != nil {
			return nil, errAltered
		}
	}
	if from != to {
		return nil, errAltered
	}
	return moves, nil
}
