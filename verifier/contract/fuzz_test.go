package contract

import (
	"context"
	"strings"
	"testing"

	"github.com/reprise/reprise/verifier/source"
)

// oneText is a Store of one text, under any name.
type oneText struct{ text []byte }

func (s *oneText) ReadFile(context.Context, string) ([]byte, error) { return s.text, nil }

func (s *oneText) ReplaceFile(_ context.Context, _ string, _, after []byte) error {
	s.text = after
	return nil
}

func FuzzAnAmendmentIsAddedWholeOrNotAtAll(f *testing.F) {
	const effects = "version: 1\neffects:\n  - kind: record_written\n    table: t\n    match: {a: 1, k: {param: p, codes: {x: 1}}}\n"
	f.Add(effects+"frame:\n  database:\n", "Vaccination")
	f.Add(effects+"frame: {related: {allow_tables: [{table: u}]}} # é\ncodes: []", "a: \"b\"\n")
	f.Add(
		"{version: 1, effects: [{kind: record_written, table: t, match: {k: {param: p, codes: {}}}}], frame: {database: {}}}",
		"007",
	)
	f.Fuzz(func(t *testing.T, text, choice string) {
		kept := &oneText{[]byte(text)}
		file := File{Path: "c.yaml", Store: kept}
		c, err := file.Load(t.Context())
		if err != nil {
			return
		}
		amendment := Amendment{
			Allow: []Allowance{{Table: "log"}},
			Free:  []FreeColumns{{0, "t", []string{"a"}}},
			Codes: []Coding{{"t.k", choice, Constant(source.Value{Kind: source.Text, Text: "V"})}},
		}
		if file.Amend(t.Context(), &amendment, c.EffectsDigest(), Consent("routine")) != nil {
			if string(kept.text) != text {
				t.Fatal("a refused edit changed the file")
			}
			return
		}
		edited, err := file.Load(t.Context())
		if err != nil || edited.EffectsDigest() != c.EffectsDigest() || len(edited.Codes) == 0 {
			t.Fatalf("%v in\n%s", err, kept.text)
		}
	})
}

func FuzzValues(f *testing.F) {
	for _, text := range []string{"12.50", "1e9999", "31/01/2027", "Follow-up", "true", "-", strings.Repeat("9", 5000)} {
		f.Add(text, "12.5")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, transform := range transforms {
			for _, v := range Stored(source.Value{Kind: source.Text, Text: a}, []Transform{transform}) {
				if !v.Holds(v) {
					t.Fatalf("%s of %q does not hold itself", transform, a)
				}
			}
		}
		x := source.Value{Kind: source.Number, Text: a}
		y := source.Value{Kind: source.Number, Text: b}
		if source.Decimal(a) != nil && source.Decimal(b) != nil && x.Holds(y) != y.Holds(x) {
			t.Fatalf("%s and %s are equal one way only", a, b)
		}
	})
}
