package worklist

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
)

// rowKey is a row's key in the ledger, which spells it in hex. As bytes it takes a third of the room.
type rowKey [16]byte

func parseRowKey(text string) (key rowKey, err error) {
	if len(text) != hex.EncodedLen(len(key)) {
		return key, fmt.Errorf("the state store is damaged: %.40q is not a row's key", text)
	}
	_, err = hex.Decode(key[:], []byte(text))
	return key, err
}

func (k rowKey) String() string { return hex.EncodeToString(k[:]) }

func compareKeys(a, b rowKey) int { return bytes.Compare(a[:], b[:]) }

// keySet has its keys in order, each once.
type keySet []rowKey

// newKeySet takes over the slice.
func newKeySet(keys []rowKey) keySet {
	slices.SortFunc(keys, compareKeys)
	return slices.Compact(keys)
}

// readKeySet collects the keys that a store gives, of which there may be about so many.
func readKeySet(expected int, read func(each func(key string) error) error) (keySet, error) {
	keys := make([]rowKey, 0, expected)
	err := read(func(text string) error {
		key, err := parseRowKey(text)
		keys = append(keys, key)
		return err
	})
	return newKeySet(keys), err
}

func (s keySet) find(key rowKey) (position int, found bool) {
	return slices.BinarySearchFunc(s, key, compareKeys)
}

func (s keySet) has(key rowKey) bool {
	_, found := s.find(key)
	return found
}

// lacking yields those of some keys that are not in the set.
func (s keySet) lacking(keys []rowKey) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, key := range keys {
			if !s.has(key) && !yield(key.String()) {
				return
			}
		}
	}
}

func (s keySet) digest() string {
	hash := sha256.New()
	for i := range s {
		hash.Write(s[i][:])
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}
