package repair

import (
	"errors"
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

// ErrNotAQuestion says that a new dialog after a save has no way to decline. It reports a result or an error, and
// confirms nothing.
var ErrNotAQuestion = errors.New("the dialog after the save reports something and asks nothing")

// unknownDialog returns the top dialog unless a step of the flow always acts in it, or -1.
func unknownDialog(flow *bundles.Flow, screen *target.Screen, values bundles.Values) int {
	top := screen.TopDialog()
	for _, step := range allSteps(flow) {
		if step.If == nil && actsIn(step, screen, top, values) {
			return -1
		}
	}
	return top
}

// actsIn reports whether a step's target lies in a dialog. Where the step gives neither the dialog's title nor its
// text, any dialog would match, so the target itself must be there.
func actsIn(step *bundles.Step, screen *target.Screen, dialog int, values bundles.Values) bool {
	for t := step.Target(); t != nil; t = t.Within {
		if t.Role != backends.RoleDialog || !slices.Contains(target.Matches(screen, t, values), dialog) {
			continue
		}
		if t.Name != "" || t.Mentioning != nil || len(target.Matches(screen, step.Target(), values)) > 0 {
			return true
		}
	}
	return false
}

// dialogText is all that a dialog says: its title, its text and its buttons.
func dialogText(s *target.Screen, dialog int) []string {
	lines := []string{s.Nodes[dialog].Name}
	for _, line := range Lines(s, dialog, -1, bundles.Values{}) {
		lines = append(lines, line.String())
	}
	var names []string
	for _, b := range buttons(s, dialog) {
		names = append(names, "[ "+s.Caption(b)+" ]")
	}
	return append(lines, strings.Join(names, " "))
}

func buttons(s *target.Screen, dialog int) []int {
	return slices.DeleteFunc(s.ShowingControls(), func(i int) bool {
		return s.Nodes[i].Role != backends.RoleButton || s.Nodes[i].Is(backends.Disabled) || s.Root(i) != dialog
	})
}

func labelled(s *target.Screen, among []int, test func(label string) bool) []int {
	return slices.DeleteFunc(slices.Clone(among), func(i int) bool { return !test(s.Caption(i)) })
}

func quoted(s *target.Screen, nodes []int) string {
	var labels []string
	for _, i := range nodes {
		labels = append(labels, strconv.Quote(s.Caption(i)))
	}
	return words.List(labels)
}

// checkAsksNothing refuses a dialog that asks for a value.
func checkAsksNothing(s *target.Screen, dialog int) error {
	for _, i := range s.ShowingControls() {
		n := &s.Nodes[i]
		field := n.Is(backends.Editable) && !n.Is(backends.Multiline)
		choice := n.Role == backends.RoleCombobox || n.Role == backends.RoleRadio
		if (field || choice) && s.Root(i) == dialog {
			return fmt.Errorf("the dialog asks for %q, and a value is never invented", s.Caption(i))
		}
	}
	return nil
}

// dismissButton picks the button that gets past a notice. Awaited is set when the dialog stands between the flow's
// last click and what that should bring, so that Cancel would undo the click.
func dismissButton(s *target.Screen, dialog int, awaited bool) (int, error) {
	if err := checkAsksNothing(s, dialog); err != nil {
		return -1, err
	}
	all := buttons(s, dialog)
	switch len(all) {
	case 0:
		return -1, errors.New("the dialog has no button")
	case 1:
		return all[0], nil
	}
	onward := labelled(s, all, func(label string) bool { return means(label, lexicon.Acknowledge) })
	if plain := labelled(s, all, dismisses); len(plain) > 0 {
		best := slices.MinFunc(plain, func(a, b int) int {
			return dismissalRank(s.Caption(a)) - dismissalRank(s.Caption(b))
		})
		undoesClick := awaited && len(onward) == 1 && means(s.Caption(best), lexicon.BackOut)
		if !undoesClick {
			return best, nil
		}
	}
	switch {
	case len(onward) == 1:
		return onward[0], nil
	case len(labelled(s, all, harmful)) == len(all):
		return -1, fmt.Errorf("the dialog's only buttons, %s, delete or send something", quoted(s, all))
	}
	return -1, fmt.Errorf("none of the dialog's buttons, %s, merely dismisses it", quoted(s, all))
}

// confirmButton picks the button that goes on with a save.
func confirmButton(s *target.Screen, dialog int) (int, error) {
	if err := checkAsksNothing(s, dialog); err != nil {
		return -1, err
	}
	all := buttons(s, dialog)
	if len(all) < 2 {
		return -1, ErrNotAQuestion
	}
	yes := labelled(s, all, confirms)
	if len(yes) != 1 {
		return -1, fmt.Errorf("it is not plain which of %s goes on with the save", quoted(s, all))
	}
	return yes[0], nil
}
