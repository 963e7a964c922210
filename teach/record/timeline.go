package record

import (
	"fmt"
	"image"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier/source"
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
	// Unread is set when the screen could not be read for a held click, so that Before may be out of date.
	Unread bool
}

// ScreenReading is a reading of the whole screen.
type ScreenReading struct {
	Span
	Screen *target.Screen
	// Unlisted is a field that had the focus and is not on the screen's tree.
	Unlisted *NodeReading
	// Outdated is when the screen was first known to have changed since, or zero. The next reading begins later than
	// that if an attempt at it failed.
	Outdated time.Time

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

// root finds a window's own element, or gives -1.
func (s *ScreenReading) root(window backends.WindowID) int {
	return slices.IndexFunc(s.Screen.Nodes, func(n backends.Node) bool { return n.Window == window })
}

// withDialog is the reading with an empty dialog on top, and no picture.
func (s *ScreenReading) withDialog(w backends.Window) *ScreenReading {
	snapshot := *s.Screen.Snapshot
	snapshot.Windows = append(slices.Clip(snapshot.Windows), w)
	snapshot.Nodes = append(slices.Clip(snapshot.Nodes), backends.Node{
		Ref:    backends.Ref(fmt.Sprint("unread.", w.ID)),
		Parent: -1,
		Window: w.ID,
		Role:   backends.RoleDialog,
		Name:   w.Title,
		Bounds: w.Bounds,
	})
	return &ScreenReading{Span: s.Span, Screen: &target.Screen{Snapshot: &snapshot}}
}

// onForm reports whether the screen lists a field, and not as part of a grid.
func (s *ScreenReading) onForm(field backends.Node) bool {
	i := s.Screen.Find(field.Ref)
	return i >= 0 && s.Screen.Enclosing(i, backends.RoleTable) < 0 && s.cellUnder(field) < 0
}

// cellUnder finds the cell that a grid's editor stands for, or gives -1.
func (s *ScreenReading) cellUnder(editor backends.Node) int {
	return target.CellUnder(s.Screen, editor)
}

// layoutTable gives the table around a cell if its cells hold nothing at all, so that it only lays out fields that
// it does not list. Otherwise it gives -1.
func (s *ScreenReading) layoutTable(cell int) int {
	screen := s.Screen
	if cell < 0 || screen.Nodes[cell].Role != backends.RoleCell || screen.Inferred {
		return -1
	}
	table := screen.Enclosing(cell, backends.RoleTable)
	if table < 0 || screen.Nodes[table].Rows < 2 {
		return -1
	}
	for _, n := range screen.Nodes[table+1 : screen.End(table)] {
		named := n.Name != "" && (n.Role == backends.RoleCell || n.Role == backends.RoleHeader)
		if named || screen.Nodes[n.Parent].Role == backends.RoleCell {
			return -1
		}
	}
	return table
}

// cellAt finds the cell that has the place of one on another screen, or gives -1.
func (s *ScreenReading) cellAt(other *target.Screen, cell int) int {
	return target.CellAt(s.Screen, other, cell)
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
	// Written is what the database saw, where one was watched.
	Written []source.Diff
	// IsFile, if set, reports whether a text is the path of a file that was there before the demonstration.
	IsFile func(text string) bool

	// params are the values that the person named.
	params map[string]string
	// selfChanging is what restless has found, or nil.
	selfChanging map[backends.Ref]bool
}

func (t *Timeline) isFile(text string) bool { return t.IsFile != nil && t.IsFile(text) }

// pathOf gives the full path of a file that the person has named, for one that only its name is known of.
func (t *Timeline) pathOf(file string) string {
	for _, name := range slices.Sorted(maps.Keys(t.params)) {
		path, err := filepath.Abs(t.params[name])
		if err == nil && filepath.Base(path) == file && t.isFile(path) {
			return path
		}
	}
	return file
}

// named reports whether the person named a text as a value, and not as a secret.
func (t *Timeline) named(text string) bool {
	for name, value := range t.params {
		if value == text && !passwords.Named(name) {
			return true
		}
	}
	return false
}

// stored reports whether the demonstration wrote a text to the database, just as it is.
func (t *Timeline) stored(text string) bool {
	for _, diff := range t.Written {
		for _, change := range diff.Changes {
			for column, value := range change.After {
				if value.Text == text && value != change.Before[column] && !passwords.Named(column) {
					return true
				}
			}
		}
	}
	return false
}

// restless gives the elements that changed while the person was doing nothing.
func (t *Timeline) restless() map[backends.Ref]bool {
	if t.selfChanging != nil {
		return t.selfChanging
	}
	t.selfChanging = map[backends.Ref]bool{}
	times := map[backends.Ref]int{}
	for i := 1; i < len(t.Screens); i++ {
		was, now := t.Screens[i-1], t.Screens[i]
		since := sort.Search(len(t.Events), func(e int) bool { return t.Events[e].Time.After(was.Start) })
		if !t.timeOf(since).After(now.End) {
			continue
		}
		for _, ref := range changedElements(was, now) {
			// One such change may be a late answer to the person.
			times[ref]++
			t.selfChanging[ref] = times[ref] > 1 && now.node(ref).Role == backends.RoleLabel
		}
	}
	return t.selfChanging
}

// around lists the readings in which an event's element may be, likeliest first: the one that it met, and those
// that began before the event after next.
func (t *Timeline) around(event int) []*ScreenReading {
	before := t.Events[event].Before
	readings := []*ScreenReading{before}
	for _, s := range t.startedAfter(before.Start) {
		if len(readings) > 1 && s.Start.After(t.timeOf(event+2)) {
			break
		}
		readings = append(readings, s)
	}
	return readings
}

// dialogAnsweredBy gives the reading that was still under way at a key, if that alone caught a dialog which was gone
// again before the next event. Otherwise it gives nil.
func (t *Timeline) dialogAnsweredBy(key int) *ScreenReading {
	before := t.Events[key].Before
	later := t.startedAfter(t.timeOf(key))
	underWay := t.Screens[max(len(t.Screens)-len(later)-1, 0)]
	top := underWay.Screen.TopDialog()
	if top < 0 || len(later) == 0 || later[0].Start.After(t.timeOf(key+1)) {
		return nil
	}
	if dialog := underWay.Screen.Nodes[top].Ref; before.node(dialog) != nil || later[0].node(dialog) != nil {
		return nil
	}
	return underWay
}

// livesInCell reports whether a field is a lasting part of a table's row, and no editor that comes and goes.
func (t *Timeline) livesInCell(field backends.Ref) bool {
	for _, s := range t.Screens {
		i := s.Screen.Find(field)
		if i < 0 {
			continue
		}
		cell := s.Screen.Enclosing(i, backends.RoleCell)
		if cell < 0 {
			return false
		}
		return !slices.ContainsFunc(t.Screens, func(other *ScreenReading) bool {
			return other.node(s.Screen.Nodes[cell].Ref) != nil && other.node(field) == nil
		})
	}
	return false
}

// cellText is the first text that a cell came to show after it was typed into, or "".
func (t *Timeline) cellText(g *gesture) string {
	for _, s := range t.startedAfter(t.timeOf(g.next - 1)) {
		if i := s.cellAt(g.screen(), g.Node); i >= 0 && s.Screen.Nodes[i].Name != g.node().Name {
			return s.Screen.Nodes[i].Name
		}
	}
	return ""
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
	// Had a reading that was under way missed the event's effect, another would have been tried at once.
	retried := !met.Outdated.IsZero() && met.Outdated.Before(t.timeOf(next))
	if met.End.After(last) && later[0].Start.After(t.timeOf(next)) && !retried {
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
			if n.Is(backends.Focused) || target.TakesText(&n) {
				all = append(all, NodeReading{s.Span, n})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b NodeReading) int { return a.Start.Compare(b.Start) })
	return all
}

// changedNothing reports whether the events up to next left a screen as it was.
func (t *Timeline) changedNothing(before *ScreenReading, next int) bool {
	after := t.after(next)
	return before.sameShape(after) && !t.contentDiffers(before, after)
}

// contentDiffers reports whether an element that two readings share shows something else, the focus apart.
// A clock, or anything else that changes by itself, does not count.
func (t *Timeline) contentDiffers(before, after *ScreenReading) bool {
	return slices.ContainsFunc(changedElements(before, after), func(ref backends.Ref) bool {
		return !t.restless()[ref]
	})
}
