package record

import (
	"image"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

// valueLag is how long after a keystroke a busy application may take to show it.
const valueLag = 2 * time.Second

// endOfTime is later than anything that happened.
var endOfTime = time.Unix(1<<40, 0)

// Span is when a reading began and ended. The reading shows some moment in between.
type Span struct{ Start, End time.Time }

// Event is something the person did, with the screen as it was before.
type Event struct {
	backends.Event
	Before *ScreenReading
	// Interval counts the readings of the database before this event's own; see [Timing].
	Interval int
}

// ScreenReading is a reading of the whole screen.
type ScreenReading struct {
	Span
	Screen *target.Screen
	// Unlisted is a field that had the focus and is not on the screen's tree.
	Unlisted *NodeReading

	// frame gives the screen's picture. It is dropped after a while, unless the reading is kept for an
	// event, and the picture is then encoded.
	frame   func() (image.Image, error)
	kept    bool
	encoded []byte
}

// sameShape reports whether two readings hold the same elements.
func (s *ScreenReading) sameShape(other *ScreenReading) bool {
	return s.Screen.SameElements(other.Screen)
}

func (s *ScreenReading) hasPopup() bool {
	return slices.ContainsFunc(s.Screen.Windows, func(w backends.Window) bool { return w.Kind == backends.PopupWindow })
}

func (s *ScreenReading) hasPopupAt(p backends.Point) bool {
	return slices.ContainsFunc(s.Screen.Windows, func(w backends.Window) bool {
		return w.Kind == backends.PopupWindow && w.Bounds.Contains(p)
	})
}

// node finds an element, or gives nil.
func (s *ScreenReading) node(ref backends.Ref) *backends.Node {
	if i := s.Screen.Find(ref); i >= 0 {
		return &s.Screen.Nodes[i]
	}
	return nil
}

// onForm reports whether the screen lists a field, and not as part of a grid.
func (s *ScreenReading) onForm(field backends.Node) bool {
	i := s.Screen.Find(field.Ref)
	return i >= 0 && s.Screen.Enclosing(i, backends.RoleTable) < 0
}

// editorInset is how far inside an editor's left edge its cell is sought. An editor may be wider than its cell.
const editorInset = 8

// cellUnder finds the cell that a grid's editor lies over, or gives -1.
func (s *ScreenReading) cellUnder(editor backends.Node) int {
	point := backends.Point{X: editor.Bounds.X + min(editor.Bounds.W/2, editorInset), Y: editor.Bounds.Center().Y}
	for i := range s.Screen.Nodes {
		n := &s.Screen.Nodes[i]
		if n.Role == backends.RoleCell && n.Window == editor.Window && n.Bounds.Contains(point) {
			return i
		}
	}
	return -1
}

// NodeReading is a reading of one element.
type NodeReading struct {
	Span
	Node backends.Node
}

// Timeline is all that the recorder saw. Each list is in order of time.
type Timeline struct {
	Events []Event
	// Screens holds at least one reading.
	Screens []*ScreenReading
	// Focus holds readings of the focused element, which can keep up with a typist where Screens cannot.
	Focus []NodeReading
	// DatabaseReads holds when each reading of the database ended.
	DatabaseReads []time.Time
}

// timeOf is when an event happened; past the last one it is the end of time.
func (t *Timeline) timeOf(event int) time.Time {
	if event >= len(t.Events) {
		return endOfTime
	}
	return t.Events[event].Time
}

// nextTyped is when the keys from an event on had first typed a text, or any text if that is empty. It is
// the end of time if they never did.
func (t *Timeline) nextTyped(first int, text string) time.Time {
	var typed strings.Builder
	for _, e := range t.Events[first:] {
		typed.WriteString(e.Text)
		if e.Text != "" && strings.HasSuffix(typed.String(), text) {
			return e.Time
		}
	}
	return endOfTime
}

// held reports whether there is such an event, and it was held.
func (t *Timeline) held(event int) bool { return event < len(t.Events) && t.Events[event].Held }

// unseenUntil is the last moment at which the application certainly had not seen an event.
func (t *Timeline) unseenUntil(event int) time.Time {
	if t.held(event) && t.Events[event].Before.End.After(t.timeOf(event)) {
		return t.Events[event].Before.End
	}
	return t.timeOf(event)
}

// endedBy returns the last reading of the screen that had ended by a moment, or the first of all.
func (t *Timeline) endedBy(moment time.Time) *ScreenReading {
	later := sort.Search(len(t.Screens), func(i int) bool { return t.Screens[i].End.After(moment) })
	return t.Screens[max(later-1, 0)]
}

// startedAfter returns the readings of the screen that began after a moment.
func (t *Timeline) startedAfter(moment time.Time) []*ScreenReading {
	return t.Screens[sort.Search(len(t.Screens), func(i int) bool { return t.Screens[i].Start.After(moment) }):]
}

// after returns the screen that events before next led to: the one that next met, unless that is too old.
func (t *Timeline) after(next int) *ScreenReading {
	met := t.endedBy(t.unseenUntil(next))
	last := t.timeOf(next - 1)
	later := t.startedAfter(last)
	if met.Start.After(last) || len(later) == 0 || t.held(next) {
		return met
	}
	// Had a reading that was under way missed the event's effect, another would have followed at once.
	if met.End.After(last) && later[0].Start.After(t.timeOf(next)) {
		return met
	}
	return later[0]
}

// timing is that of the action whose events are from first up to next.
func (t *Timeline) timing(first, next int) Timing {
	e := &t.Events[first]
	timing := Timing{
		Interval:         e.Interval,
		EarliestInterval: e.Interval,
		Held:             e.Held,
		Overtaken:        t.after(next).End.After(t.unseenUntil(next)),
		Took:             t.took(next),
	}
	if !e.Held {
		ended := sort.Search(len(t.DatabaseReads), func(i int) bool { return t.DatabaseReads[i].After(e.Time) })
		timing.EarliestInterval = min(e.Interval, ended-1)
	}
	return timing
}

// took is how long after the event before next the screen last changed shape. Once a menu is open, what
// follows is the pointer's doing.
func (t *Timeline) took(next int) time.Duration {
	from := t.timeOf(next - 1)
	previous := t.endedBy(from)
	var took time.Duration
	for _, s := range t.startedAfter(from) {
		if s.Start.After(t.timeOf(next)) {
			break
		}
		if !s.sameShape(previous) {
			took = s.Start.Sub(from)
		}
		if took > 0 && s.hasPopup() {
			break
		}
		previous = s
	}
	return took
}

// fieldReadings lists each reading of an element that has the focus or holds text.
func (t *Timeline) fieldReadings() fieldReadings {
	all := slices.Clone(t.Focus)
	for _, s := range t.Screens {
		if s.Unlisted != nil {
			all = append(all, *s.Unlisted)
		}
		for _, n := range s.Screen.Nodes {
			if n.Is(backends.Focused) || n.Role == backends.RoleTextbox {
				all = append(all, NodeReading{s.Span, n})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b NodeReading) int { return a.Start.Compare(b.Start) })
	return all
}
