package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/target"
)

// Identified returns nil when all of a band is on screen, and otherwise a *Stop.
func Identified(screen *target.Screen, band bundles.Band, values bundles.Values) error {
	for i := range band {
		t := &band[i]
		if len(target.Matches(screen, t, values)) > 0 {
			continue
		}
		if stop := otherRecord(screen, t, values); stop != nil {
			return stop
		}
		return stopf(WrongRecord, t, "Nothing confirms the record or form on screen: there is no %s.", spell(t, values))
	}
	return nil
}

// Expected returns nil when the screen shows what should follow a step, and otherwise a *Stop.
func Expected(screen *target.Screen, s *bundles.Step, values bundles.Values) error {
	var stop *Stop
	if t := s.Expect; t != nil && len(target.Matches(screen, t, values)) == 0 {
		if stop := otherRecord(
			screen,
			t,
			values,
		); stop != nil && t.Role != backends.RoleRow &&
			screen.TopDialog() == home(screen, t, values) {
			return stop
		}
		stop = stopf(Unexpected, t, "The %s should follow, and did not.", spell(t, values))
	} else if t := s.ExpectGone; t != nil && len(target.Matches(screen, t, values)) > 0 {
		stop = stopf(Unexpected, t, "The %s should have gone, and is still there.", spell(t, values))
	} else {
		return nil
	}
	stop.Message += dialogNote(screen, stop.Target, values)
	return stop
}

// OtherRecord returns a *Stop when the screen shows another record in the place that a band reads.
// A band that is merely not on screen passes.
func OtherRecord(screen *target.Screen, band bundles.Band, values bundles.Values) error {
	for i := range band {
		if t := &band[i]; len(target.Matches(screen, t, values)) == 0 {
			if stop := otherRecord(screen, t, values); stop != nil {
				return stop
			}
		}
	}
	return nil
}

// otherRecord returns a stop when the element that should show a parameter is there and shows something else.
func otherRecord(screen *target.Screen, t *bundles.Target, values bundles.Values) *Stop {
	bare := *t
	bare.Showing = nil
	bare.Mentioning = nil
	bare.Also = nil
	if len(bare.Params()) == len(t.Params()) || t.Role == backends.RoleLabel && t.Label == "" {
		return nil
	}
	var shown []string
	for _, i := range target.Matches(screen, &bare, values) {
		if text := summary(screen, i); text != "" && len(shown) < 3 {
			shown = append(shown, strconv.Quote(text))
		}
	}
	if len(shown) == 0 {
		return nil
	}
	return stopf(
		WrongRecord,
		t,
		"The wrong record is on screen: expected the %s, and found %s.",
		spell(t, values),
		words.List(shown),
	)
}

// summary is an element's text, or a row's cells.
func summary(screen *target.Screen, i int) string {
	if screen.Nodes[i].Role != backends.RoleRow {
		return screen.Text(i)
	}
	var cells []string
	for c := range screen.Children(i) {
		cells = append(cells, screen.Nodes[c].Name)
	}
	return strings.Join(cells, " | ")
}

// spell describes a target with this run's values in place of its parameters.
func spell(t *bundles.Target, values bundles.Values) string {
	var pairs []string
	for _, name := range t.Params() {
		v := bundles.Value{Param: name}
		pairs = append(pairs, v.String(), strconv.Quote(values.Text(v)))
	}
	return strings.NewReplacer(pairs...).Replace(t.String())
}

// notFound explains a target that fits no element, or several.
func notFound(screen *target.Screen, m target.Mismatch, values bundles.Values) *Stop {
	t, cause := m.Target, Missing
	if m.Count > 0 {
		cause = Ambiguous
	}
	// A value that fits no row is the record's fault only when the list itself is there. On pixels a dialog may hide the row.
	hidden := screen.Inferred && dialogNote(screen, t, values) != ""
	if len(t.Params()) > 0 && (t.Role != backends.RoleRow || m.Count > 0 || hasColumn(screen, t.Column) && !hidden) {
		cause = NoRecord
	}
	if m.Count > 0 {
		return stopf(cause, t, "%d elements fit the %s, and a step acts on exactly one.", m.Count, spell(t, values))
	}
	return stopf(cause, t, "There is no %s.%s", spell(t, values), dialogNote(screen, t, values))
}

func hasColumn(screen *target.Screen, column string) bool {
	look := bundles.Target{Role: backends.RoleHeader, Name: column}
	if column == "" || strings.HasPrefix(column, "#") {
		look = bundles.Target{Role: backends.RoleTable}
	}
	return len(target.Matches(screen, &look, bundles.Values{})) > 0
}

// home returns the dialog on screen that a target belongs in, or -1.
func home(screen *target.Screen, t *bundles.Target, values bundles.Values) int {
	for ; t != nil; t = t.Within {
		if t.Role != backends.RoleDialog {
			continue
		}
		if found := target.Matches(screen, t, values); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	return -1
}

// dialogNote tells of a dialog on top, other than the target's own.
func dialogNote(screen *target.Screen, t *bundles.Target, values bundles.Values) string {
	top := screen.TopDialog()
	if top < 0 || top == home(screen, t, values) {
		return ""
	}
	return fmt.Sprintf(" The %s is open.", dialogName(screen, top))
}

// dialogName gives a dialog's title, with the start of what it says.
func dialogName(screen *target.Screen, dialog int) string {
	const longest = 160
	name := fmt.Sprintf("dialog %q", screen.Nodes[dialog].Name)
	says := Says(screen, dialog)
	if slices.ContainsFunc(
		screen.Nodes[dialog:screen.End(dialog)],
		func(n backends.Node) bool { return n.Is(backends.Editable) },
	) {
		return name
	}
	if len(says) == 0 {
		return name
	}
	return fmt.Sprintf("%s (%.*q)", name, longest, strings.Join(says, " "))
}
