package uia

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
)

// These trees have the shapes that toolkits are documented to give. None was captured from one.

func element(kind int, name string, x, y int, children ...*Element) *Element {
	return &Element{Type: kind, Name: name, Bounds: backends.Rect{X: x, Y: y, W: 100, H: 20}, Children: children}
}

func with(e *Element, changes ...func(*Element)) *Element {
	for _, change := range changes {
		change(e)
	}
	return e
}

func state(s backends.State) func(*Element) { return func(e *Element) { e.State |= s } }

func wide(e *Element) {
	e.Bounds.W = 500
	e.Bounds.H = 300
}

func value(text string) func(*Element) {
	return func(e *Element) {
		e.HasValue = true
		e.Value = text
	}
}

func cell(name string, row, column int) *Element {
	return with(element(UIA_DataItemControlTypeId, name, 100*column, 20+20*(row%10)), func(e *Element) {
		e.InGrid = true
		e.Row = row
		e.Column = column
	})
}

func window(id backends.WindowID, kind backends.WindowKind, children ...*Element) Window {
	root := with(element(UIA_WindowControlTypeId, "", 0, 0, children...), wide)
	root.TopLevel = true
	return Window{Window: backends.Window{ID: id, Kind: kind, Bounds: root.Bounds}, Root: root}
}

func drawn(scope backends.Scope, windows ...Window) string {
	s, _ := Flatten(windows, scope)
	var parts []string
	for i, n := range s.Nodes[1:] {
		part := fmt.Sprint(n.Role, " ", n.Name, n.Value)
		for range s.Ancestors(i + 1) {
			part = ">" + part
		}
		marks := map[string]bool{
			fmt.Sprint("#", n.Index): n.Index > 0,
			fmt.Sprint("*", n.Rows):  n.Rows > 0,
			"@popup":                 n.Window != 1,
			"(hidden)":               n.Is(backends.Hidden),
		}
		for mark, on := range marks {
			if on {
				part += mark
			}
		}
		parts = append(parts, strings.TrimSpace(part[1:]))
	}
	return strings.Join(parts, ", ")
}

