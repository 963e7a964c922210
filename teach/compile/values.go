package compile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

const (
	// passwordName is the usual name of a secret.
	passwordName = "password"
	// hiddenName is the label of a text which is kept secret only because it never showed.
	hiddenName = "hidden text"
)

// findValues gives the value of each action that fills a field, and declares the parameters among them.
func findValues(demo *demonstration, actions []*action, params *paramSet) map[*action]*bundles.Value {
	finder := valueFinder{demo, params}
	values := map[*action]*bundles.Value{}
	for _, a := range actions {
		if a.Fills() {
			values[a] = finder.valueOf(a)
		}
	}
	return values
}

// valueFinder names and types what went into fields.
type valueFinder struct {
	demo   *demonstration
	params *paramSet
}

func (f valueFinder) valueOf(a *action) *bundles.Value {
	label := fieldLabel(a)
	switch {
	case a.Secret:
		return f.secret(a, label)
	case a.Kind == bundles.Check:
		return f.checkbox(a, label)
	case a.Kind == bundles.Upload:
		return f.text(a, fileLabel(a), bundles.Param{Type: bundles.File})
	case a.Form != nil:
		return f.text(a, label, *a.Form)
	case a.Kind == bundles.Type:
		return f.text(a, label, inferType(f.demo, a.Text, a.node()))
	}
	return f.text(a, label, choiceParam(a))
}

// fieldLabel is a field's label, or a cell's header. Text that may be a password is named for that.
func fieldLabel(a *action) string {
	switch {
	case a.Secret && a.AsShown != "":
		return hiddenName
	case a.Secret && (a.Node < 0 || a.AtFocus):
		return passwordName
	case a.Node < 0 || a.inUnlistedField():
		return a.Label
	case captioned(a):
		return choice.Caption(a.before, a.Node)
	case a.on(backends.RoleCell):
		return a.before.Header(a.enclosing(backends.RoleTable), a.node().Index)
	}
	return a.before.Label(a.Node)
}

// fileLabel names a file by its control's label. A button's own words and a dialog's title only ask for one.
func fileLabel(a *action) string {
	if a.Node < 0 || a.on(backends.RoleDialog, backends.RoleWindow) {
		return string(bundles.File)
	}
	return cmp.Or(a.node().Label, a.before.LabelBeside(a.Node), a.node().Name)
}

func (f valueFinder) secret(a *action, label string) *bundles.Value {
	if slices.Contains(target.Words(label), passwordName) {
		label = passwordName // The rest may be the user's name.
	}
	name := cmp.Or(a.Param, f.params.freeName(label, passwordName))
	return f.params.declare(name, bundles.Param{Type: bundles.Secret}, "")
}

// checkbox makes a checkbox a parameter only when the person named one for it: one called like the
// box, or else the only yes-or-no value that was not typed.
func (f valueFinder) checkbox(a *action, label string) *bundles.Value {
	state := strconv.FormatBool(a.Checked)
	boolean := bundles.Param{Type: bundles.Boolean}
	var fitting []string
	for _, name := range f.params.names() {
		given := f.params.named[name]
		if value, _ := bundles.ParseBoolean(given); value != state {
			continue
		}
		if strings.Contains(slug(label), strings.ToLower(name)) {
			return f.params.declare(name, boolean, state)
		}
		typed := slices.ContainsFunc(f.demo.actions, func(other *action) bool { return other.Text == given })
		mayBeNumber := given == "0" || given == "1"
		if !f.params.isDeclared(name) && !typed && !mayBeNumber {
			fitting = append(fitting, name)
		}
	}
	if len(fitting) == 1 {
		return f.params.declare(fitting[0], boolean, state)
	}
	return &bundles.Value{Text: state}
}

// text is the value of a field that was typed into or chosen in. One that was emptied has no parameter.
func (f valueFinder) text(a *action, label string, p bundles.Param) *bundles.Value {
	if name, as := f.namedByPerson(a, label, p); name != "" {
		return f.params.declare(name, as, a.Text)
	}
	if a.Text == "" {
		return &bundles.Value{}
	}
	if a.Kind == bundles.Upload {
		return f.params.declare(f.params.firstFree([]string{nameOf(label)}, string(p.Type)), p, a.Text)
	}
	return f.params.declare(nameField(a, label, p.Type, f.params), p, a.Text)
}

// namedByPerson finds the parameter that the person gave this value to, with its type. Among several, the one
// called like the field wins, and then one not yet used.
func (f valueFinder) namedByPerson(a *action, label string, p bundles.Param) (best string, typed bundles.Param) {
	const calledAlike, unused, used = 0, 1, 2
	least := used + 1
	for _, name := range f.params.names() {
		as, same := asGiven(a, f.params.named[name], p)
		if !same {
			continue
		}
		rank := unused
		if strings.EqualFold(name, slug(label)) {
			rank = calledAlike
		} else if f.params.isDeclared(name) {
			rank = used
		}
		if rank < least {
			best = name
			typed = as
			least = rank
		}
	}
	return best, typed
}

// asGiven reports whether an action's text is a value that the person gave, and under which type. A date
// given as YYYY-MM-DD tells how the application writes dates.
func asGiven(a *action, given string, p bundles.Param) (bundles.Param, bool) {
	as := p
	if format := formatOf(a.Text, given); format != "" && a.Kind == bundles.Type {
		as = dateParam(format)
	}
	standard, err := as.Parse(given)
	if err != nil {
		return as, false
	}
	return as, as.Same(standard, a.Text) || p.Type == bundles.Choice && strings.EqualFold(given, a.Text)
}
