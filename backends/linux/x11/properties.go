//go:build linux

package x11

import (
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

// property asks for a window's property at once, and gives a function that waits for it, so that
// several requests share one round trip. A missing property or window gives nothing.
func (s *Screen) property(w xproto.Window, name xproto.Atom) func() []byte {
	const maxWords = 1024
	cookie := xproto.GetProperty(s.conn, false, w, name, xproto.GetPropertyTypeAny, 0, maxWords)
	return func() []byte {
		reply, err := cookie.Reply()
		if err != nil {
			return nil
		}
		return reply.Value
	}
}

// bounds is like property, for a window's place on the screen.
func (s *Screen) bounds(w xproto.Window) func() backends.Rect {
	geometry := xproto.GetGeometry(s.conn, xproto.Drawable(w))
	origin := xproto.TranslateCoordinates(s.conn, w, s.root, 0, 0)
	return func() backends.Rect {
		size, err := geometry.Reply()
		if err != nil {
			return backends.Rect{}
		}
		at, err := origin.Reply()
		if err != nil {
			return backends.Rect{}
		}
		return rectOf(xproto.Rectangle{X: at.DstX, Y: at.DstY, Width: size.Width, Height: size.Height})
	}
}

// holds reports whether a property that lists atoms has the given one.
func holds(list []byte, atom xproto.Atom) bool {
	for word := range slices.Chunk(list, 4) {
		if len(word) == 4 && xproto.Atom(order.Uint32(word)) == atom {
			return true
		}
	}
	return false
}
