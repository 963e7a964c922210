package verifier

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"
)

func TestAnIndexWithNoLogCountsItsOwnMoves(t *testing.T) {
	h := hasher(strings.Repeat("k", 32))
	r := recorder{hash: h, names: map[uint32]string{}}
	record := func(id string) string { return string(r.of(r.id("t"), Row{"id": {Number, id}})) }
	now := &drift{
		catalog: &Catalog{},
		now:     &index{Names: r.names},
		moves:   map[string]int{record("1"): 1, record("2"): 1},
	}
	left := &residue{drift: now, accounts: &accounts{}}
	for _, c := range []struct {
		had  []string
		want int
	}{{[]string{"1"}, 1}, {[]string{"1", "2"}, 0}, {nil, 2}} {
		ix := &index{Moves: map[string]int{}}
		for _, id := range c.had {
			ix.Moves[hex.EncodeToString([]byte(record(id)))] = 1
		}
		if err := left.moveTo(ix, "", time.Now()); err != nil || len(left.diff(ix, Scope{}).Changes) != c.want {
			t.Errorf("an index that had %v leaves %v: %v", c.had, left.left, err)
		}
	}
}
