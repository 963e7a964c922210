package repair

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Basis is what a fix rests on.
type Basis string

// The bases, from the one that asks least of the record check to the one that asks most.
const (
	// SameAction adds no click: a step has another target or expectation, and keeps its checks.
	SameAction Basis = "same_action"
	// RecordIdentity is a click inside the element that shows this run's own record.
	RecordIdentity Basis = "record_identity"
	// ElementAndRecordCheck is a click on an element that is unique in its window, in a flow that the database proves.
	ElementAndRecordCheck Basis = "element_and_record_check"
	// RecordCheck is a click on pixels, in a flow that the database proves.
	RecordCheck Basis = "record_check"
	// Taught is a person's own edit, shown on the application.
	Taught Basis = "taught"
)

var bases = []Basis{SameAction, RecordIdentity, ElementAndRecordCheck, RecordCheck, Taught}

// NeedsPerson reports whether only a person may approve a fix on this basis.
func (b Basis) NeedsPerson() bool { return b != SameAction && b != RecordIdentity }

func (b Basis) and(o Basis) Basis {
	return bases[max(slices.Index(bases, b), slices.Index(bases, o), 0)]
}

// Setting is what admission needs to know of a run.
type Setting struct {
	Kind    backends.Kind
	Bundle  *bundles.Bundle
	Values  bundles.Values
	Profile replay.Profile
	// Verifier is set when the run reads the system of record.
	Verifier bool
}

// Covered returns nil when a record check covers the flow, and otherwise names the missing part.
func (s Setting) Covered() error {
	var err error
	switch {
	case s.Profile == replay.Demo && len(s.Bundle.Contracts) > 0:
		err = errors.New("the profile is demo, which uses no verifier")
	case !s.Verifier || s.Profile == replay.Demo:
		err = errors.New("there is no verifier, and the profile is demo; record the task with --db")
	default:
		err = s.Bundle.Covered()
	}
	if err != nil {
		return fmt.Errorf("no record check covers the flow: %w", err)
	}
	return nil
}

// Admit decides whether a new click may be proposed, and makes its step. With ErrNoBand the step and
// its basis are returned too: all else holds, and a person may teach the band.
func Admit(setting Setting, screen *target.Screen, i int) (bundles.Step, Basis, error) {
	label := screen.Caption(i)
	opens := closed(screen, i)
	switch {
	case len(target.Words(label)) == 0:
		return bundles.Step{}, "", errors.New("the control has no label, and a new click needs one")
	case Harmful(label) && !opens:
		return bundles.Step{}, "", fmt.Errorf("%q reads as deleting or sending something", label)
	case target.ReadsAsSave(label) && !opens && !lexicon.Acknowledge.Has(phrase(label)):
		return bundles.Step{}, "", fmt.Errorf("%q reads as a save", label)
	}
	return admit(setting, screen, i)
}

// admit is Admit for a click whose label has been judged already.
func admit(setting Setting, screen *target.Screen, i int) (step bundles.Step, basis Basis, err error) {
	if screen == nil || len(screen.Nodes) == 0 {
		return step, "", errors.New("the screen could not be read")
	}
	t, err := target.Describe(screen, i, target.Known{Values: setting.Values})
	if err != nil {
		return step, "", err
	}
	if t.Of > 0 || hasDouble(screen, i) {
		return step, "", fmt.Errorf(
			"the window has two controls called %q, and nothing tells them apart",
			screen.Caption(i),
		)
	}
	step.Click = t
	if screen.Nodes[i].Role == backends.RoleExpander {
		step.Click = nil
		step.Expand = t
	}
	if dialog := screen.Root(i); screen.Nodes[dialog].Role == backends.RoleDialog && !closed(screen, i) {
		if step.If, err = target.Describe(screen, dialog, target.Known{Values: setting.Values}); err != nil {
			return step, "", err
		}
	}
	if record := verifiedRecord(setting, screen, i); record != nil && setting.Kind != backends.Pixels {
		own, _ := enclosingBand(screen, i, setting.Values) // It adds to the record's band, where there is one.
		step.Identity = append(bundles.Band{*record}, own...)
		return step, RecordIdentity, nil
	}
	if setting.Kind == backends.Browser {
		return step, "", errors.New("in a browser a new click must lie inside the record that the run has verified")
	}
	if err := setting.Covered(); err != nil {
		return step, "", err
	}
	basis = ElementAndRecordCheck
	if setting.Kind == backends.Pixels {
		basis = RecordCheck
	}
	step.Identity, err = enclosingBand(screen, i, setting.Values)
	return step, basis, err
}

