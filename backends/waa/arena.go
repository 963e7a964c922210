package waa

import (
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/pywinauto"
)

//go:embed guest.py
var script string

// order is the argument of the script's main. Do names one of its functions.
type order struct {
	Do    string
	Input *input `json:",omitzero"`
	// Last ends a recording.
	Last bool
}

// answer is what the script's functions return. Each sets a few fields.
type answer struct {
	news
	Text  string
	Hints pywinauto.Hints
	// Idle is the seconds since a person last pressed a key or a button, if one has.
	Idle *float64
}

// python runs one of the script's functions in Windows Agent Arena's server.
func (g *Guest) python(ctx context.Context, o order) (answer, error) {
	argument, err := json.Marshal(o)
	if err != nil {
		return answer{}, err
	}
	source := script + `main("` + base64.StdEncoding.EncodeToString(argument) + `")`
	_, err = post(ctx, g, "/execute_windows", map[string]string{"command": source})
	if raised := (*refusal)(nil); errors.As(err, &raised) {
		if text, ours := strings.CutPrefix(raised.message, "reprise:"); ours {
			return decode[answer]([]byte(text), nil)
		}
	}
	return answer{}, err
}

// touched is when a person last pressed a key or a button. It is zero in a guest without pynput.
func (g *Guest) touched(ctx context.Context) (time.Time, error) {
	a, err := g.python(ctx, order{Do: "idle"})
	if a.Idle == nil {
		return time.Time{}, err
	}
	return time.Now().Add(-seconds(*a.Idle)), nil
}

// pollEvery is the pause between two questions to a guest that announces nothing.
const pollEvery = 30 * time.Millisecond

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// listen passes on all that a person does on the guest's desktop. No click is held.
func (g *Guest) listen(ctx context.Context, handle func(backends.Event)) error {
	a, err := g.python(ctx, order{Do: "start"})
	if err != nil {
		return fmt.Errorf("recording needs the Python package pynput in the guest: %w", err)
	}
	var c clock
	c.events(a.news)
	handle(backends.Event{Kind: backends.Listening, Time: time.Now()})
	for last := false; !last; {
		last = pause(ctx, pollEvery) != nil
		if last {
			time.Sleep(5 * pollEvery) // The guest's listeners hear of input late.
		}
		if a, err = g.python(context.WithoutCancel(ctx), order{Do: "poll", Last: last}); err != nil {
			return err
		}
		for _, e := range c.events(a.news) {
			handle(e)
		}
	}
	return nil
}

// frame cuts an area out of a picture of the whole screen.
func frame(screen *image.RGBA, area backends.Rect) (*backends.Frame, error) {
	shown := area.Intersect(backends.Rect{W: screen.Rect.Dx(), H: screen.Rect.Dy()})
	if shown.Empty() {
		return nil, fmt.Errorf("the area %v lies off the screen", area)
	}
	return &backends.Frame{
		Image: crop(screen, image.Rect(shown.X, shown.Y, shown.X+shown.W, shown.Y+shown.H)),
		Area:  shown,
	}, nil
}
