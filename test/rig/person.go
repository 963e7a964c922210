package rig

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"strconv"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// Xdotool runs xdotool on the desktop and gives its output.
func (d *Desktop) Xdotool(args ...string) string {
	d.t.Helper()
	return d.Run("xdotool", args...)
}

// Click moves the pointer to a point of the screen and clicks there.
func (d *Desktop) Click(x, y int) {
	d.t.Helper()
	d.Xdotool("mousemove", strconv.Itoa(x), strconv.Itoa(y), "mousedown", "1", "mouseup", "1")
}

// DoubleClick moves the pointer to a point of the screen and clicks twice.
func (d *Desktop) DoubleClick(x, y int) {
	d.t.Helper()
	d.Xdotool("mousemove", strconv.Itoa(x), strconv.Itoa(y), "click", "--repeat", "2", "--delay", "40", "1")
}

// Type types text at a fast typist's pace. On a busy machine xdotool can garble characters that the
// keyboard layout lacks.
func (d *Desktop) Type(text string) {
	d.t.Helper()
	// xdotool presses Linefeed for a newline, which no keyboard has, and Return for a carriage return.
	d.Xdotool("type", "--", strings.ReplaceAll(text, "\n", "\r"))
}

// Key presses chords in turn, in xdotool's spelling: "ctrl+s", "Return".
func (d *Desktop) Key(chords ...string) {
	d.t.Helper()
	d.Xdotool(append([]string{"key", "--"}, chords...)...)
}

// Window is a top-level window.
type Window struct {
	// ID is the window's id, as xdotool takes it.
	ID    string
	Title string
	// Bounds is the window's inside, on the screen.
	Bounds image.Rectangle
}

// AwaitWindow waits until the window with the keyboard has a title that matches a regular expression.
func (d *Desktop) AwaitWindow(title string) Window {
	d.t.Helper()
	pattern := regexp.MustCompile(title)
	conn, err := xgb.NewConnDisplay(d.Display)
	Check(d.t, err)
	defer conn.Close()
	var w Window
	Eventually(d.t, fmt.Sprintf("a window titled %q", title), func() bool {
		// An error means that the window closed while it was being read.
		w, err = activeWindow(conn)
		return err == nil && pattern.MatchString(w.Title)
	})
	return w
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
