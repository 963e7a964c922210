package recheck

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

var testSecret = digest.Secret(strings.Repeat("k", 32))

func TestAnIndexWithNoLogCountsItsOwnMoves(t *testing.T) {
	enc := encoder{secret: testSecret, names: map[uint32]string{}}
	record := func(id string) string {
		return string(enc.encode(enc.id("t"), source.Row{"id": {Kind: source.Number, Text: id}}))
	}
	now := &indexDiff{
		catalog: &source.Catalog{},
		now:     &index{Names: enc.names},
		moves:   map[string]int{record("1"): 1, record("2"): 1},
	}
	left := &unexplained{diff: now, ours: &ourWrites{}}
	for _, c := range []struct {
		had  []string
		want int
	}{{[]string{"1"}, 1}, {[]string{"1", "2"}, 0}, {nil, 2}} {
		ix := &index{Moves: map[string]int{}}
		for _, id := range c.had {
			ix.Moves[hex.EncodeToString([]byte(record(id)))] = 1
		}
		err := left.moveTo(ix, "", time.Now())
		if err != nil || len(left.changes(ix, source.Scope{}).Changes) != c.want {
			t.Errorf("an index that had %v leaves %v: %v", c.had, left.left, err)
		}
	}
}

func FuzzOnlyItsOwnRecheckStateIsBelieved(f *testing.F) {
	b := &round{secret: testSecret, database: "db"}
	match := contract.Match{"a": contract.Constant(source.Value{Kind: source.Number, Text: "1"}), "b": {Param: "p"}}
	own := savedState{
		Format:   stateFormat,
		Attempt:  "a",
		Database: "db",
		Contract: &contract.Contract{Effects: []contract.Effect{{Match: match}}},
	}
	f.Add(digest.Seal(testSecret, own))
	f.Add([]byte(`{"state": {"format": 1, "contract": {"effects": [{"value": [1]}]}}}`))
	f.Add([]byte(strings.Repeat("[", 20_000)))
	f.Fuzz(func(t *testing.T, saved []byte) {
		if state, refusal := b.unseal(saved); refusal == nil && digest.Of(state) != digest.Of(own) {
			t.Fatalf("it believed %s", saved)
		}
	})
}

func FuzzOnlyItsOwnLogIsBelieved(f *testing.F) {
	path := filepath.Join(f.TempDir(), "log")
	change := source.Change{
		Table:  "t",
		Before: source.Row{"a": {}},
		After:  source.Row{"a": {Kind: source.Text, Text: "x"}},
	}
	ix, err := (&index{Names: map[uint32]string{}}).advanced(testSecret, []source.Change{change}, path)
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
		_, err := movesInLog(path, logPosition{}, ix.Log)
		if believed := err == nil; believed != bytes.HasPrefix(text, own) {
			t.Fatalf("%q gave %v", text, err)
		}
	})
}
