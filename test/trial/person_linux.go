package trial

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/test/rig"
)

// A practised clerk's pace. No demonstration counts on these times for something to show.
const (
	keyInterval = 80 * time.Millisecond
	reaction    = 400 * time.Millisecond
	lookOver    = time.Second
)

// patience bounds each wait for something to show. It allows for an application's start on a loaded machine.
const patience = time.Minute

// Person works an application with the real mouse and keyboard. They aim at places in the window that has the
// keyboard, counted from its top left corner, and read its text from the pixels.
type Person struct {
	// Page aims in a web application, and is nil for any other.
	Page *Page

	session  *Session
	display  *xgb.Conn
	folder   string
	pictures int
}

func newPerson(s *Session, folder string) *Person {
	display, err := xgb.NewConnDisplay(s.Display)
	rig.Check(s.T, err)
	s.T.Cleanup(display.Close)
	return &Person{session: s, display: display, folder: folder}
}

// Window waits until the window with the keyboard has a title that matches a regular expression.
func (p *Person) Window(title string) {
	p.session.T.Helper()
	pattern := regexp.MustCompile(title)
	p.await("a window titled "+title, func() bool { return pattern.MatchString(p.window().Title) })
	p.Consider()
}

// Maximize makes the window fill the screen.
func (p *Person) Maximize() {
	p.session.T.Helper()
	p.session.Run("wmctrl", "-r", ":ACTIVE:", "-b", "add,maximized_vert,maximized_horz")
	p.await("the window to fill the screen", func() bool { return p.window().Bounds.Dx() == p.screen().Dx() })
}

// See waits until some text shows with its middle at about this place.
func (p *Person) See(text string, x, y int) {
	p.session.T.Helper()
	var last *image.Gray
	p.await(fmt.Sprintf("%q at %d,%d", text, x, y), func() bool {
		patch := p.capture(textBox(text).Add(p.onScreen(x, y)))
		if patch == nil || last != nil && bytes.Equal(patch.Pix, last.Pix) {
			return false
		}
		last = patch
		return p.reads(patch, text)
	})
}

// PressUntil presses a chord again and again, until some text shows with its middle at about this place.
func (p *Person) PressUntil(chord, text string, x, y int) {
	p.session.T.Helper()
	p.await(fmt.Sprintf("%q at %d,%d", text, x, y), func() bool {
		p.Press(chord)
		p.Consider()
		patch := p.capture(textBox(text).Add(p.onScreen(x, y)))
		return patch != nil && p.reads(patch, text)
	})
}

func (p *Person) reads(patch *image.Gray, text string) bool {
	return resembles(p.recognize(legible(patch)), text) || resembles(p.recognize(enlarged(patch)), text)
}

// Click waits for some text, and clicks it.
func (p *Person) Click(text string, x, y int) {
	p.session.T.Helper()
	p.See(text, x, y)
	p.ClickAt(x, y)
}

// ClickAt clicks a place that has no text, such as an empty field.
func (p *Person) ClickAt(x, y int) {
	p.session.T.Helper()
	p.click(p.onScreen(x, y))
}

// Type types text.
func (p *Person) Type(text string) {
	p.session.T.Helper()
	time.Sleep(reaction)
	p.session.Xdotool("type", "--delay", fmt.Sprint(keyInterval.Milliseconds()), "--", text)
}

// Press presses chords in turn, in xdotool's spelling.
func (p *Person) Press(chords ...string) {
	p.session.T.Helper()
	for _, chord := range chords {
		time.Sleep(reaction)
		p.session.Key(chord)
	}
}

// Replace selects what a field holds, and types over it.
func (p *Person) Replace(text string) {
	p.session.T.Helper()
	p.Press("ctrl+a")
	p.Type(text)
}

// Consider takes the time that a person needs to look a new screen over.
func (p *Person) Consider() {
	time.Sleep(lookOver)
}

func (p *Person) click(at image.Point) {
	p.session.T.Helper()
	p.point(at)
	time.Sleep(reaction)
	p.picture("click")
	p.session.Xdotool("click", "1")
}

func (p *Person) point(at image.Point) {
	p.session.Xdotool("mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y))
}

func (p *Person) await(what string, holds func() bool) {
	p.session.T.Helper()
	if !within(patience, holds) {
		p.picture("gave-up")
		p.session.T.Fatalf("the person gave up waiting for %s in %q; see %s", what, p.window().Title, p.folder)
	}
}

func (p *Person) window() rig.Window {
	return p.session.AwaitWindow("")
}

func (p *Person) onScreen(x, y int) image.Point {
	return p.window().Bounds.Min.Add(image.Pt(x, y))
}

func (p *Person) screen() image.Rectangle {
	screen := xproto.Setup(p.display).DefaultScreen(p.display)
	return image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels))
}

// picture keeps the screen in the task's folder, numbered in order.
func (p *Person) picture(name string) {
	p.pictures++
	var file bytes.Buffer
	rig.Check(p.session.T, rig.Screenshot(p.session.Display, &file))
	path := filepath.Join(p.folder, fmt.Sprintf("%02d-%s.png", p.pictures, name))
	rig.Check(p.session.T, os.WriteFile(path, file.Bytes(), 0o600))
}

// capture gives a part of the screen in grey, or nil for one that is off the screen.
func (p *Person) capture(box image.Rectangle) *image.Gray {
	box = box.Intersect(p.screen())
	if box.Empty() {
		return nil
	}
	root := xproto.Drawable(xproto.Setup(p.display).DefaultScreen(p.display).Root)
	reply, err := xproto.GetImage(p.display, xproto.ImageFormatZPixmap, root,
		int16(box.Min.X), int16(box.Min.Y), uint16(box.Dx()), uint16(box.Dy()), ^uint32(0)).Reply()
	rig.Check(p.session.T, err)
	patch := image.NewGray(image.Rectangle{Max: box.Size()})
	for i := range patch.Pix {
		pixel := reply.Data[4*i:]
		patch.Pix[i] = uint8((int(pixel[0]) + int(pixel[1]) + int(pixel[2])) / 3)
	}
	return patch
}

// recognize reads a patch with Tesseract.
func (p *Person) recognize(patch *image.Gray) string {
	var file bytes.Buffer
	rig.Check(p.session.T, png.Encode(&file, patch))
	cmd := p.session.Program([]string{"OMP_THREAD_LIMIT=1"}, "tesseract", "stdin", "stdout", "--psm", "6")
	cmd.Stdin = &file
	return rig.Output(p.session.T, cmd)
}
