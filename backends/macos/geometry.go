//go:build darwin || linux

package macos

import (
	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// keyFrame is the frame of the window or sheet that holds an application's focus, if it says.
func keyFrame(sc *apple.Scope, app apple.Element) backends.Rect {
	focus, err := sc.Attribute(app, "AXFocusedUIElement")
	if err != nil || focus.Element() == 0 {
		return backends.Rect{}
	}
	return topLevelFrame(sc, focus.Element())
}

// topLevelFrame is the frame of the window or sheet around an element. AXWindow would skip a sheet.
func topLevelFrame(sc *apple.Scope, e apple.Element) backends.Rect {
	v, err := sc.Attributes(e, "AXRole", "AXTopLevelUIElement")
	if err != nil {
		return backends.Rect{}
	}
	if role := v[0].Text(); role != "AXWindow" && role != "AXSheet" && v[1].Element() != 0 {
		e = v[1].Element()
	}
	frame, _ := frameOf(sc, e) // An empty frame matches no window.
	return frame
}

func frameOf(sc *apple.Scope, e apple.Element) (backends.Rect, error) {
	v, err := sc.Attributes(e, "AXPosition", "AXSize")
	if err != nil {
		return backends.Rect{}, err
	}
	return apple.Frame(v[0], v[1]), nil
}

// enclosing finds the nearest element with a role, from an element upwards, or 0.
func enclosing(sc *apple.Scope, e apple.Element, role string) (apple.Element, error) {
	const deepest = 200
	for depth := 0; e != 0 && depth < deepest; depth++ {
		v, err := sc.Attributes(e, "AXRole", "AXParent")
		if err != nil {
			return 0, err
		}
		if v[0].Text() == role {
			return e, nil
		}
		e = v[1].Element()
	}
	return 0, nil
}

// scrollTo sets the scroll bars around an element so that it comes to the middle.
func scrollTo(sc *apple.Scope, e apple.Element) error {
	parent, err := sc.Attribute(e, "AXParent")
	if err != nil {
		return err
	}
	area, err := enclosing(sc, parent.Element(), "AXScrollArea")
	if area == 0 {
		return err
	}
	v, err := sc.Attributes(area, "AXPosition", "AXSize", "AXContents", "AXHorizontalScrollBar", "AXVerticalScrollBar")
	if err != nil {
		return err
	}
	view := apple.Frame(v[0], v[1])
	var content backends.Rect
	for _, part := range v[2].Elements() {
		frame, err := frameOf(sc, part)
		if err != nil {
			return err
		}
		content = content.Union(frame)
	}
	frame, err := frameOf(sc, e)
	centre := func(bar apple.Value, middle, start, length, shown int) {
		if err == nil && bar.Element() != 0 && length > shown {
			share := float64(middle-start-shown/2) / float64(length-shown)
			err = sc.SetNumber(bar.Element(), "AXValue", min(max(share, 0), 1))
		}
	}
	if frame.X < view.X || frame.X+min(frame.W, view.W) > view.X+view.W {
		centre(v[3], frame.Center().X, content.X, content.W, view.W)
	}
	centre(v[4], frame.Center().Y, content.Y, content.H, view.H)
	if err != nil {
		return err
	}
	return scrollTo(sc, area)
}
