//go:build linux

package mac

import (
	"os/exec"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
)

// App is an application. Call its methods, apart from Quit and Find, inside Do or an element's handler.
type App struct {
	Name string
	// PID is that of a real process, which does nothing but live as long as the application.
	PID int
	// Frozen makes it answer no message and take no input until it thaws.
	Frozen bool
	// Opaque makes it answer as a program without accessibility does.
	Opaque bool
	// OnKey is offered each key first, and says whether it took it.
	OnKey func(backends.Chord) bool

	mac      *Mac
	process  *desktop.Process
	root     *Element
	menuBar  *Element
	elements map[int]*Element
	// focus holds the first responder of each window.
	focus   map[*Element]*Element
	pending []event
	// pressed is the element that a button is down on.
	pressed   *Element
	pressedAt backends.Point
}

// Launch starts an application with no windows.
func (m *Mac) Launch(name string) *App {
	process, err := desktop.Spawn(exec.Command("sleep", "infinity"))
	rig.Check(m.t, err)
	a := &App{Name: name, PID: process.PID(), mac: m, process: process, focus: map[*Element]*Element{}}
	a.root = &Element{Role: "AXApplication", Title: name, app: a}
	a.elements = map[int]*Element{0: a.root}
	m.Do(func() { m.apps = append(m.apps, a) })
	m.t.Cleanup(a.Quit)
	return a
}

// Quit ends the application.
func (a *App) Quit() {
	a.process.Stop()
	m := a.mac
	m.Do(func() {
		a.Frozen = false
		a.pending = nil
		m.apps = slices.DeleteFunc(m.apps, func(o *App) bool { return o == a })
		m.windows = slices.DeleteFunc(m.windows, func(w *Element) bool { return w.app == a })
		if m.front == a {
			m.front = nil
			if len(m.windows) > 0 {
				m.front = m.windows[len(m.windows)-1].app
			}
		}
	})
}

func (m *Mac) app(pid int) *App {
	if i := slices.IndexFunc(m.apps, func(a *App) bool { return a.PID == pid }); i >= 0 {
		return m.apps[i]
	}
	return nil
}

// Open shows a window, or a sheet or menu that another element holds, and brings the application to the front.
func (a *App) Open(w *Element) {
	a.mac.lastID++
	w.app = a
	w.windowID = a.mac.lastID
	if w.parent == nil {
		w.parent = a.root
	}
	a.mac.windows = append(a.mac.windows, w)
	a.mac.raise(w)
}

// SetMenus fills the menu bar, after the Apple menu.
func (a *App) SetMenus(items ...*Element) {
	if a.menuBar == nil {
		a.menuBar = &Element{Role: "AXMenuBar", Frame: a.mac.menuBarBounds(), parent: a.root}
		a.menuBar.Holding(&Element{Role: "AXMenuBarItem", Title: "Apple"})
	}
	a.menuBar.Holding(append(a.menuBar.children[:1:1], items...)...)
	for i, item := range a.menuBar.children {
		item.Frame = backends.Rect{X: 70 * i, W: 70, H: menuBarSize}
	}
}

// OpenSheet shows a sheet on a window.
func (a *App) OpenSheet(window, sheet *Element) {
	window.Holding(append(window.children, sheet)...)
	a.Open(sheet)
}

// Close takes a window or sheet off the screen and destroys its elements.
func (a *App) Close(w *Element) {
	a.hide(w)
	a.Destroy(w)
}

func (a *App) hide(w *Element) {
	a.mac.windows = slices.DeleteFunc(a.mac.windows, func(o *Element) bool { return o == w })
	w.windowID = 0
}

// Destroy removes an element, and makes the references to it invalid.
func (a *App) Destroy(e *Element) {
	e.parent.children = slices.DeleteFunc(slices.Clone(e.parent.children), func(c *Element) bool { return c == e })
	for gone := range e.All() {
		if gone.id != 0 {
			delete(a.elements, gone.id)
		}
	}
}

// Focus makes an element its window's first responder.
func (a *App) Focus(e *Element) {
	e.allSelected = false
	a.focus[e.up((*Element).topLevel)] = e
}

// windows lists the application's windows, sheets and open menus, top first.
func (a *App) windows(roles ...string) []*Element {
	var found []*Element
	for _, w := range slices.Backward(a.mac.windows) {
		if w.app == a && slices.Contains(roles, w.Role) {
			found = append(found, w)
		}
	}
	return found
}

// focused is the element that takes the application's keys, or nil.
func (a *App) focused() *Element {
	windows := a.windows("AXWindow", "AXSheet")
	if len(windows) == 0 {
		return nil
	}
	if e := a.focus[windows[0]]; e != nil && slices.Contains(slices.Collect(windows[0].All()), e) {
		return e
	}
	return windows[0]
}

// raise brings a window to the top, under its sheet and any modal dialog.
func (m *Mac) raise(w *Element) {
	m.front = w.app
	rank := func(o *Element) int {
		switch {
		case o.layer() > 0:
			return 2 + o.layer()
		case o.Role == "AXSheet" && (o == w || o.parent == w):
			return 2
		case o == w || o == w.parent:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(m.windows, func(a, b *Element) int { return rank(a) - rank(b) })
}

// blocked reports whether a sheet or a modal dialog keeps input from a window.
func (a *App) blocked(w *Element) bool {
	return slices.ContainsFunc(a.windows("AXWindow", "AXSheet"), func(o *Element) bool {
		return o.Role == "AXSheet" && o.parent == w || o.Modal && o != w && w.Role != "AXMenu"
	})
}

// Find gives the middle of the top-most element on screen with a role and a title, caption or value. It waits for one.
func (a *App) Find(role, text string) (at backends.Point) {
	rig.Eventually(a.mac.t, role+" "+text, func() bool {
		a.mac.mu.Lock()
		defer a.mac.mu.Unlock()
		roots := a.windows("AXWindow", "AXSheet", "AXMenu")
		if a.menuBar != nil {
			roots = append(roots, a.menuBar)
		}
		for _, w := range roots {
			for e := range w.All() {
				if e.Role == role && !e.Bounds().Empty() &&
					(e.Title == text || e.Text() == text || e.Caption != nil && e.Caption.Text() == text) {
					at = e.Bounds().Center()
					return true
				}
			}
		}
		return false
	})
	return at
}
