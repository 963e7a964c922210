package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// pause is how long a question must have stood, with no stray key, before a key answers it. It is longer
// than the wait before a held key repeats, which is at most 660 ms by default on common desktops.
const pause = 750 * time.Millisecond

// guard keeps a key that was meant for something else from deciding anything.
type guard struct {
	ready bool
	round int
}

type guardMsg int

// restart closes the guard until a pause has passed with no further restart.
func (g *guard) restart() tea.Cmd {
	g.ready = false
	g.round = g.round + 1
	round := guardMsg(g.round)
	return tea.Tick(pause, func(time.Time) tea.Msg { return round })
}

func (g *guard) elapse(round guardMsg) { g.ready = g.ready || int(round) == g.round }
