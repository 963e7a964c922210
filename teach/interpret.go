package teach

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// gesture is an Action while it still refers to the timeline.
type gesture struct {
	Action
	// first and next bound its events.
	first, next int
	look        *look
	secret      string
}

func (g *gesture) screen() *target.Screen { return g.look.screen }

// node is the element acted on, or the zero Node.
func (g *gesture) node() *backends.Node {
	if g.Node < 0 {
		return &backends.Node{}
	}
	return &g.screen().Nodes[g.Node]
}

type interpreter struct {
	*timeline
	readings []glimpse
	gestures []gesture
}

// interpret reduces events to actions. It returns the secrets apart, and drops them from params.
func interpret(t *timeline, params map[string]string) (*Recording, []string, error) {
	x := &interpreter{timeline: t, readings: t.readings()}
	for i := 0; i < len(t.events); {
		g, err := x.gestureAt(i)
		if err != nil {
			return nil, nil, err
		}
		i = g.next
		if g.Kind != "" {
			x.gestures = append(x.gestures, g)
		}
	}
	if x.missedField() {
		return nil, nil, errUnseen
	}
	x.foldCellChoices()
	x.foldChoices()
	for i := 1; i < len(x.gestures); i++ {
		if x.inUnseenPopup(i) {
			return nil, nil, errors.New(
				"a menu closed before it could be read; record again, and pause a moment in each menu",
			)
		}
	}
	if err := x.foldRowKeys(); err != nil {
		return nil, nil, err
	}
	x.foldStates()
	x.dropRetyped()
	if len(x.gestures) == 0 {
		return nil, nil, errors.New("nothing was done in the application, so there is nothing to compile")
	}
	r := &Recording{Version: recordingVersion, Params: params, Pictures: map[int][]byte{}}
	var looks []*look
	position := func(l *look) int {
		if !slices.Contains(looks, l) {
			if l.picture != nil {
				r.Pictures[len(looks)] = l.picture
			}
			looks = append(looks, l)
			r.Screens = append(r.Screens, l.screen)
		}
		return slices.Index(looks, l)
	}
	var secrets []string
	for _, g := range x.gestures {
		g.Before, g.After = position(g.look), position(t.after(g.next))
		g.Mark, g.Held, g.Took = t.events[g.first].mark, t.events[g.first].Held, t.took(g.next)
		g.Reach, g.Overtaken = t.reach(g.first), t.after(g.next).end.After(t.unseenUntil(g.next))
		if g.Secret && g.secret != "" {
			secrets = append(secrets, g.secret)
			g.Param = x.claimSecret(params, g.secret)
		}
		r.Actions = append(r.Actions, g.Action)
	}
	return r, secrets, nil
}

// missedField reports whether the text before a Tab and the text after it were both put down to one password field.
func (x *interpreter) missedField() bool {
	for i := 2; i < len(x.gestures); i++ {
		first, second := &x.gestures[i-2], &x.gestures[i]
		if first.Secret && second.Secret && x.gestures[i-1].presses(backends.Tab) && first.Node >= 0 &&
			first.node().Ref == second.node().Ref {
			return true
		}
	}
	return false
}

// claimSecret removes and returns the parameter that names a secret. A value that was also typed in
// the open, as a user name may be, keeps one of its names.
func (x *interpreter) claimSecret(params map[string]string, secret string) string {
	var names []string
	for name, value := range params {
		if value == secret {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	shown := slices.ContainsFunc(x.gestures, func(g gesture) bool { return g.Text == secret })
	if len(names) == 0 || shown && len(names) == 1 {
		return ""
	}
	name := names[max(slices.IndexFunc(names, lexicon.SecretField.Within), 0)]
	delete(params, name)
	return name
}

func (x *interpreter) gestureAt(i int) (gesture, error) {
	e := &x.events[i]
	g := gesture{Action: Action{Node: -1, At: e.At}, first: i, next: i + 1, look: e.before}
	switch e.Kind {
	case backends.ButtonDown:
		return x.pointer(g)
	case backends.Wheel:
		g.Kind, g.Node = bundles.Scroll, g.screen().At(e.At)
		for g.next = i; g.next < len(x.events) && x.events[g.next].Kind == backends.Wheel; g.next++ {
			g.DX = g.DX + x.events[g.next].DX
			g.DY = g.DY + x.events[g.next].DY
		}
	case backends.KeyDown:
		return x.keys(g)
	}
	return g, nil
}
