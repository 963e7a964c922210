package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/target"
)

// maxShown is how many of another record's texts a message quotes.
const maxShown = 3

// locator finds a step's element for checkStep.
type locator struct {
	// pick gives the one element that the step is for, or -1 when it is for none.
	pick func() (int, error)
	// reach makes the checks that need the live application, and chooses where to click. It may be nil.
	reach func(i int) (element, error)
	// readsOnly lets the element lie under a dialog, since it gets no input.
	readsOnly bool
}

// checkStep is the checks before a step's input, in their order: exactly one element, no dialog in its
// way, within reach, and the right record. A live step, the last look before a save and Ready all use it.
func checkStep(screen *target.Screen, s *bundles.Step, values bundles.Values, l locator) (element, error) {
	i, err := l.pick()
	if err == nil && i >= 0 && !l.readsOnly {
		err = unblocked(screen, i, s.Target())
	}
	if err != nil {
		return element{index: -1}, err
	}
	el := element{screen: screen, index: i}
	if l.reach != nil {
		if el, err = l.reach(i); err != nil {
			return el, err
		}
	}
	return el, Identified(screen, s.Identity, values)
}

// Ready returns the element that a step would act on. It makes the checks of a live step that depend on the
// screen alone, so it also serves for screens that were stored or altered. The error is ErrSkipped or a *Stop.
func Ready(screen *target.Screen, s *bundles.Step, values bundles.Values) (int, error) {
	if s.If != nil && !conditionHolds(screen, s, values) {
		return -1, ErrSkipped
	}
	pick := func() (int, error) {
		t := s.Target()
		if t == nil {
			return -1, nil
		}
		found := target.Matches(screen, t, values)
		if len(found) != 1 {
			return -1, notFound(screen, target.Mismatch{Target: t, Count: len(found)}, values)
		}
		return found[0], nil
	}
	el, err := checkStep(screen, s, values, locator{pick: pick})
	return el.index, err
}

// Explain says what a step's target and its identity band fit on a screen, a sentence to a line.
func Explain(screen *target.Screen, s *bundles.Step, values bundles.Values) []string {
	var lines []string
	switch t := s.Target(); {
	case leaves(s, values):
		return []string{"Its value is blank, so the field stays as it is."}
	case s.If != nil && !conditionHolds(screen, s, values):
		return []string{fmt.Sprintf("It is skipped, unless the %s shows.", describe(s.If, values))}
	case t != nil:
		lines = target.Explain(screen, t, values)
	}
	if _, err := Ready(screen, s, values); hasCause(err, Covered) {
		lines = append(lines, err.Error())
	}
	for i := range s.Identity {
		found := target.Explain(screen, &s.Identity[i], values)
		if !present(screen, &s.Identity[i], values) {
			lines = append(
				lines,
				fmt.Sprintf("It needs the %s on screen. %s", describe(&s.Identity[i], values), found[0]),
			)
			lines = append(lines, found[1:]...)
		}
	}
	return lines
}

func present(screen *target.Screen, t *bundles.Target, values bundles.Values) bool {
	return len(target.Matches(screen, t, values)) > 0
}

// conditionHolds reports whether a step's condition is on screen. A dismissal's band is part of its
// condition, so another dialog with the same title and button is left alone.
func conditionHolds(screen *target.Screen, s *bundles.Step, values bundles.Values) bool {
	if !present(screen, s.If, values) {
		return false
	}
	return !s.Dismisses() || Identified(screen, s.Identity, values) == nil
}

// unblocked returns a *Stop when a modal dialog keeps input from reaching an element.
func unblocked(screen *target.Screen, i int, t *bundles.Target) error {
	top := screen.TopDialog()
	if top < 0 || !screen.Nodes[top].Is(backends.Modal) || screen.Inside(i, top) || screen.Above(i, top) {
		return nil
	}
	return Stopf(Covered, t, "The %s covers it.", dialogName(screen, top))
}

// Identified returns nil when all of an identity band is on screen, and otherwise a *Stop.
func Identified(screen *target.Screen, band bundles.Band, values bundles.Values) error {
	for i := range band {
		t := &band[i]
		if present(screen, t, values) {
			continue
		}
		if stop := otherRecordAt(screen, t, values); stop != nil {
			return stop
		}
		const message = "Nothing confirms the record or form on screen: there is no %s."
		return Stopf(WrongRecord, t, message, describe(t, values))
	}
	return nil
}

// Expected returns nil when the screen shows what should follow a step, and otherwise a *Stop.
func Expected(screen *target.Screen, s *bundles.Step, values bundles.Values) error {
	if t := s.Expect; t != nil && !present(screen, t, values) {
		stop := otherRecordAt(screen, t, values)
		// A list shows other records anyway, and a dialog on top is the likelier cause.
		if stop != nil && t.Role != backends.RoleRow && screen.TopDialog() == dialogOf(screen, t, values) {
			return stop
		}
		const message = "The %s should follow, and did not.%s"
		return Stopf(Unexpected, t, message, describe(t, values), DialogNote(screen, t, values))
	}
	if t := s.ExpectGone; t != nil && present(screen, t, values) {
		const message = "The %s should have gone, and is still there.%s"
		return Stopf(Unexpected, t, message, describe(t, values), DialogNote(screen, t, values))
	}
	return nil
}

