package record_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig/script"
	"github.com/reprise/reprise/test/rig/sketch"
)

// stockState is all that input can change in a stockroom, the focus apart.
type stockState struct {
	Name, Town string
	Cells      [3]string
	Lit        bool
	Pad        string
	Log        string
}

// stockroom is an application that is awkward in the ways that real ones are. Its grid has one floating editor, which
// a click elsewhere cancels. Its switch has no name, its pad takes keys without being a field, and Ctrl+A is a command.
type stockroom struct {
	sketch.Backend
	stockState
	focus    backends.Ref
	column   int
	editor   string
	selected bool
}

func newStockroom() *stockroom {
	s := &stockroom{focus: "name", stockState: stockState{Town: "York"}}
	s.Draw = s.draw
	return s
}

func (s *stockroom) draw() string {
	outline := fmt.Sprintf(`window "App"
  textbox label="Name" ref="name" value=%q
  textbox label="Town" ref="town" value=%q
  table ref="grid" | Code | Item | Shelf
    row | S-1 | Tape | South
    row ref="line" | %s
  group ref="switch"
  label "Lit: %v" ref="lit"
  label "Stockroom" ref="dead"
  button "Mark" ref="mark"
  canvas label="Pad" ref="pad"
  label %q
  label %q`, s.Name, s.Town, strings.Join(s.Cells[:], " | "), s.Lit, "Pad: "+s.Pad, "Log:"+s.Log)
	if s.focus == "editor" {
		outline += fmt.Sprintf("\n  textbox ref=\"editor\" value=%q at=%d,201,148,28", s.editor, 150*s.column+1)
	}
	ref := fmt.Sprintf("ref=%q", s.focus)
	return strings.Replace(outline, ref, ref+" focused", 1)
}

func (s *stockroom) Focused(ctx context.Context) (backends.Node, error) { return s.Read(ctx, s.focus) }

func (s *stockroom) text() *string {
	switch s.focus {
	case "name":
		return &s.Name
	case "town":
		return &s.Town
	case "editor":
		return &s.editor
	}
	return &s.Pad
}

func (s *stockroom) edit(column int) {
	s.focus = "editor"
	s.column = column
	s.editor = s.Cells[column]
	s.selected = true
}

func (s *stockroom) Send(_ context.Context, in backends.Input) error {
	selected := s.selected
	s.selected = false
	switch in := in.(type) {
	case backends.Click:
		s.click(in)
	case backends.Text:
		if selected {
			*s.text() = ""
		}
		*s.text() += string(in)
	case backends.Chord:
		s.press(in, selected)
	}
	return nil
}

func (s *stockroom) click(in backends.Click) {
	screen := sketch.Snapshot(s.draw())
	n := screen.Nodes[screen.At(in.At)]
	switch {
	case n.Ref == "editor":
		s.selected = true
	case n.Role == backends.RoleCell:
		s.edit(n.Index)
	case n.Ref == "switch":
		s.Lit = !s.Lit
	case n.Ref == "mark":
		s.Log += fmt.Sprintf(" mark(%d,%v)", in.Button, in.Mods)
	case n.Role == backends.RoleTextbox || n.Ref == "pad":
		s.focus = n.Ref
	}
}

func (s *stockroom) press(in backends.Chord, selected bool) {
	switch {
	case in == backends.Chord{Mods: backends.Shift, Key: backends.Home}:
		s.selected = true
	case in.Key == backends.Backspace && selected:
		*s.text() = ""
	case in.Key == backends.Tab && s.focus == "editor":
		s.Cells[s.column] = s.editor
		s.edit((s.column + 1) % len(s.Cells))
	case in.Key == backends.Tab && s.focus == "name":
		s.focus = "town"
	case in.Key == backends.Tab:
		s.focus = "name"
	default:
		s.Log += " " + in.String()
	}
}

// clerk works a stockroom at random, and writes what the recorder would have seen.
type clerk struct {
	*rapid.T
	app    *stockroom
	script *script.Script
	words  int
}

func (c *clerk) send(in backends.Input) { _ = c.app.Send(c.Context(), in) } // A stockroom takes all input.

func (c *clerk) click(ref backends.Ref, click backends.Click) {
	screen := c.script.Latest().Screen
	click.At = screen.Nodes[screen.Find(ref)].Bounds.Center()
	down := backends.Event{Kind: backends.ButtonDown, At: click.At, Button: click.Button, Held: true}
	down.Chord.Mods = click.Mods
	c.script.Does(down).Does(backends.Event{Kind: backends.ButtonUp, At: click.At, Button: click.Button})
	c.send(click)
}

func (c *clerk) press(chord backends.Chord) {
	c.script.Does(backends.Event{Kind: backends.KeyDown, Chord: chord})
	c.send(chord)
}

func (c *clerk) typeWord() {
	c.words++
	for _, r := range fmt.Sprintf("word%d ", c.words) {
		c.script.Types(string(r))
		c.send(backends.Text(r))
		if rapid.IntRange(0, 3).Draw(c.T, "read") == 0 {
			c.script.Sees(c.app.draw())
		}
	}
}

