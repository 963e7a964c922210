package repair

import (
	"slices"
	"testing"
)

func FuzzPolicy(f *testing.F) {
	f.Add("version: 1\nexpires: 2027-06-30\nflows: [visit]\nallow: [relabel, dialog]\ndialogs:\n  - Update available\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParsePolicy("p.yaml", []byte(text))
		if err != nil {
			return
		}
		if p.end.IsZero() || len(p.Flows) == 0 ||
			slices.ContainsFunc(p.Allow, func(c Class) bool { return !slices.Contains(standardClasses, c) }) {
			t.Fatalf("a policy without bounds is taken: %+v", p)
		}
	})
}
