package compile

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// addBands gives each save its identity band, and marks the fields that are not part of its form.
func addBands(drafts []*draft, params *paramSet) {
	flow := bundles.Flow{Steps: stepsOf(drafts)}
	for _, save := range flow.Saves() {
		leading := drafts[save.Start:save.First]
		d := drafts[save.First]
		selecting := bundles.Selecting(flow.Steps[save.Start:save.First])
		d.step.Identity = bandAt(d, leading, params.known(selecting))
		for _, name := range selecting {
			if !slices.Contains(d.step.Identity.Params(), name) {
				addEarlierBand(leading, name, params.known([]string{name}))
			}
		}
		if len(d.step.Identity) == 0 {
			d.step.Identity = formBand(d, leading, drafts, params.known(nil))
		}
		values := params.bound()
		for i, field := range leading {
			field.step.Transient = field.Fills() && !field.Secret && field.AsShown == "" &&
				field.Kind != bundles.Upload &&
				!stillHolds(field, leading[i+1:], d, values)
		}
		addBandAfter(leading, drafts[save.Last+1:], params)
	}
}

// addBandAfter ties the steps after a save to its record, if they read or save more while its form still shows. A run
// that goes on from there may meet another's.
func addBandAfter(leading, rest []*draft, params *paramSet) {
	achieves := func(d *draft) bool { return d.step.Saves != "" || d.step.Read != nil }
	last := slices.IndexFunc(rest, achieves)
	if last < 0 || rest[0].step.Each != "" || rest[0].step.If != nil || rest[0].step.Saves != "" ||
		slices.ContainsFunc(rest[:last+1], func(d *draft) bool { return d.picksRecord }) {
		return
	}
	for _, d := range leading {
		name := d.step.Subject()
		if p := params.declared[name]; p.Type != bundles.Text || d.step.Each != "" ||
			!target.Distinctive(params.values[name]) {
			continue
		}
		band := bandAt(rest[0], nil, params.known([]string{name}))
		if len(band) > 0 && (band[0].Role == backends.RoleTextbox || band[0].Role == backends.RoleHeading) {
			rest[0].step.Identity = band
		}
		return
	}
}

// formBand says which form a save is on: by a title that the task's other screens lack, or else by the form's
// first field, the save's own target, or its window.
func formBand(save *draft, leading, all []*draft, known target.Known) bundles.Band {
	form := save.form()
	var marks []*bundles.Target
	for _, d := range leading {
		if i := save.before.Find(d.node().Ref); d.Fills() && d.Node >= 0 && i >= 0 && isLandmark(d) {
			form = i
			marks = append(marks, d.step.Into)
			break
		}
	}
	if isLandmark(save) {
		marks = append(marks, save.step.Target())
	}
	var elsewhere []*target.Screen
	for _, d := range all {
		shows := func(t *bundles.Target) bool { return len(target.Matches(d.before, t, known.Values)) > 0 }
		if len(marks) > 0 && !slices.ContainsFunc(marks, shows) {
			elsewhere = append(elsewhere, d.before)
		}
	}
	if save.before.Root(form) != save.before.Root(save.form()) {
		form = save.form()
	}
	if band := target.FormBand(save.before, form, known, elsewhere...); band != nil {
		return band
	}
	if len(marks) == 0 {
		return bundles.Band{{Role: save.before.Nodes[save.before.Root(form)].Role}}
	}
	mark := *marks[0]
	mark.At = nil
	return bundles.Band{mark}
}

// isLandmark reports whether a step's target is the same element in every run, and can be seen without acting.
func isLandmark(d *draft) bool {
	t := d.step.Target()
	return t != nil && t.Picture == "" && d.step.Each == "" && len(t.Params()) == 0 && !t.OnNewLine()
}

// bandAt picks the text that shows the record at a step. The fields that earlier steps filled prove nothing.
func bandAt(d *draft, earlier []*draft, known target.Known) bundles.Band {
	var filled []backends.Ref
	for _, field := range earlier {
		if field.Fills() {
			filled = append(filled, field.node().Ref)
		}
	}
	return target.Band(d.before, d.form(), known, filled)
}

// addEarlierBand checks the record at the last step that still shows it, for a form that overwrites the
// very text by which the record was picked.
func addEarlierBand(leading []*draft, name string, known target.Known) {
	for i, d := range slices.Backward(leading) {
		band := bandAt(d, leading[:i], known)
		picksByIt := d.picksRecord && slices.Contains(d.step.Target().Params(), name)
		if len(band) > 0 && (d.Fills() || !picksByIt) {
			d.step.Identity = append(d.step.Identity, band...)
			return
		}
		if d.picksRecord {
			return
		}
	}
}

// stillHolds reports whether a field had its value at the save. One that is out of sight by then has,
// if only a change of tab hid it.
func stillHolds(field *draft, between []*draft, save *draft, values bundles.Values) bool {
	screen := save.before
	i := screen.Find(field.node().Ref)
	if i < 0 && field.on(backends.RoleCell) {
		i = target.CellAt(screen, field.before, field.Node)
	}
	if i < 0 && field.on(backends.RoleCombobox) {
		i = choice.Find(screen, field.node())
	}
	if i < 0 {
		return slices.ContainsFunc(between, func(d *draft) bool { return d.on(backends.RoleTab) })
	}
	// The screen before a key may be a few keystrokes old.
	halfTyped := field.Kind == bundles.Type && strings.HasPrefix(field.Text, screen.Text(i)) && len(between) <= 1
	behind := !save.Held && (field.Before == save.Before || halfTyped)
	n := choice.Read(screen, i)
	return behind || driver.Holds(&n, &field.step, values)
}
