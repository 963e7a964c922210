package bundles_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/reprise/reprise/bundles"
)

// FuzzValues checks that a value's standard form is its own standard form, since the ledger knows a write by it.
func FuzzValues(f *testing.F) {
	f.Add("a\r\nb", "-12,5", "04/03/27", "DD/MM/YY", `[{"item": "Gauze", "paid": true}, {"item": 1.50, "paid": "no"}]`)
	f.Add("", " 7 ", "2027-03-04", "D MMMM YYYY", `[]`)
	f.Fuzz(func(t *testing.T, text, number, date, format, lines string) {
		flow := bundles.Flow{Params: map[string]bundles.Param{
			"text": {
				Type:      bundles.Text,
				Multiline: true,
			},
			"number": {Type: bundles.Number, Format: "1234,5"},
			"date":   {Type: bundles.Date, Format: format},
			"lines": {
				Type: bundles.List,
			},
			"item": {Type: bundles.Text, List: "lines"},
			"paid": {Type: bundles.Boolean, List: "lines"},
		}}
		values, err := flow.Bind(map[string]string{"text": text, "number": number, "date": date, "lines": lines}, nil)
		if err != nil {
			return
		}
		again, err := flow.Bind(values.Public(), nil)
		if err != nil || !maps.Equal(again.Public(), values.Public()) {
			t.Fatalf("%q reads as %q: %v", values.Public(), again.Public(), err)
		}
	})
}

// FuzzOutlines checks that whatever passes for a screen can be walked as a tree.
func FuzzOutlines(f *testing.F) {
	f.Add(
		[]byte(
			`[{"nodes":[{"parent":-1,"role":"window"},{"parent":0,"role":"dialog"},{"parent":1,"role":"button","name":"OK"},{"parent":0}]}]`,
		),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := bundles.Parse("visit", bundles.Files{
			bundles.FlowFile:    []byte("version: 1\nwindow: W\nsteps:\n  - press: enter\n"),
			bundles.ScreensFile: data,
		})
		if err != nil {
			return
		}
		for _, outline := range b.Outlines {
			for i, n := range outline.Nodes {
				if n.Parent >= 0 && !slices.Contains(slices.Collect(outline.Children(n.Parent)), i) {
					t.Fatalf("element %d is not among its parent's children", i)
				}
			}
		}
	})
}
