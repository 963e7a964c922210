// Package digest makes the digests that the ledger stores. They decide whether a write counts as done, so
// what they give for a value must never change.
package digest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/reprise/reprise/verifier/source"
)

// JSON encodes one of the verifier's plain types, which cannot fail to encode.
func JSON[T any](v T) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// Of is the SHA-256 of a value's JSON, in hex.
func Of[T any](v T) string {
	sum := sha256.Sum256(JSON(v))
	return hex.EncodeToString(sum[:])
}

// Secret is a ledger's 32 random bytes. Its digests say nothing about a value to anyone without it.
type Secret []byte

// Keyed is a 128-bit HMAC of some texts, in hex.
func (s Secret) Keyed(parts ...string) string {
	mac := hmac.New(sha256.New, s)
	mac.Write(JSON(parts))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// CellSize is the length in bytes of one value's hash.
const CellSize = 8

// Cell hashes one value. It runs for every value in a database, so it spends one SHA-256 block on a
// short value where an HMAC spends four; cutting the sum short rules out length extension.
func (s Secret) Cell(v source.Value) [CellSize]byte {
	var room [128]byte
	input := append(room[:0], s[:16]...)
	input = append(input, v.Kind...)
	input = append(input, 0)
	input = append(input, v.Text...)
	sum := sha256.Sum256(input)
	return [CellSize]byte(sum[:])
}

// Hash gives a value as its cell hash.
func (s Secret) Hash(v source.Value) source.Value {
	cell := s.Cell(v)
	return source.Value{Kind: source.Hashed, Text: hex.EncodeToString(cell[:])}
}

// HashRow hashes each value of a row.
func (s Secret) HashRow(row source.Row) source.Row {
	hashed := source.Row{}
	for column, v := range row {
		hashed[column] = s.Hash(v)
	}
	return hashed
}

// Sealed is a document and the proof that a ledger's owner wrote it.
type Sealed[T any] struct {
	State T      `json:"state"`
	Seal  string `json:"seal"`
}

// Seal gives the JSON of a Sealed.
func Seal[T any](secret Secret, state T) []byte {
	return JSON(Sealed[T]{state, secret.Keyed(string(JSON(state)))})
}

// Intact reports whether the document is as it was when sealed with a secret.
func (s *Sealed[T]) Intact(secret Secret) bool {
	return hmac.Equal([]byte(s.Seal), []byte(secret.Keyed(string(JSON(s.State)))))
}
