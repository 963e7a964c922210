package verifier

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/verifier/internal/digest"
)

func FuzzOnlyItsOwnRecheckStateIsBelieved(f *testing.F) {
	r := &round{hash: hasher(strings.Repeat("k", 32)), database: "db"}
	own := recheckState{
		Format:   recheckFormat,
		Attempt:  "a",
		Database: "db",
		Contract: &Contract{Effects: []Effect{{Match: Match{"a": Constant(Value{Number, "1"}), "b": {Param: "p"}}}}},
	}
	f.Add(seal(r.hash, own))
	f.Add([]byte(`{"state": {"format": 1, "contract": {"effects": [{"value": [1]}]}}}`))
	f.Add([]byte(strings.Repeat("[", 20_000)))
	f.Fuzz(func(t *testing.T, saved []byte) {
		if state, verdict := r.unseal(saved); verdict == nil && digest.Of(state) != digest.Of(own) {
			t.Fatalf("it believed %s", saved)
		}
	})
}

func FuzzOnlyItsOwnLogIsBelieved(f *testing.F) {
	path := filepath.Join(f.TempDir(), "log")
	ix, err := (&index{Names: map[uint32]string{}}).advanced(
		hasher(strings.Repeat("k", 32)),
		[]Change{{Table: "t", Before: Row{"a": {}}, After: Row{"a": {Text, "x"}}}},
		path,
	)
	own, failure := os.ReadFile(path)
	if err != nil || failure != nil {
		f.Fatal(err, failure)
	}
	f.Add(own)
	f.Add([]byte("\xff\xff\xff\x7f+"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := movesBetween(
			path,
			bookmark{},
			ix.Log,
		); (err == nil) != strings.HasPrefix(
			string(text),
			string(own),
		) {
			t.Fatalf("%q gave %v", text, err)
		}
	})
}
