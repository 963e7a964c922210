package record

import (
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/lexicon"
)

// A pass takes the gestures so far and gives better ones, or refuses a recording that it cannot be sure of.
type pass func(*Timeline, []gesture) ([]gesture, error)

// passes run in this order. A control that takes several gestures to work gets a pass here that folds them
// into one action.
var passes = []pass{
	checkPasswordFields,
	foldChoices,
	checkPopupsSeen,
	foldRowKeys,
	foldStates,
	dropRetyped,
}

// Interpret reduces a timeline's events to actions. It returns the passwords that were typed apart from the
// recording, and deletes them from params, the values that the person named.
func Interpret(t *Timeline, params map[string]string) (r *Recording, secrets []string, err error) {
	gestures, err := readGestures(t)
	if err != nil {
		return nil, nil, err
	}
	for _, refine := range passes {
		if gestures, err = refine(t, gestures); err != nil {
			return nil, nil, err
		}
	}
	if len(gestures) == 0 {
		return nil, nil, errors.New("nothing was done in the application, so there is nothing to compile")
	}
	secrets = nameSecrets(gestures, params)
	return assemble(t, gestures, params), secrets, nil
}

// readGestures cuts the events into clicks, drags, scrolls, runs of typing and presses of keys.
func readGestures(t *Timeline) ([]gesture, error) {
	keys := newKeyboard(t)
	var gestures []gesture
	for i := 0; i < len(t.Events); {
		e := &t.Events[i]
		g := gesture{Action: Action{Node: -1, At: e.At}, first: i, next: i + 1, reading: e.Before}
		var err error
		switch e.Kind {
		case backends.ButtonDown:
			g, err = readClick(t, g)
		case backends.Wheel:
			g = readScroll(t, g)
		case backends.KeyDown:
			g, err = keys.read(g, gestures)
		}
		if err != nil {
			return nil, err
		}
		if g.Kind != "" {
			gestures = append(gestures, g)
		}
		i = g.next
	}
	return gestures, nil
}

// checkPasswordFields refuses a recording in which the text before a Tab and the text after it were both
// put down to one password field.
func checkPasswordFields(_ *Timeline, gestures []gesture) ([]gesture, error) {
	for i := 2; i < len(gestures); i++ {
		first, second := &gestures[i-2], &gestures[i]
		sameField := first.Node >= 0 && first.node().Ref == second.node().Ref
		if first.Secret && second.Secret && sameField && gestures[i-1].Presses(backends.Tab) {
			return nil, errFieldUnseen
		}
	}
	return gestures, nil
}

// nameSecrets gives each password the name that the person gave it, and takes that out of params. It
// returns the passwords.
func nameSecrets(gestures []gesture, params map[string]string) (secrets []string) {
	for i := range gestures {
		g := &gestures[i]
		if !g.Secret || g.secret == "" {
			continue
		}
		secrets = append(secrets, g.secret)
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(params)), func(n string) bool {
			return params[n] != g.secret
		})
		// A value that was also typed in the open, as a user name may be, keeps one of its names.
		shown := slices.ContainsFunc(gestures, func(other gesture) bool { return other.Text == g.secret })
		if len(names) == 0 || shown && len(names) == 1 {
			continue
		}
		g.Param = names[max(slices.IndexFunc(names, lexicon.SecretField.Within), 0)]
		delete(params, g.Param)
	}
	return secrets
}

// assemble makes the recording, with only the screens that its actions refer to.
func assemble(t *Timeline, gestures []gesture, params map[string]string) *Recording {
	r := &Recording{Version: recordingVersion, Params: params, Pictures: map[int][]byte{}}
	positions := map[*ScreenReading]int{}
	position := func(s *ScreenReading) int {
		if at, ok := positions[s]; ok {
			return at
		}
		at := len(r.Screens)
		positions[s] = at
		r.Screens = append(r.Screens, s.Screen)
		if s.encoded != nil {
			r.Pictures[at] = s.encoded
		}
		return at
	}
	for _, g := range gestures {
		g.Before = position(g.reading)
		g.After = position(t.after(g.next))
		g.Timing = t.timing(g.first, g.next)
		r.Actions = append(r.Actions, g.Action)
	}
	return r
}
