package bundles

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// Save is one write of a flow, with the steps that lead to it. Positions are in Flow.Steps.
type Save struct {
	// Start is the first step after the save before this one.
	Start int
	// First and Last are the steps that send it. They differ when it needs a confirmation.
	First, Last int
	// Contract is the contract's file name, or Unchecked.
	Contract string
}

// Saves lists the flow's saves in order.
func (f *Flow) Saves() []Save {
	var saves []Save
	start := 0
	for i, s := range f.Steps {
		switch n := len(saves); {
		case s.Saves == "":
			continue
		case n > 0 && saves[n-1].Contract == s.Saves && !slices.ContainsFunc(f.Steps[start:i], func(s Step) bool { return !s.Dismisses() }):
			saves[n-1].Last = i
		default:
			saves = append(saves, Save{Start: start, First: i, Last: i, Contract: s.Saves})
		}
		start = i + 1
	}
	return saves
}

// Selecting lists the parameters by which the steps pick a record. An option in a list fills a field
// and picks none, and what a loop picks is a line's record, not the form's.
func Selecting(steps []Step) []string {
	return Picking(slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.Each != "" }))
}

// Picking is Selecting with what the loops pick.
func Picking(steps []Step) []string {
	var names []string
	for i := range steps {
		t := steps[i].Target()
		if t == nil || t.Role == backends.RoleOption || t.Role == backends.RoleRadio || steps[i].WaitFor != nil ||
			steps[i].Read != nil {
			continue
		}
		for _, name := range t.Params() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Armed returns nil when a save has an identity band that holds each parameter that selected a
// record for it, and otherwise says what is missing. A form may overwrite the very text that selected
// its record, so the bands of the steps since the record was picked count too.
func (f *Flow) Armed(save Save) error {
	if len(f.Steps[save.First].Identity) == 0 {
		return fmt.Errorf("step %d saves without an identity band", save.First+1)
	}
	held := f.Steps[save.First].Identity.Params()
	for i := save.First - 1; i >= save.Start; i-- {
		s := &f.Steps[i]
		held = append(held, s.Identity.Params()...)
		if len(Selecting(f.Steps[i:i+1])) > 0 {
			break
		}
	}
	for _, name := range Selecting(f.Steps[save.Start:save.First]) {
		if !slices.Contains(held, name) {
			return fmt.Errorf(
				"the identity band of step %d does not hold %s, which selects the record",
				save.First+1,
				name,
			)
		}
	}
	return nil
}
