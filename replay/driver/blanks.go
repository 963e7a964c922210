package driver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

// Left is a field that was left as the application has it, since its value is blank.
type Left struct {
	Step *bundles.Step
	// Item is the turn of its loop, or zero.
	Item  int
	Shown string

	ref backends.Ref
}

// on gives the field with what a screen shows in it, if that has it.
func (l Left) on(screen *target.Screen) Left {
	switch i := screen.Find(l.ref); {
	case i < 0:
	case l.Step.Check != nil:
		l.Shown = strconv.FormatBool(screen.Nodes[i].Is(backends.Checked))
	case l.Step.Choose != nil:
		l.Shown = fieldText(new(choice.Read(screen, i)))
	default:
		l.Shown = fieldText(&screen.Nodes[i])
	}
	return l
}

// leaves reports whether all that a step does is to enter a value that is blank, or to click its option.
func leaves(s *bundles.Step, values bundles.Values) bool {
	if v := s.Value(); v != nil {
		return values.Leaves(v.Param)
	}
	clicksOption := s.Action().Clicks() && bundles.Picking([]bundles.Step{*s}) == nil
	return clicksOption && slices.ContainsFunc(s.Target().Params(), values.Leaves)
}

// lacksValue stops a step that needs a value which was never read, or that would pick a record by a blank.
func lacksValue(s *bundles.Step, values bundles.Values) error {
	for _, name := range s.Params() {
		if values.Param(name).Read && !values.Has(name) && !values.Leaves(name) {
			return Stopf(
				NoRecord,
				nil,
				"It needs %s, which the run that did the steps before did not get to keep.",
				name,
			)
		}
	}
	for _, name := range bundles.Picking([]bundles.Step{*s}) {
		if strings.TrimSpace(values.Text(bundles.Value{Param: name})) == "" {
			return Stopf(NoRecord, s.Target(), "It picks a record by %s, which is blank.", name)
		}
	}
	return nil
}

// withoutBlanks gives a step that does not expect to see a value which was never entered.
func withoutBlanks(s *bundles.Step, values bundles.Values) *bundles.Step {
	if !slices.ContainsFunc(slices.Concat(s.Expect.Params(), s.ExpectGone.Params()), values.Leaves) {
		return s
	}
	bare := *s
	for _, t := range []**bundles.Target{&bare.Expect, &bare.ExpectGone} {
		if slices.ContainsFunc((*t).Params(), values.Leaves) {
			*t = nil
		}
	}
	return &bare
}
