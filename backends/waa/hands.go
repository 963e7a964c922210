package waa

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/pywinauto"
)

func (t *tree) Send(ctx context.Context, in backends.Input) error {
	defer t.stir()
	return t.Guest.Send(ctx, in)
}

// Activate names the window by its title, which is all that the server takes.
func (t *tree) Activate(ctx context.Context, id backends.WindowID) error {
	for asked := false; ; asked = true {
		r, _, err := t.application(ctx)
		if err != nil || r.Front.ID == id {
			return err
		}
		w, open := r.Snapshot.Window(id)
		switch {
		case !open:
			err = backends.ErrGone
		case asked:
			err = pause(ctx, pollEvery)
		default:
			_, err = post(ctx, t.Guest, "/setup/activate_window", struct {
				Title  string `json:"window_name"`
				Strict bool   `json:"strict"`
			}{w.Title, true})
		}
		t.stir()
		if err != nil {
			return err
		}
	}
}

const (
	// mostTurns bounds the scrolling to one row, and scrollTime is how long a list takes to glide.
	mostTurns  = 20
	scrollTime = 200 * time.Millisecond
)

// Reveal turns the wheel over a list, since the server scrolls nothing itself.
func (t *tree) Reveal(ctx context.Context, table backends.Ref, row int) error {
	for range mostTurns {
		r, _, err := t.application(ctx)
		if err != nil {
			return err
		}
		turn, err := r.Toward(table, row)
		if err != nil || turn.DY == 0 {
			return err
		}
		if r.Top(turn.At).ID != r.Snapshot.Nodes[r.Snapshot.Find(table)].Window {
			return errors.New("another window covers the list")
		}
		if err := errors.Join(t.Send(ctx, turn), pause(ctx, scrollTime)); err != nil {
			return err
		}
	}
	return errors.New("the list does not scroll to the row")
}

// mostLayouts is more changes to the windows than come between an event and its delivery.
const mostLayouts = 32

func (t *tree) remember(r *pywinauto.Reading) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(
		t.layouts,
	); n == 0 || t.layouts[n-1].Front != r.Front ||
		!slices.Equal(t.layouts[n-1].Windows, r.Windows) {
		t.layouts = append(
			t.layouts[max(n-mostLayouts, 0):],
			layout{time.Now(), pywinauto.Reading{Windows: r.Windows, Front: r.Front}},
		)
	}
}

func (t *tree) layoutAt(moment time.Time) layout {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l := range slices.Backward(t.layouts) {
		if l.since.Before(moment) {
			return l
		}
	}
	return t.layouts[0]
}

// Record leaves out what went to other applications.
func (t *tree) Record(ctx context.Context, handle func(backends.Event)) error {
	// Keys that follow a click go where it went, although no reading may have shown that yet.
	var click time.Time
	var ours bool
	return t.listen(ctx, func(e backends.Event) {
		t.stir()
		switch l := t.layoutAt(e.Time); {
		case e.Kind == backends.ButtonDown:
			click = e.Time
			ours = l.Top(e.At).Ours
		case e.Kind == backends.Wheel && !l.Top(e.At).Ours:
			return
		case e.Kind == backends.KeyDown && l.since.After(click):
			ours = l.Front.Ours || l.Front.ID == 0
		}
		if ours || e.Kind == backends.Listening || e.Kind == backends.Wheel {
			handle(e)
		}
	})
}