func (c *clerk) act() {
	switch what := rapid.SampledFrom([]string{
		"type", "type", "type", "tab", "tab", "f5", "name", "town", "cell", "switch", "dead", "pad", "mark",
	}).Draw(c.T, "input"); what {
	case "type":
		c.typeWord()
	case "tab", "f5":
		c.press(backends.Chord{Key: backends.Key(what)})
	case "cell":
		c.click(c.script.Cell("line", rapid.IntRange(1, 3).Draw(c.T, "column")).Ref, backends.Click{})
	case "mark":
		c.click("mark", backends.Click{
			Button: rapid.SampledFrom([]backends.Button{backends.Left, backends.Middle}).Draw(c.T, "button"),
			Mods:   rapid.SampledFrom([]backends.Modifiers{0, backends.Ctrl}).Draw(c.T, "held"),
		})
	default:
		c.click(backends.Ref(what), backends.Click{})
	}
	c.script.Sees(c.app.draw()).Waits(backends.SeparateClickTime)
}

// compileNamed compiles a script with each typed text named, and gives those values.
func compileNamed(t *rapid.T, s *script.Script) (*bundles.Bundle, bundles.Values) {
	r, _, err := record.Interpret(&s.Timeline, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Params = map[string]string{}
	r.Flow.Window = "App"
	for i, a := range r.Actions {
		if a.Text != "" {
			r.Params[fmt.Sprint("p", i)] = a.Text
		}
	}
	b, err := compile.Bundle(r, "")
	if err != nil {
		t.Fatal(err)
	}
	return b, bundles.NewValues(b.Flow.Params, r.Params)
}

func TestWhateverIsDoneTheReplayLeavesTheApplicationAsThePersonDid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shown := newStockroom()
		c := &clerk{T: t, app: shown, script: script.Start(shown.draw())}
		for range rapid.IntRange(1, 12).Draw(t, "inputs") {
			c.act()
		}
		c.click("mark", backends.Click{})
		c.script.Sees(shown.draw())
		b, values := compileNamed(t, c.script)
		rapid.SyncTest(t, func(t *rapid.T) {
			replayed := newStockroom()
			d := driver.New(driver.Config{Backend: replayed, Values: values})
			for i := range b.Flow.Steps {
				if err := d.Do(t.Context(), &b.Flow.Steps[i]); err != nil {
					t.Fatalf("step %d: %v\n%s", i+1, err, b.Files[bundles.FlowFile])
				}
			}
			if replayed.stockState != shown.stockState {
				t.Fatalf(
					"shown %+v, replayed %+v\n%s",
					shown.stockState,
					replayed.stockState,
					b.Files[bundles.FlowFile],
				)
			}
		})
	})
}

// The screens here have nothing to do with the events, as when the application is far behind or a dialog goes unread.
func TestNoTimelineIsRefusedLosesAnInputThatActsOrStoresTextThatNeverShowed(t *testing.T) {
	screens := []string{
		script.Form("", "", ""), script.Form("", "", "name"), script.Form("Ann", "", "town"),
		script.Form("Ann", "Ely", "save"), script.Form("", "", "") + unlockDialog, customers,
	}
	keys := []backends.Key{backends.Tab, backends.Enter, backends.Down, backends.Escape, "f2"}
	const password = "hunter2"
	rapid.Check(t, func(t *rapid.T) {
		s := script.Start(rapid.SampledFrom(screens).Draw(t, "screen"))
		for range rapid.IntRange(1, 15).Draw(t, "steps") {
			switch rapid.IntRange(0, 4).Draw(t, "what") {
			case 0:
				s.Sees(rapid.SampledFrom(screens).Draw(t, "screen"))
			case 1:
				s.Clicks(rapid.SampledFrom(s.Latest().Screen.Nodes).Draw(t, "element").Ref)
			case 2:
				s.Types(rapid.SampledFrom([]string{"Ann", "Ely", "7", "\b"}).Draw(t, "text"))
			case 3:
				key := rapid.SampledFrom(keys).Draw(t, "key")
				s.Does(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: key}})
			default:
				s.Presses("s").Types(password + "\n") // The dialog that asks for it may never be read.
			}
		}
		s.Presses("q")
		r, _, err := record.Interpret(&s.Timeline, nil)
		if err != nil {
			t.Fatal(err)
		}
		if stored, _ := json.Marshal(r); strings.Contains(string(stored), password) {
			t.Fatalf("the password is in %+v", r.Actions)
		}
		left := record.Unaccounted(&s.Timeline)
		acts := func(event int) bool {
			e := s.Events[event]
			return e.Kind != backends.KeyDown || slices.Contains(keys, e.Chord.Key) || e.Chord.Mods != 0
		}
		if slices.ContainsFunc(left, acts) {
			t.Fatalf("no action holds the events %v", left)
		}
	})
}
