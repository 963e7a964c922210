package verifier

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// hasher makes digests that say nothing about a value to anyone without the ledger's secret.
type hasher []byte

func (h hasher) keyed(parts ...string) string {
	mac := hmac.New(sha256.New, h)
	mac.Write(digest.JSON(parts))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

const cellSize = 8

// cell hashes one value. It runs for every value in a database, so it spends one SHA-256 block on a
// short value where an HMAC spends four; cutting the sum short rules out length extension.
func (h hasher) cell(v Value) [cellSize]byte {
	var room [128]byte
	sum := sha256.Sum256(append(append(append(append(room[:0], h[:16]...), v.Kind...), 0), v.Text...))
	return [cellSize]byte(sum[:])
}

// hashed is the kind of a value that is known only by its cell hash, in hex.
const hashed = source.Hashed

func (h hasher) hide(v Value) Value {
	cell := h.cell(v)
	return Value{hashed, hex.EncodeToString(cell[:])}
}

func (h hasher) hideRow(row Row) Row {
	hidden := Row{}
	for column, v := range row {
		hidden[column] = h.hide(v)
	}
	return hidden
}

// glossary turns hashes back into those values that are at hand anyway. A hash that it lacks stays a
// hash, and so equals no value at hand, which is right.
type glossary map[Value]Value

func (g glossary) value(v Value) Value {
	if known, ok := g[v]; ok {
		return known
	}
	return v
}

func (g glossary) row(row Row) Row {
	if row == nil {
		return nil
	}
	known := Row{}
	for column, v := range row {
		known[column] = g.value(v)
	}
	return known
}

func (g glossary) rows(rows []Row) []Row {
	known := make([]Row, len(rows))
	for i, row := range rows {
		known[i] = g.row(row)
	}
	return known
}

// sealed is a document and the proof that this ledger wrote it.
type sealed[T any] struct {
	State T      `json:"state"`
	Seal  string `json:"seal"`
}

func seal[T any](h hasher, state T) []byte {
	return digest.JSON(sealed[T]{state, h.keyed(string(digest.JSON(state)))})
}

func (s *sealed[T]) intact(h hasher) bool {
	return hmac.Equal([]byte(s.Seal), []byte(h.keyed(string(digest.JSON(s.State)))))
}
