package fuzz

import (
	"os"
	"regexp"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

func asText(text string) source.Value { return source.Value{Kind: source.Text, Text: text} }

func roundTrip(t interface{ Fatalf(string, ...any) }, c *contract.Contract) {
	again, err := contract.ParseWith("again.yaml", c.Marshal(), emptyProfile)
	if err != nil || again.Digest() != c.Digest() {
		t.Fatalf("%v, after writing\n%s", err, c.Marshal())
	}
}

func emptyProfile(string) ([]byte, error) { return []byte("version: 1"), nil }

func TestAnyNameAndConstantSurvivesTheFile(t *testing.T) {
	text := rapid.OneOf(rapid.StringN(1, 12, -1), rapid.SampledFrom([]string{"null", "007", "1e3", "true", "~", "a: b", "- x", " x", "2027-01-31", "<<", "#"})).
		Filter(utf8.ValidString)
	special := []source.Value{
		{},
		asText(""),
		{Kind: source.Number, Text: "-4.2500"},
		{Kind: source.Bool, Text: "false"},
	}
	value := rapid.OneOf(rapid.Map(text, asText), rapid.SampledFrom(special))
	rapid.Check(t, func(t *rapid.T) {
		match := contract.Match{text.Draw(t, "column"): contract.Constant(value.Draw(t, "value"))}
		effect := contract.Effect{Kind: contract.RecordWritten, Table: text.Draw(t, "table"), Match: match}
		roundTrip(t, &contract.Contract{Version: 1, Effects: []contract.Effect{effect}})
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
	const flowStyle = "{version: 1, timeout_s: 0.5, effects: [{kind: new_records, query: 'SELECT %(a)s', each: l, " +
		"records: [{a: {param: a, as: [trim], codes: {x: 1}}, b: null}]}], frame: {related: {profile: p}}}"
	f.Add([]byte(flowStyle))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := contract.ParseWith("c.yaml", data, emptyProfile); err == nil {
			_ = c.Describe()
			roundTrip(t, c)
		}
	})
}
