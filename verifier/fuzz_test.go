package verifier

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/verifier/source"
)

// pad is a Keeper of one text, under any name.
type pad struct{ text []byte }

func (p *pad) KeptFile(context.Context, string) ([]byte, error) { return p.text, nil }

func (p *pad) KeepFile(_ context.Context, _ string, _, after []byte) error {
	p.text = after
	return nil
}

func FuzzAnExcuseIsAddedWholeOrNotAtAll(f *testing.F) {
	const effects = "version: 1\neffects:\n  - kind: record_written\n    table: t\n    match: {a: 1, k: {param: p, codes: {x: 1}}}\n"
	f.Add(effects+"frame:\n  database:\n", "Vaccination")
	f.Add(effects+"frame: {related: {allow_tables: [{table: u}]}} # é\ncodes: []", "a: \"b\"\n")
	f.Add(
		"{version: 1, effects: [{kind: record_written, table: t, match: {k: {param: p, codes: {}}}}], frame: {database: {}}}",
		"007",
	)
	f.Fuzz(func(t *testing.T, text, choice string) {
		kept := &pad{[]byte(text)}
		file := keptContract{kept, "c.yaml"}
		c, _, err := file.load(t.Context())
		if err != nil {
			return
		}
		excuse := Excuse{
			Allow: []Allowance{{Table: "log"}},
			Free:  []Freedom{{0, "t", []string{"a"}}},
			Codes: []Coding{{"t.k", choice, Constant(Value{Text, "V"})}},
		}
		if excuse.addTo(t.Context(), file, c.effectsDigest()) != nil {
			if string(kept.text) != text {
				t.Fatal("a refused edit changed the file")
			}
		} else if edited, _, err := file.load(t.Context()); err != nil || edited.effectsDigest() != c.effectsDigest() || len(kept.text) < len(strings.ReplaceAll(text, "\r", "")) {
			t.Fatalf("%v in\n%s", err, kept.text)
		}
	})
}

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
		if state, verdict := r.unseal(saved); verdict == nil && digest(state) != digest(own) {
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

func FuzzValues(f *testing.F) {
	for _, text := range []string{"12.50", "1e9999", "31/01/2027", "Follow-up", "true", "-", strings.Repeat("9", 5000)} {
		f.Add(text, "12.5")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, transform := range transforms {
			for _, v := range Stored(Value{Text, a}, []Transform{transform}) {
				if !v.Holds(v) {
					t.Fatalf("%s of %q does not hold itself", transform, a)
				}
			}
		}
		if x, y := (Value{Number, a}), (Value{Number, b}); source.Decimal(a) != nil && source.Decimal(b) != nil &&
			x.Holds(y) != y.Holds(x) {
			t.Fatalf("%s and %s are equal one way only", a, b)
		}
	})
}
