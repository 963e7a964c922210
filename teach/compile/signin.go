package compile

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
)

// isSecret reports whether an action types a password, and not just a text that never showed.
func isSecret(a *action) bool { return a.Secret && a.AsShown == "" }

// splitSignIn takes for the sign-in the actions up to the one that submits a password, and those that then
// close notices. There is none when a record was worked on before, since the password then signs that record.
func splitSignIn(actions []*action) task {
	none := task{actions: actions}
	password := slices.IndexFunc(actions, isSecret)
	if password < 0 {
		return none
	}
	worksOnRecord := func(a *action) bool {
		return !a.inDialog() && (a.on(backends.RoleCell) || a.Fills() && onOtherForm(a, actions[password]))
	}
	submit := slices.IndexFunc(actions[password:], (*action).submits)
	if submit < 0 || slices.ContainsFunc(actions[:password], worksOnRecord) {
		return none
	}
	end := password + submit + 1
	for end < len(actions) && actions[end].onDialogButton() {
		end++
	}
	if end == len(actions) {
		return none
	}
	return task{actions: actions, setup: end}
}

// onOtherForm reports whether a field is still open when a password is typed, on another form than the password's.
func onOtherForm(field, password *action) bool {
	screen := password.before
	i := screen.Find(field.node().Ref)
	return i >= 0 && password.Node >= 0 && screen.Root(i) != screen.Root(password.Node)
}

// oneTimeLabel labels a field whose text is good for one sign-in.
var oneTimeLabel = lexicon.Pattern(`\b{one-time-code}|\b{one-time-word}\b|^\W*{one-time-label}\W*$`)

func typesOneTimeCode(a *action) bool {
	return a.Kind == bundles.Type && a.Node >= 0 && oneTimeLabel().MatchString(a.before.Label(a.Node))
}

// handOverCode hands a one-time code over to a person, and drops the actions that submitted it. The
// code may be the last part of the sign-in, or follow it.
func handOverCode(t task) task {
	actions := t.actions
	password := slices.IndexFunc(actions, isSecret)
	code := slices.IndexFunc(actions, typesOneTimeCode)
	if t.setup == 0 || password < 0 || code <= password {
		return t
	}
	field := actions[code].node().Ref
	start := code
	for start > password+1 && actions[start-1].node().Ref == field {
		start--
	}
	meetsField := func(i int) bool { return i < len(actions) && actions[i].before.Find(field) >= 0 }
	end := code + 1
	for meetsField(end) && !actions[end].Fills() {
		end++
		if actions[end-1].Presses(backends.Enter) {
			break
		}
	}
	// A field that is part of the task comes after other actions, or is still there at a later field.
	if start > t.setup || actions[end-1].after.Find(field) >= 0 && meetsField(end) {
		return t
	}
	handed := *actions[code]
	handed.Kind = bundles.HandOver
	handed.Text = ""
	handed.Secret = false
	return task{
		actions: slices.Concat(actions[:start], []*action{&handed}, actions[end:]),
		setup:   start + 1 + max(t.setup-end, 0),
	}
}
