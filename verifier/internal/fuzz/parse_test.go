package fuzz

import (
	"os"
	"regexp"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/verifier"
)

func asText(text string) verifier.Value { return verifier.Value{Kind: verifier.Text, Text: text} }

func roundTrip(t interface{ Fatalf(string, ...any) }, c *verifier.Contract) {
	again, err := verifier.ParseWith("again.yaml", c.Marshal(), emptyProfile)
	if err != nil || again.Digest() != c.Digest() {
		t.Fatalf("%v, after writing\n%s", err, c.Marshal())
	}
}

func emptyProfile(string) ([]byte, error) { return []byte("version: 1"), nil }

func TestAnyNameAndConstantSurvivesTheFile(t *testing.T) {
	text := rapid.OneOf(rapid.StringN(1, 12, -1), rapid.SampledFrom([]string{"null", "007", "1e3", "true", "~", "a: b", "- x", " x", "2027-01-31", "<<", "#"})).
		Filter(utf8.ValidString)
	value := rapid.OneOf(
		rapid.Map(text, asText),
		rapid.SampledFrom(
			[]verifier.Value{
				{},
				asText(""),
				{Kind: verifier.Number, Text: "-4.2500"},
				{Kind: verifier.Bool, Text: "false"},
			},
		),
	)
	rapid.Check(t, func(t *rapid.T) {
		match := verifier.Match{text.Draw(t, "column"): verifier.Constant(value.Draw(t, "value"))}
		roundTrip(
			t,
			&verifier.Contract{
				Version: 1,
				Effects: []verifier.Effect{{Kind: verifier.RecordWritten, Table: text.Draw(t, "table"), Match: match}},
			},
		)
	})
}

func FuzzParse(f *testing.F) {
	manual, err := os.ReadFile("../../../docs/contracts.md")
	if err != nil {
		f.Fatal(err)
	}
	for _, m := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1) {
		f.Add(m[1])
	}
	f.Add(
		[]byte(
			"{version: 1, timeout_s: 0.5, effects: [{kind: new_records, query: 'SELECT %(a)s', each: l, records: [{a: {param: a, as: [trim], codes: {x: 1}}, b: null}]}], frame: {related: {profile: p}}}",
		),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := verifier.ParseWith("c.yaml", data, emptyProfile); err == nil {
			_ = c.Describe()
			roundTrip(t, c)
		}
	})
}
