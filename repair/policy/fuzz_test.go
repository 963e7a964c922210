package policy

import (
	"slices"
	"testing"
)

func FuzzPolicy(f *testing.F) {
	f.Add("version: 1\nexpires: 2027-06-30\nflows: [visit]\nallow: [relabel, dialog]\ndialogs:\n  - Update available\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse("p.yaml", []byte(text))
		if err != nil {
			return
		}
		if p.end.IsZero() || len(p.Flows) == 0 || slices.ContainsFunc(p.Allow, nonStandard) {
			t.Fatalf("a policy without bounds is taken: %+v", p)
		}
	})
}
