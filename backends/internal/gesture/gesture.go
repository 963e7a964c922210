package gesture

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reprise/reprise/backends"
)

// maxNotches is far beyond any list's length in notches.
const maxNotches = 10_000

// Extra is a kind of input that only some backends can send.
type Extra string

// The extras.
const (
	ModifiedClick Extra = "click with a modifier key"
	Closing       Extra = "close a window by its title bar"
	Opening       Extra = "open an address"
	Browsing      Extra = "go back, switch tabs or give a page a file"
)

// Check refuses an input that no screen could get as it is meant, and an extra that the backend does not list.
func Check(in backends.Input, can ...Extra) error {
	if extra := extraOf(in); extra != "" && !slices.Contains(can, extra) {
		return fmt.Errorf("this backend cannot %s", extra)
	}
	switch in := in.(type) {
	case nil:
		return errors.New("there is no input to send")
	case backends.Text:
		if !utf8.ValidString(string(in)) || strings.ContainsFunc(string(in), unicode.IsControl) {
			return errors.New("text to type must be UTF-8 with no control characters")
		}
	case backends.Chord:
		return in.Key.Validate()
	case backends.Click:
		if in.Button < backends.Left || in.Button > backends.Middle {
			return fmt.Errorf("there is no mouse button %d", in.Button)
		}
	case backends.OpenAddress:
		if !openable(string(in)) {
			return errors.New("an address to open must start with /, http:// or https://")
		}
	case backends.Scroll:
		if max(in.DX, in.DY) > maxNotches || min(in.DX, in.DY) < -maxNotches {
			return fmt.Errorf("cannot scroll more than %d notches at once", maxNotches)
		}
	}
	return nil
}

func openable(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return u.Scheme == "http" || u.Scheme == "https" || u.Host == "" && strings.HasPrefix(address, "/")
}

func extraOf(in backends.Input) Extra {
	switch in := in.(type) {
	case backends.Click:
		if in.Mods != 0 {
			return ModifiedClick
		}
	case backends.CloseWindow:
		return Closing
	case backends.OpenAddress:
		return Opening
	case backends.GoBack, backends.SwitchTab, backends.GiveFile:
		return Browsing
	}
	return ""
}

// Within refuses an input that aims off a screen, where it would land on the edge.
func Within(in backends.Input, screen backends.Rect) error {
	var points []backends.Point
	switch in := in.(type) {
	case backends.Click:
		points = append(points, in.At)
	case backends.Scroll:
		points = append(points, in.At)
	case backends.Drag:
		points = append(points, in.From, in.To)
	}
	for _, p := range points {
		if !screen.Contains(p) {
			return fmt.Errorf("the point %d,%d lies off the screen", p.X, p.Y)
		}
	}
	return nil
}

// dragSteps is enough moves for a toolkit to notice that a drag has begun before it ends.
const dragSteps = 10

// Path lists where the pointer goes once a drag's button is down. The last point is the drag's end.
func Path(d backends.Drag) []backends.Point {
	path := make([]backends.Point, dragSteps)
	for i := range path {
		path[i] = backends.Point{
			X: d.From.X + (d.To.X-d.From.X)*(i+1)/dragSteps,
			Y: d.From.Y + (d.To.Y-d.From.Y)*(i+1)/dragSteps,
		}
	}
	return path
}
