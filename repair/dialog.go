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

// strangeDialog returns the top dialog unless the flow knows it, or -1.
func strangeDialog(flow *bundles.Flow, screen *target.Screen, values bundles.Values) int {
	top := screen.TopDialog()
	for _, s := range slices.Concat(flow.Setup, flow.Steps) {
		for t := s.Target(); t != nil && s.If == nil; t = t.Within {
			if t.Role == backends.RoleDialog && slices.Contains(target.Matches(screen, t, values), top) &&
				(t.Name != "" || t.Mentioning != nil || len(target.Matches(screen, s.Target(), values)) > 0) {
				return -1
			}
		}
	}
	return top
}

// DialogText is all that a dialog says: its title, its text and its buttons.
func DialogText(s *target.Screen, dialog int) []string {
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

func named(s *target.Screen, among []int, test func(label string) bool) []int {
	return slices.DeleteFunc(slices.Clone(among), func(i int) bool { return !test(s.Caption(i)) })
}

func in(meaning lexicon.Meaning) func(string) bool {
	return func(label string) bool { return meaning.Has(phrase(label)) }
}

func quoted(s *target.Screen, nodes []int) string {
	var labels []string
	for _, i := range nodes {
		labels = append(labels, strconv.Quote(s.Caption(i)))
	}
	return words.List(labels)
}

func asksForInput(s *target.Screen, dialog int) error {
	for _, i := range s.ShowingControls() {
		if n := &s.Nodes[i]; s.Root(i) == dialog &&
			(n.Is(backends.Editable) && !n.Is(backends.Multiline) || n.Role == backends.RoleCombobox || n.Role == backends.RoleRadio) {
			return fmt.Errorf("the dialog asks for %q, and a value is never invented", s.Caption(i))
		}
	}
	return nil
}

// wayOut picks the button that gets past a notice, and says whether clicking it is harmless enough to
// try. Asked is set when the dialog stands between the flow's last click and what that should bring,
// so that Cancel would undo the click.
func wayOut(s *target.Screen, dialog int, asked bool) (button int, harmless bool, err error) {
	if err := asksForInput(s, dialog); err != nil {
		return -1, false, err
	}
	all := buttons(s, dialog)
	plain := named(s, all, func(label string) bool { return dismissalRank(label) >= 0 })
	slices.SortStableFunc(
		plain,
		func(a, b int) int { return dismissalRank(s.Caption(a)) - dismissalRank(s.Caption(b)) },
	)
	onward := named(s, all, in(lexicon.Acknowledge))
	switch {
	case len(all) == 0:
		return -1, false, errors.New("the dialog has no button")
	case len(all) == 1:
		return all[0], true, nil
	case len(plain) > 0 && (!asked || len(onward) != 1 || !in(lexicon.BackOut)(s.Caption(plain[0]))):
		return plain[0], true, nil
	case len(onward) == 1:
		return onward[0], false, nil
	case len(named(s, all, Harmful)) == len(all):
		return -1, false, fmt.Errorf("the dialog's only buttons, %s, delete or send something", quoted(s, all))
	}
	return -1, false, fmt.Errorf("none of the dialog's buttons, %s, merely dismisses it", quoted(s, all))
}

// confirmation picks the button that goes on with a save. A dialog with no way to decline reports a
// result or an error, and confirms nothing.
func confirmation(s *target.Screen, dialog int) (int, error) {
	if err := asksForInput(s, dialog); err != nil {
		return -1, err
	}
	all := buttons(s, dialog)
	declines := func(label string) bool {
		return in(lexicon.Disagree)(label) || dismissalRank(label) >= 0 || has(label, lexicon.Decline)
	}
	yes := named(s, all, func(label string) bool {
		first, _, _ := strings.Cut(phrase(label), " ")
		return !declines(label) && !Harmful(label) &&
			!lexicon.Qualifier.HasAny(slices.DeleteFunc(target.Words(label), lexicon.Manner.Has)) &&
			(lexicon.Agree.Has(first) || in(lexicon.Acknowledge)(label) || target.ReadsAsSave(label))
	})
	switch {
	case len(all) < 2:
		return -1, errors.New(
			"the dialog after the save reports something and asks nothing; if it refuses the record, `reprise record BUNDLE --part rejection` teaches that",
		)
	case len(yes) != 1:
		return -1, fmt.Errorf("it is not plain which of %s goes on with the save", quoted(s, all))
	}
	return yes[0], nil
}
