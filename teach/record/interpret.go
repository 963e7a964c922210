package record

import (
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/passwords"
)

// A pass takes the gestures so far and gives better ones. It may leave out only those that changed nothing.
type pass func(*Timeline, []gesture) []gesture

// passes run in this order. A control that takes several gestures to work gets a pass here that folds them
// into one action.
var passes = []pass{
	doubtSecondPassword,
	findAnsweredDialogs,
	foldBrowserKeys,
	foldCopies,
	foldChoices,
	foldCompletions,
	markUnseenPopups,
	foldRowKeys,
	foldStates,
	foldUploads,
	foldFileDialogs,
	findFormats,
	markPasted,
}

// Interpret reduces a timeline's events to actions. It returns the passwords that were typed apart from the
// recording, and deletes them from params, the values that the person named. It fails only when nothing was done.
func Interpret(t *Timeline, params map[string]string) (r *Recording, secrets []string, err error) {
	gestures := dropRetyped(understand(t, params))
	if len(gestures) == 0 {
		return nil, nil, errors.New("nothing was done in the application, so there is nothing to compile")
	}
	secrets = nameSecrets(gestures, params)
	return assemble(t, gestures, params), secrets, nil
}

// understand gives gestures that between them hold every event, but those that changed nothing.
func understand(t *Timeline, params map[string]string) []gesture {
	t.params = maps.Clone(params)
	t.selfChanging = nil
	shown := readGestures(t)
	gestures := slices.Clone(shown)
	for _, refine := range passes {
		gestures = refine(t, gestures)
	}
	return restoreLost(t, shown, gestures)
}

// readGestures cuts the events into clicks, drags, scrolls, runs of typing and presses of keys.
func readGestures(t *Timeline) []gesture {
	keys := newKeyboard(t)
	var gestures []gesture
	for i := 0; i < len(t.Events); {
		e := &t.Events[i]
		g := gesture{Action: Action{Node: -1, At: e.At}, first: i, next: i + 1, reading: e.Before}
		switch e.Kind {
		case backends.ButtonDown:
			g = readClick(t, g)
		case backends.Wheel:
			g = readScroll(t, g)
		case backends.KeyDown:
			g = keys.read(g, gestures)
		case backends.WindowClosed, backends.AddressOpened, backends.FileChosen, backends.WentBack,
			backends.TabSwitched, backends.Downloaded:
			g = readWindowEvent(t, g)
		}
		if g.Kind != "" {
			gestures = append(gestures, g)
		}
		i = g.next
	}
	return gestures
}

// doubtSecondPassword applies when the text before a Tab and the text after it were both put down to one password
// field. One of them went elsewhere, so both go wherever the focus is.
func doubtSecondPassword(_ *Timeline, gestures []gesture) []gesture {
	for i := 2; i < len(gestures); i++ {
		first, second := &gestures[i-2], &gestures[i]
		sameField := first.Node >= 0 && first.node().Ref == second.node().Ref
		if !first.Secret || !second.Secret || !sameField || !gestures[i-1].Presses(backends.Tab) {
			continue
		}
		for _, g := range []*gesture{first, second} {
			g.Node = -1
			g.doubt(hiddenText)
		}
	}
	return gestures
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
		g.Param = names[max(slices.IndexFunc(names, passwords.Named), 0)]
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
		g.Changes = !g.Fills() && changesScreen(t, &g)
		g.Before = position(g.reading)
		g.After = position(t.after(g.next))
		g.Timing = t.timing(g.first, g.next)
		r.Actions = append(r.Actions, g.Action)
	}
	return r
}
