package compile_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/paint"
)

// chart is an application whose tree holds one canvas.
type chart struct{ *paint.Monitor }

func (chart) Kind() backends.Kind { return backends.Tree }

func (c chart) Snapshot(ctx context.Context, scope backends.Scope) (*backends.Snapshot, error) {
	s, err := c.Monitor.Snapshot(ctx, scope)
	all := s.Windows[0].Bounds
	s.Nodes = []backends.Node{
		{Ref: "window", Parent: -1, Window: 1, Role: backends.RoleWindow, Bounds: all},
		{Ref: "canvas", Window: 1, Role: backends.RoleCanvas, Bounds: all},
	}
	return s, err
}

// drawn has a caption, and the icons with these numbers in a row.
func drawn(t *testing.T, style paint.Style, icons ...uint32) (chart, *paint.Screen) {
	s := paint.New(t, 400, 120, style)
	c := chart{&paint.Monitor{}}
	for i, number := range icons {
		s.Icon(20+60*i, 20, number, s.Ink)
	}
	s.Text(20, 90, "Invoice 20417", s.Ink)
	c.Show(s)
	return c, s
}

func compileClick(t *testing.T, at backends.Point) (*bundles.Bundle, error) {
	c, s := drawn(t, paint.Style{}, 1, 2, 3)
	snapshot, err := c.Snapshot(t.Context(), backends.Showing)
	rig.Check(t, err)
	var picture bytes.Buffer
	rig.Check(t, png.Encode(&picture, s.RGBA))
	return compile.Bundle(&record.Recording{
		Flow: bundles.Flow{Window: "Painted"}, Screens: []*target.Screen{{Snapshot: snapshot}},
		Actions: []record.Action{{Kind: bundles.Click, Node: 1, At: at}}, Pictures: map[int][]byte{0: picture.Bytes()},
	}, "chart")
}

func TestADrawingOnACanvasIsFoundByItsPicture(t *testing.T) {
	bundle, err := compileClick(t, backends.Point{X: 90, Y: 30})
	rig.Check(t, err)
	click := func(c chart) error {
		d := driver.New(driver.Config{Backend: c, Pictures: bundle.Files})
		return d.Do(t.Context(), &bundle.Flow.Steps[0])
	}
	moved, s := drawn(t, paint.Style{Scale: 1.5, Dark: true}, 3, 1, 4, 2)
	rig.Check(t, click(moved))
	if at := moved.Sent[0].(backends.Click).At; !image.Pt(at.X, at.Y).In(s.Place(200, 20, 20, 20)) {
		t.Errorf("clicked at %v", at)
	}
	for cause, icons := range map[driver.Cause][]uint32{driver.Missing: {1, 3}, driver.Ambiguous: {2, 1, 2}} {
		c, _ := drawn(t, paint.Style{}, icons...)
		if stop, _ := errors.AsType[*driver.Stop](click(c)); stop == nil || stop.Cause != cause || c.Sent != nil {
			t.Errorf("want %s and no input; got %v, %v", cause, stop, c.Sent)
		}
	}
}

func TestAPictureOfARecordStaysOutOfTheBundle(t *testing.T) {
	_, err := compileClick(t, backends.Point{X: 90, Y: 86})
	if err == nil || !strings.Contains(err.Error(), "record's data") {
		t.Errorf("got %v", err)
	}
}
