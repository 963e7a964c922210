package backends_test

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
)

func TestAChordSurvivesItsSpelling(t *testing.T) {
	keys := append([]backends.Key{"a", "7", "é", "/", "я"}, backends.NamedKeys...)
	rapid.Check(t, func(t *rapid.T) {
		want := backends.Chord{
			Mods: backends.Modifiers(rapid.IntRange(0, 31).Draw(t, "mods")),
			Key:  rapid.SampledFrom(keys).Draw(t, "key"),
		}
		var got backends.Chord
		if err := got.UnmarshalText([]byte(want.String())); err != nil || got != want {
			t.Fatalf("%s reads as %s (%v)", want, got, err)
		}
	})
}

func TestChordsAsPeopleWriteThem(t *testing.T) {
	var c backends.Chord
	if err := c.UnmarshalText([]byte("Shift+CTRL+S")); err != nil || c.String() != "ctrl+shift+s" {
		t.Errorf("got %s, %v", c, err)
	}
	for _, bad := range []string{"", "ctrl+", "ctrl++", "hyper+s", "ss", " ", "\t", "ctrl", "f13", "\xff"} {
		if err := c.UnmarshalText([]byte(bad)); err == nil {
			t.Errorf("%q reads as %s", bad, c)
		}
	}
}

func TestOnlyAMarkedErrorRulesOutInput(t *testing.T) {
	marked := fmt.Errorf("click: %w", backends.Unsent(backends.ErrClosed))
	if backends.MaybeSent(marked) || !errors.Is(marked, backends.ErrClosed) || backends.Unsent(nil) != nil {
		t.Error("the mark does not survive wrapping, or hides its cause")
	}
	if !backends.MaybeSent(nil) || !backends.MaybeSent(backends.ErrClosed) {
		t.Error("an unmarked result rules out input")
	}
}

var rects = rapid.Custom(func(t *rapid.T) backends.Rect {
	place := rapid.IntRange(-12, 12)
	size := rapid.IntRange(0, 16)
	return backends.Rect{X: place.Draw(t, "x"), Y: place.Draw(t, "y"), W: size.Draw(t, "w"), H: size.Draw(t, "h")}
})

func TestRectanglesAreSetsOfPoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := rects.Draw(t, "a")
		b := rects.Draw(t, "b")
		both := 0
		for i := range 41 * 41 {
			p := backends.Point{X: i%41 - 12, Y: i/41 - 12}
			if a.Intersect(b).Contains(p) != (a.Contains(p) && b.Contains(p)) ||
				(a.Contains(p) || b.Contains(p)) && !a.Union(b).Contains(p) {
				t.Fatalf("at %v", p)
			}
			if a.Contains(p) && b.Contains(p) {
				both++
			}
		}
		if a.Intersect(b).Area() != both || a.Contains(a.Center()) == a.Empty() {
			t.Fatalf("they share %d points and the area %d, or the first lacks its middle", both, a.Intersect(b).Area())
		}
	})
}

func TestAFrameConvertsAtDoubleScaleLeftOfTheOrigin(t *testing.T) {
	f := backends.Frame{
		Image: image.NewRGBA(image.Rect(0, 0, 400, 200)),
		Area:  backends.Rect{X: -1920, Y: -50, W: 200, H: 100},
	}
	area := backends.Rect{X: -1910, Y: -45, W: 30, H: 20}
	pixels := image.Rect(20, 10, 80, 50)
	if f.Pixels(area) != pixels || f.Screen(pixels) != area {
		t.Errorf("got %v and %v", f.Pixels(area), f.Screen(pixels))
	}
}

// screen has a scrolling area that cuts a button in half, and a menu that reaches out of its window.
func screen() *backends.Snapshot {
	box := func(x, y, w, h int) backends.Rect { return backends.Rect{X: x, Y: y, W: w, H: h} }
	return &backends.Snapshot{
		Windows: []backends.Window{{ID: 1, Bounds: box(-100, 0, 200, 100)}, {ID: 2, Bounds: box(50, 0, 100, 40)}},
		Nodes: []backends.Node{
			{Ref: "window", Parent: -1, Window: 1, Role: backends.RoleWindow, Bounds: box(-100, 0, 200, 100)},
			{Ref: "area", Parent: 0, Window: 1, Role: backends.RoleScroll, Bounds: box(-100, 0, 200, 50)},
			{Ref: "cut", Parent: 1, Window: 1, Role: backends.RoleButton, Bounds: box(-100, 40, 20, 20)},
			{Ref: "box", Parent: 1, Window: 1, Role: backends.RoleCombobox, Bounds: box(50, 0, 10, 10)},
			{Ref: "menu", Parent: 3, Window: 2, Role: backends.RoleMenu, Bounds: box(50, 0, 100, 40)},
			{
				Ref:    "away",
				Parent: 0,
				Window: 1,
				Role:   backends.RoleButton,
				Bounds: box(0, 60, 10, 10),
				State:  backends.Offscreen,
			},
		},
	}
}

func TestTheElementAtAPoint(t *testing.T) {
	s := screen()
	for at, want := range map[backends.Point]backends.Ref{
		{X: -90, Y: 45}: "cut", {X: -90, Y: 55}: "window", {X: 55, Y: 5}: "menu", {X: 140, Y: 5}: "menu", {X: 5, Y: 65}: "window", {X: 140, Y: 90}: "none",
	} {
		if got := s.At(at); got != s.Find(want) {
			t.Errorf("at %v lies element %d, want %s", at, got, want)
		}
	}
}

func TestASnapshotIsATree(t *testing.T) {
	s := screen()
	children := slices.Collect(s.Children(0))
	ancestors := slices.Collect(s.Ancestors(4))
	if !slices.Equal(children, []int{1, 5}) || !slices.Equal(ancestors, []int{3, 1, 0}) || s.End(1) != 5 ||
		!s.Inside(4, 1) ||
		s.Inside(5, 1) {
		t.Errorf("children %v, ancestors %v, end %d", children, ancestors, s.End(1))
	}
	if err := s.Validate(); err != nil {
		t.Error(err)
	}
	s.Nodes[2].Parent = 3
	if s.Validate() == nil {
		t.Error("an element may come before its parent")
	}
}
