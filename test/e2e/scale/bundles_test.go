package scale

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/test/rig"
)

// fields is how many the form has.
const fields = 7

// formFlow fills a field at each step, from a parameter of its own, and saves at the last.
func formFlow(steps int) string {
	var params, fills strings.Builder
	for i := range steps - 1 {
		fmt.Fprintf(&params, "  field%d: {type: text}\n", i)
		fmt.Fprintf(&fills, "  - type: {param: field%d}\n    into: {role: textbox, label: %s}\n",
			i, word("Field", i%fields))
	}
	return "version: 1\nwindow: Clinic\nparams:\n  mrn: {type: text}\n" + params.String() + "steps:\n" + fills.String() +
		"  - click: {role: button, name: Save}\n    identity: {role: heading, showing: {param: mrn}}\n" +
		"    saves: unchecked\n    expect: {role: label, name: Saved}\n"
}

// word spells a number in letters, since a text with digits is taken for a record's and passed over.
func word(stem string, n int) string {
	return stem + " " + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
}

// filled is a bundle with a value for each parameter.
type filled struct {
	*bundles.Bundle
	given  map[string]string
	values bundles.Values
}

func fill(b *testing.B, steps int) filled {
	dir := b.TempDir()
	rig.Check(b, bundles.Files{bundles.FlowFile: []byte(formFlow(steps))}.Write(dir))
	bundle, err := bundles.Load(dir)
	rig.Check(b, err)
	given := map[string]string{}
	for name := range bundle.Flow.Params {
		given[name] = "About " + name
	}
	given["mrn"] = "MR-7"
	values, err := bundle.Flow.Bind(given, os.Getenv)
	rig.Check(b, err)
	return filled{bundle, given, values}
}

// BenchmarkBundles times the calls of package bundles whose work grows with the flow.
func BenchmarkBundles(b *testing.B) {
	flows := both(func(s size) filled { return fill(b, s.steps) })
	must := func(_ *bundles.Bundle, err error) { rig.Check(b, err) }
	later := bundles.Step{Click: &bundles.Target{Role: "button", Name: "Later"}}
	compare(b, "Load", flows, func(f filled) { must(bundles.Load(f.Dir)) })
	compare(b, "Parse", flows, func(f filled) { must(bundles.Parse(f.Dir, f.Files)) })
	compare(b, "ReadFiles", flows, func(f filled) { _, err := bundles.ReadFiles(f.Dir); rig.Check(b, err) })
	compare(b, "Write", flows, func(f filled) { rig.Check(b, f.Files.Write(f.Dir)) })
	compare(b, "Digest", flows, func(f filled) { f.Digest() })
	compare(b, "Marshal", flows, func(f filled) { f.Flow.Marshal() })
	compare(b, "Summary", flows, func(f filled) { _ = f.Summary().String() })
	compare(b, "Armed", flows, func(f filled) { rig.Check(b, f.Flow.Armed(f.Flow.Saves()[0])) })
	compare(b, "Bind", flows, func(f filled) { _, err := f.Flow.Bind(f.given, os.Getenv); rig.Check(b, err) })
	compare(b, "Stored", flows, func(f filled) { f.values.Stored() })
	compare(b, "Edited", flows, func(f filled) {
		must(f.Edited([]bundles.Edit{{Place: bundles.Place{Index: 3}, New: &later}}))
	})
	compare(b, "Declaring", flows, func(f filled) {
		must(f.Declaring(map[string]bundles.Param{"more": {Type: bundles.Text}}))
	})
	compare(b, "WithPart", flows, func(f filled) { must(f.WithPart("reset", []bundles.Step{later}, nil)) })
}