// OtherRecord returns a *Stop when the screen shows another record in the place that an identity band reads.
// A band that is merely not on screen passes.
func OtherRecord(screen *target.Screen, band bundles.Band, values bundles.Values) error {
	for i := range band {
		if present(screen, &band[i], values) {
			continue
		}
		if stop := otherRecordAt(screen, &band[i], values); stop != nil {
			return stop
		}
	}
	return nil
}

// otherRecordAt returns a stop when the element that should show a parameter is there and shows something else.
func otherRecordAt(screen *target.Screen, t *bundles.Target, values bundles.Values) *Stop {
	bare := *t
	bare.Showing = nil
	bare.Mentioning = nil
	bare.Also = nil
	anyLabel := t.Role == backends.RoleLabel && t.Label == ""
	if len(bare.Params()) == len(t.Params()) || anyLabel {
		return nil
	}
	var shown []string
	for _, i := range target.Matches(screen, &bare, values) {
		if text := textOf(screen, i); text != "" && len(shown) < maxShown {
			shown = append(shown, strconv.Quote(text))
		}
	}
	if len(shown) == 0 {
		return nil
	}
	const message = "The wrong record is on screen: expected the %s, and found %s."
	return Stopf(WrongRecord, t, message, describe(t, values), words.List(shown))
}

// NewRequired returns a *Stop when the screen has an empty field that is marked as required and that
// the demonstration did not have. Saving would at best be refused, and at worst store half a record.
func NewRequired(screen *target.Screen, recorded []bundles.Outline) error {
	if len(recorded) == 0 {
		return nil
	}
	for i := range screen.Nodes {
		n := &screen.Nodes[i]
		field := n.Role == backends.RoleTextbox || n.Role == backends.RoleCombobox
		if !field || n.Value != "" || n.Is(backends.Hidden|backends.Disabled|backends.Secret) {
			continue
		}
		label := screen.Label(i)
		marked := n.Is(backends.Required) || strings.Contains(label, "*")
		required := marked || lexicon.Required.HasAny(target.Words(label))
		if required && !wasRecorded(recorded, n.Role, label) {
			const message = "The form has a new required field, %q, and the flow has no value for it."
			return Stopf(NewField, nil, message, strings.Trim(label, " :*"))
		}
	}
	return nil
}

func wasRecorded(recorded []bundles.Outline, role backends.Role, label string) bool {
	label = target.Fold(label)
	same := func(n backends.Node) bool { return n.Role == role && target.Fold(n.Label) == label }
	return slices.ContainsFunc(recorded, func(o bundles.Outline) bool { return slices.ContainsFunc(o.Nodes, same) })
}

// Shows reports whether a screen is the one that a target is on. It asks less than finding the target
// does: a picture's container is enough, and so is a row's column.
func Shows(screen *target.Screen, t *bundles.Target, values bundles.Values) bool {
	if t.Picture != "" {
		t = cmp.Or(t.Within, &bundles.Target{Role: t.Role, Label: t.Label})
	}
	return present(screen, t, values) || t.Column != "" && hasColumn(screen, t.Column)
}

func hasColumn(screen *target.Screen, column string) bool {
	look := bundles.Target{Role: backends.RoleHeader, Name: column}
	if column == "" || strings.HasPrefix(column, "#") {
		look = bundles.Target{Role: backends.RoleTable}
	}
	return present(screen, &look, bundles.Values{})
}

// notFound explains a target that fits no element, or several.
func notFound(screen *target.Screen, m target.Mismatch, values bundles.Values) *Stop {
	t := m.Target
	byValue := len(t.Params()) > 0
	if m.Count > 0 {
		cause := Ambiguous
		if byValue {
			cause = NoRecord
		}
		return Stopf(cause, t, "%d elements fit the %s, and a step acts on exactly one.", m.Count, describe(t, values))
	}
	note := DialogNote(screen, t, values)
	// A value that fits no row is the record's fault only when the list itself is there. In a picture a
	// dialog may hide the row.
	hidden := screen.Inferred && note != ""
	cause := Missing
	if byValue && (t.Role != backends.RoleRow || hasColumn(screen, t.Column) && !hidden) {
		cause = NoRecord
	}
	return Stopf(cause, t, "There is no %s.%s", describe(t, values), note)
}

// textOf is an element's text, or a row's cells.
func textOf(screen *target.Screen, i int) string {
	if screen.Nodes[i].Role != backends.RoleRow {
		return screen.Text(i)
	}
	var cells []string
	for c := range screen.Children(i) {
		cells = append(cells, screen.Nodes[c].Name)
	}
	return strings.Join(cells, " | ")
}

// describe names a target with this run's values in place of its parameters.
func describe(t *bundles.Target, values bundles.Values) string {
	var pairs []string
	for _, name := range t.Params() {
		v := bundles.Value{Param: name}
		pairs = append(pairs, v.String(), strconv.Quote(values.Text(v)))
	}
	return strings.NewReplacer(pairs...).Replace(t.String())
}
