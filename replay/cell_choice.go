package replay

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// chooseInCell picks from a grid cell's drop-down list. It takes up to three clicks on the cell's end to
// select the row, to open the editor and to open its list.
func (d *Driver) chooseInCell(ctx context.Context, s *bundles.Step, el element) error {
	const clicks = 3
	area := el.screen.Visible(el.index)
	el.point.X = area.X + area.W - min(area.H, area.W)/2
	for range clicks {
		if err := d.send(ctx, el, backends.Click{At: el.point}); err != nil {
			return err
		}
		sent := time.Now()
		screen, _ := d.Await(
			ctx,
			func(s *target.Screen) bool { return hasPopup(s) || time.Since(sent) > doubleClickTime },
		)
		if hasPopup(screen) {
			break
		}
		if i := screen.Find(el.node().Ref); i < 0 || screen.Nodes[i].Bounds != el.node().Bounds {
			return disturbed{stopf(Moving, s.Into, "The grid changed while the cell was opened.")}
		}
	}
	if err := d.pick(ctx, s, el); err != nil {
		return err
	}
	// An editor with text of its own may keep the choice until it is left.
	return d.readBack(ctx, s, func(ctx context.Context) (backends.Node, error) {
		if n, err := d.backend.Focused(
			ctx,
		); err == nil && n.Role == backends.RoleTextbox &&
			!n.Bounds.Intersect(area).Empty() {
			return n, nil
		}
		return d.backend.Read(ctx, el.node().Ref)
	})
}

func hasPopup(s *target.Screen) bool {
	return slices.ContainsFunc(s.Windows, func(w backends.Window) bool { return w.Kind == backends.PopupWindow })
}