// hasDouble reports whether another element has the same role, name, ancestry and window.
func hasDouble(s *target.Screen, i int) bool {
	return slices.ContainsFunc(s.ShowingControls(), func(j int) bool {
		return j != i && s.Key(j) == s.Key(i) && s.Nodes[j].Window == s.Nodes[i].Window &&
			slices.Equal(ancestry(s, j), ancestry(s, i))
	})
}

// verifiedRecord returns the band that shows this run's record, when the clicked element is a
// descendant of what that band matches. Lying over it is not enough, and a whole window is no record.
func verifiedRecord(setting Setting, screen *target.Screen, i int) *bundles.Target {
	for _, step := range setting.Bundle.Flow.Steps {
		witnesses := slices.Clone(step.Identity)
		if t := step.Target(); t != nil && t.Role == backends.RoleRow {
			witnesses = append(witnesses, *t)
		}
		for _, t := range witnesses {
			found := target.Matches(screen, &t, setting.Values)
			if len(t.Params()) == 0 || len(found) != 1 {
				continue
			}
			record := found[0]
			if around := screen.Nodes[record].Parent; t.Role == backends.RoleHeading &&
				screen.Nodes[around].Name == screen.Nodes[record].Name {
				record = around // The application declares that this is the heading of that section.
			} else if t.Within != nil &&
				t.Role != backends.RoleRow {
				record = screen.Enclosing(record, t.Within.Role)
			}
			if record >= 0 && record != i && screen.Nodes[record].Role != backends.RoleWindow &&
				screen.Inside(i, record) &&
				screen.Root(i) == screen.Root(record) {
				return &t
			}
		}
	}
	return nil
}

// Preserves returns nil when a fix weakens nothing: each contract checks all that it did,
// and every step is still there, in order, with its action, value, band and standing as a save.
func Preserves(before, after *bundles.Bundle) error {
	for name, content := range before.Files {
		if name != bundles.FlowFile && !slices.Equal(content, after.Files[name]) &&
			!strengthens(after.Contracts[name], before.Contracts[name]) {
			return fmt.Errorf("it weakens %s", name)
		}
	}
	if len(before.Flow.Saves()) != len(after.Flow.Saves()) || before.Covered() == nil && after.Covered() != nil {
		return errors.New("it changes the flow's saves")
	}
	for _, place := range []bundles.Place{{Setup: true}, {}} {
		rest := after.Flow.List(place)
		for index, old := range before.Flow.List(place) {
			i := slices.IndexFunc(rest, func(s bundles.Step) bool { return keeps(&old, &s) })
			place.Index = index
			if i < 0 {
				return fmt.Errorf("it drops or weakens %s", place)
			}
			rest = rest[i+1:]
		}
	}
	return nil
}

func keeps(old, s *bundles.Step) bool {
	for _, t := range old.Identity {
		if !slices.ContainsFunc(s.Identity, func(o bundles.Target) bool { return o.Equal(&t) }) {
			return false
		}
	}
	sameValue := old.Value() == nil || s.Value() != nil && *old.Value() == *s.Value()
	return old.Action() == s.Action() && old.Saves == s.Saves && old.If.Equal(s.If) && sameValue &&
		(old.Transient || !s.Transient) &&
		slices.Equal(old.Target().Params(), s.Target().Params())
}