func TestShapesOfToolkits(t *testing.T) {
	item := func(kind int, name string, y int, children ...*Element) *Element {
		return element(kind, name, 0, y, children...)
	}
	header := func(name string, x int) *Element { return element(UIA_HeaderControlTypeId, name, x, 0) }
	for name, c := range map[string]struct {
		content *Element
		want    string
	}{
		"cells with no rows, as in Qt": {
			with(item(UIA_TableControlTypeId, "", 0, header("B", 100), header("A", 0),
				cell("a", 70, 0), cell("b", 70, 1), cell("c", 71, 0), cell("d", 71, 1)), wide, func(e *Element) {
				e.Grid = true
				e.Rows = 900
			}),
			"table *900, >columnheader B#1, >columnheader A, >row #70, >>cell a, >>cell b#1, >row #71, >>cell c, >>cell d#1",
		},
		"cells named by place, as in Windows Forms": {
			with(item(UIA_TableControlTypeId, "", 0,
				item(UIA_CustomControlTypeId, "Top Row", 0, header("Top Left Header Cell", 0), header("Name", 100)),
				item(UIA_CustomControlTypeId, "Row 0", 20, header("Row 0", 0),
					with(element(UIA_DataItemControlTypeId, "Name Row 0", 100, 20), value("Ada")))), wide),
			"table *1, >columnheader Name, >row, >>cell Ada",
		},
		"a tree with a closed branch": {
			with(item(UIA_TreeControlTypeId, "", 0,
				with(item(UIA_TreeItemControlTypeId, "open", 0, item(UIA_TreeItemControlTypeId, "leaf", 20)),
					state(backends.Expandable|backends.Expanded)),
				with(item(UIA_TreeItemControlTypeId, "closed", 40, item(UIA_TreeItemControlTypeId, "unseen", 60)),
					state(backends.Expandable))), wide),
			"table *3, >row, >>cell open, >row #1, >>cell leaf, >row #2, >>cell closed",
		},
		"a virtual list of templates, as in WPF": {
			with(item(UIA_ListControlTypeId, "", 0,
				with(item(UIA_ListItemControlTypeId, "App.Patient", 0,
					item(UIA_TextControlTypeId, "Ada", 0), item(UIA_ButtonControlTypeId, "Open", 0)),
					func(e *Element) { e.Position = 41 })),
				wide, func(e *Element) { e.Rows = 500 }),
			"table *500, >row #40, >>cell Ada, >>>button Open",
		},
		"a group box beside its controls": {
			item(UIA_PaneControlTypeId, "", 0,
				with(item(UIA_GroupControlTypeId, "Billing", 0), wide, func(e *Element) { e.Handle = 7 }),
				item(UIA_EditControlTypeId, "City", 20), item(UIA_ButtonControlTypeId, "OK", 290)),
			"group, >group Billing, >>textbox City, >button OK",
		},
		"a button named by its text, in a title bar and outside": {
			item(UIA_PaneControlTypeId, "", 0,
				item(UIA_TitleBarControlTypeId, "", 0, item(UIA_ButtonControlTypeId, "Close", 0)),
				item(UIA_ButtonControlTypeId, "", 20, item(UIA_TextControlTypeId, "Close", 20))),
			"group, >button Close",
		},
		"a closed list of choices": {
			item(UIA_ComboBoxControlTypeId, "", 0, with(item(UIA_ListItemControlTypeId, "Small", 20), state(backends.Selected))),
			"combobox Small, >option Small(hidden)",
		},
	} {
		if diff := cmp.Diff(c.want, drawn(backends.Everything, window(1, backends.MainWindow, c.content))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestChoicesComeOnceWhereverTheToolkitListsThem(t *testing.T) {
	choices := func(listed bool) []*Element {
		if !listed {
			return nil
		}
		return []*Element{element(UIA_ListItemControlTypeId, "Large", 0, 20)}
	}
	for _, where := range [][2]bool{{true, false}, {false, true}, {true, true}} {
		list := with(element(UIA_ComboBoxControlTypeId, "Size", 0, 0, choices(where[0])...), state(backends.Expanded))
		tooltip := window(3, backends.PopupWindow, element(UIA_ToolTipControlTypeId, "Pick one", 0, 0))
		got := drawn(backends.Showing, window(1, backends.MainWindow, list),
			window(2, backends.PopupWindow, choices(where[1])...), tooltip)
		if want := "combobox Size, >menu @popup, >>option Large@popup"; got != want {
			t.Errorf("%v: got %q, want %q", where, got, want)
		}
	}
}

func TestAnyTreeGivesAValidSnapshotWithUniqueHandles(t *testing.T) {
	var grow func(t *rapid.T, depth int) *Element
	grow = func(t *rapid.T, depth int) *Element {
		number := func(limit int) int { return rapid.IntRange(0, limit).Draw(t, "n") }
		e := element(UIA_ButtonControlTypeId+number(40), "x"[:number(1)], 0, 20*number(5))
		e.ID = "ab"[:number(2)]
		e.State = backends.State(number(1<<12 - 1))
		e.Handle = uintptr(number(1))
		e.Grid = number(1) == 0
		e.InGrid = number(1) == 0
		e.Row = number(2)
		e.Column = number(2)
		for range number(4 - depth) {
			e.Children = append(e.Children, grow(t, depth+1))
		}
		return e
	}
	rapid.Check(t, func(t *rapid.T) {
		s, elements := Flatten(
			[]Window{window(1, backends.MainWindow, grow(t, 0)), window(2, backends.PopupWindow, grow(t, 0))},
			backends.Everything)
		for i, n := range s.Nodes {
			if s.Find(n.Ref) != i || elements[n.Ref] == nil || n.Window == 0 {
				t.Fatalf("node %d is %+v", i, n)
			}
		}
		if err := s.Validate(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestOnlyIDsThatLastAreKept(t *testing.T) {
	for id, want := range map[string]string{"saveButton": "saveButton", "1001": "1001", "459812": "", "65535": "", "Item 3": ""} {
		if got := (&Element{AutomationID: id, Handle: 459812}).Node(backends.RoleButton).ID; got != want {
			t.Errorf("%s: got %q", id, got)
		}
	}
}

func TestEmptyBounds(t *testing.T) {
	for _, r := range [][]float64{nil, {0, 0, 0, 0}, {math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}, {0, 0, math.NaN(), 5}} {
		if got := bounds(r); got != (backends.Rect{}) {
			t.Errorf("%v: got %v", r, got)
		}
	}
}
