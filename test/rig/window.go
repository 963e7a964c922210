package rig

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// Window is a top-level window.
type Window struct {
	// ID is the window's id, as xdotool takes it.
	ID    string
	Title string
	// Bounds is the window's inside, on the screen.
	Bounds image.Rectangle
}

func activeWindow(conn *xgb.Conn) (Window, error) {
	root := xproto.Setup(conn).DefaultScreen(conn).Root
	active, err := property(conn, root, "_NET_ACTIVE_WINDOW")
	if err != nil || len(active) < 4 {
		return Window{}, errors.Join(errors.New("no active window"), err)
	}
	id := xproto.Window(xgb.Get32(active))
	title, err := property(conn, id, "_NET_WM_NAME")
	if err != nil {
		return Window{}, err
	}
	size, err := xproto.GetGeometry(conn, xproto.Drawable(id)).Reply()
	if err != nil {
		return Window{}, err
	}
	at, err := xproto.TranslateCoordinates(conn, id, root, 0, 0).Reply()
	if err != nil {
		return Window{}, err
	}
	bounds := image.Rect(0, 0, int(size.Width), int(size.Height)).Add(image.Pt(int(at.DstX), int(at.DstY)))
	return Window{fmt.Sprint(id), strings.TrimSpace(string(title)), bounds}, nil
}

func property(conn *xgb.Conn, w xproto.Window, name string) ([]byte, error) {
	atom, err := xproto.InternAtom(conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return nil, err
	}
	reply, err := xproto.GetProperty(conn, false, w, atom.Atom, xproto.GetPropertyTypeAny, 0, 1024).Reply()
	if err != nil {
		return nil, err
	}
	return reply.Value, nil
}
