package compile

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

// maxChoices is the longest list that is taken for a fixed one and not for a list of records.
const maxChoices = 12

// choiceParam types a value that was chosen: a calendar's date, or one of a list.
func choiceParam(a *action) bundles.Param {
	if format := formatOf(a.Text, a.Date); format != "" {
		return dateParam(format)
	}
	p := bundles.Param{Type: bundles.Choice}
	if len(a.Choices) <= maxChoices && slices.Contains(a.Choices, a.Text) {
		p.Choices = a.Choices
	}
	return p
}

// typeUnreadDates has a date typed whose spelling does not tell its format, since no other could be read back
// from its calendar.
func typeUnreadDates(actions []*action) {
	for _, a := range actions {
		if a.Date == "" || a.Node < 0 || formatOf(a.Text, a.Date) != "" {
			continue
		}
		if field := choice.TextField(a.before, a.Node); field >= 0 {
			a.Kind = bundles.Type
			a.Node = field
			a.Via = ""
		}
	}
}

// captioned reports whether an action chose in a control that only the text beside it may name. Its own text is
// its value, or the name of one radio button.
func captioned(a *action) bool {
	return a.Kind == bundles.Choose && !a.on(backends.RoleTextbox, backends.RoleCombobox, backends.RoleCell)
}

// byCaption describes such a control by that text, or gives nil if it has a name that lasts or the text singles
// nothing out.
func byCaption(a *action, known target.Known) *bundles.Target {
	n := a.node()
	if !captioned(a) || n.Role != backends.RoleRadio && n.Name != "" && n.Name != choice.Shown(a.before, a.Node) {
		return nil
	}
	caption, whole := known.Stable(a.before, target.Beside(a.before, a.Node))
	t := &bundles.Target{Role: n.Role, Beside: caption}
	if caption == "" || !whole || !slices.Equal(target.Matches(a.before, t, known.Values), []int{a.Node}) {
		return nil
	}
	return t
}

// openerOf describes the button with which the person opened a control, or gives nil.
func openerOf(a *action, known target.Known) *bundles.Target {
	i := a.before.Find(a.Via)
	if a.Via == "" || i < 0 {
		return nil
	}
	t, err := target.Describe(a.before, i, known)
	if err != nil {
		return nil
	}
	return t
}
