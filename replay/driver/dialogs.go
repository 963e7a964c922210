package driver

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

const (
	// maxDismissals keeps a dialog that comes back for ever from holding a run.
	maxDismissals = 5
	// maxQuoted is how many characters of a dialog's text a message quotes.
	maxQuoted = 160
)

// dialogs are those that the flow knows how to answer.
type dialogs struct {
	dismissals, rejections []bundles.Step
	// dismissed counts how often each dismissal has run.
	dismissed map[string]int
}

// takeDismissal returns the first dismissal whose dialog is on screen, or nil, and counts it as run.
func (d *dialogs) takeDismissal(screen *target.Screen, values bundles.Values) *bundles.Step {
	for i := range d.dismissals {
		s := &d.dismissals[i]
		if key := s.String(); d.dismissed[key] < maxDismissals && conditionHolds(screen, s, values) {
			d.dismissed[key]++
			return s
		}
	}
	return nil
}

// Rejection finds a dialog that a flow knows as the application's refusal of a record. It returns the
// step that closes it and the stop that it makes, or nils.
func Rejection(screen *target.Screen, rejections []bundles.Step, values bundles.Values) (*bundles.Step, *Stop) {
	for i := range rejections {
		s := &rejections[i]
		if found := target.Matches(screen, s.If, values); len(found) > 0 {
			text := strings.Join(Says(screen, found[len(found)-1]), " ")
			return s, refusal(s.If, text)
		}
	}
	return nil, nil
}

// Says lists the texts in a dialog, without its title and its buttons.
func Says(screen *target.Screen, dialog int) []string {
	var says []string
	for i := dialog + 1; i < screen.End(dialog); i++ {
		n := &screen.Nodes[i]
		readOnly := n.Role == backends.RoleTextbox && !n.Is(backends.Editable)
		prose := n.Role == backends.RoleLabel || n.Role == backends.RoleHeading || readOnly
		if !prose || target.IsControl(screen.Nodes[n.Parent].Role) {
			continue
		}
		if text := screen.Text(i); text != "" && text != screen.Nodes[dialog].Name {
			says = append(says, text)
		}
	}
	return says
}

// DialogNote is a sentence, after a space, that tells of a dialog on top other than the target's own. It
// is empty when there is none. The target may be nil.
func DialogNote(screen *target.Screen, t *bundles.Target, values bundles.Values) string {
	top := screen.TopDialog()
	if top < 0 || top == dialogOf(screen, t, values) {
		return ""
	}
	return fmt.Sprintf(" The %s is open.", dialogName(screen, top))
}

// dialogOf returns the dialog on screen that a target belongs in, or -1.
func dialogOf(screen *target.Screen, t *bundles.Target, values bundles.Values) int {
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

// dialogName gives a dialog's title and, unless it is a form, the start of what it says.
func dialogName(screen *target.Screen, dialog int) string {
	name := fmt.Sprintf("dialog %q", screen.Nodes[dialog].Name)
	says := Says(screen, dialog)
	isForm := anyInside(screen, dialog, func(n backends.Node) bool { return n.Is(backends.Editable) })
	if isForm || len(says) == 0 {
		return name
	}
	return fmt.Sprintf("%s (%.*q)", name, maxQuoted, strings.Join(says, " "))
}
