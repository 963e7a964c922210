package teach

import (
	"image"
	"slices"
	"sort"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

// timeline is all that the recorder saw. It holds every keystroke, so it never leaves memory.
type timeline struct {
	events []event
	// looks and glimpses are in order of time. There is at least one look.
	looks    []*look
	glimpses []glimpse
	// marks holds when each database mark was finished.
	marks []time.Time
}

// event is something the person did, with the screen as it was before.
type event struct {
	backends.Event
	before *look
	// mark counts the database marks made before this event's own.
	mark int
}

// span is when a reading began and ended. It shows the screen at some moment in between.
type span struct{ start, end time.Time }

// look is a reading of the whole screen.
type look struct {
	span
	screen *target.Screen
	// unlisted is a field that had the focus and is not on the screen's tree.
	unlisted *glimpse
	// frame is dropped after a while, unless the look is kept for an event and so becomes picture.
	frame   func() (image.Image, error)
	picture []byte
	kept    bool
}

// glimpse is a reading of one element.
type glimpse struct {
	span
	node backends.Node
}

var endOfTime = time.Unix(1<<40, 0)

// timeOf is when an event happened; past the last one it is the end of time.
func (t *timeline) timeOf(event int) time.Time {
	if event >= len(t.events) {
		return endOfTime
	}
	return t.events[event].Time
}

// unseenUntil is the last moment at which the application certainly had not seen an event.
func (t *timeline) unseenUntil(event int) time.Time {
	if event < len(t.events) && t.events[event].Held && t.events[event].before.end.After(t.events[event].Time) {
		return t.events[event].before.end
	}
	return t.timeOf(event)
}

// reach is the first stretch of the database's changes that may hold an event's.
func (t *timeline) reach(event int) int {
	e := &t.events[event]
	if e.Held {
		return e.mark
	}
	return min(e.mark, sort.Search(len(t.marks), func(i int) bool { return t.marks[i].After(e.Time) })-1)
}

// endedBy returns the last look that had ended by a moment, or the first of all.
func (t *timeline) endedBy(moment time.Time) *look {
	return t.looks[max(sort.Search(len(t.looks), func(i int) bool { return t.looks[i].end.After(moment) })-1, 0)]
}

// startedAfter returns the looks that began after a moment.
func (t *timeline) startedAfter(moment time.Time) []*look {
	return t.looks[sort.Search(len(t.looks), func(i int) bool { return t.looks[i].start.After(moment) }):]
}

// after returns the screen that events before next led to: the one that next met, unless that is too old.
func (t *timeline) after(next int) *look {
	l := t.endedBy(t.unseenUntil(next))
	last := t.events[next-1].Time
	later := t.startedAfter(last)
	if l.start.After(last) || len(later) == 0 || next < len(t.events) && t.events[next].Held {
		return l
	}
	// Had a look that was under way missed the event's effect, another would have followed at once.
	if l.end.After(last) && later[0].start.After(t.timeOf(next)) {
		return l
	}
	return later[0]
}

// readings lists, in order of time, each reading of an element that has the focus or holds text.
func (t *timeline) readings() []glimpse {
	all := slices.Clone(t.glimpses)
	for _, l := range t.looks {
		if l.unlisted != nil {
			all = append(all, *l.unlisted)
		}
		for _, n := range l.screen.Nodes {
			if n.Is(backends.Focused) || n.Role == backends.RoleTextbox {
				all = append(all, glimpse{l.span, n})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b glimpse) int { return a.start.Compare(b.start) })
	return all
}

// sameShape reports whether two looks hold the same elements.
func sameShape(a, b *look) bool {
	return slices.EqualFunc(a.screen.Nodes, b.screen.Nodes, func(x, y backends.Node) bool { return x.Ref == y.Ref })
}

// took is how long after the event before next the screen last changed shape. Once a menu is open, what
// follows is the pointer's doing.
func (t *timeline) took(next int) time.Duration {
	from := t.events[next-1].Time
	previous := t.endedBy(from)
	took := time.Duration(0)
	for _, l := range t.startedAfter(from) {
		if l.start.After(t.timeOf(next)) {
			break
		}
		if !sameShape(previous, l) {
			took = l.start.Sub(from)
		}
		previous = l
		if took > 0 &&
			slices.ContainsFunc(
				l.screen.Windows,
				func(w backends.Window) bool { return w.Kind == backends.PopupWindow },
			) {
			break
		}
	}
	return took
}
