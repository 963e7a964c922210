package gtk

import (
	"errors"
	"runtime"

	"github.com/ebitengine/purego"

	"github.com/reprise/reprise/practice/ui"
)

// The styles use the theme's colours only, so a dark theme works.
const css = `
.heading { font-size: 130%; font-weight: bold; }
.padded { padding: 8px 12px; }
.sheet { padding: 12px; }
textview { padding: 6px; }`

// face is the window and what it shows.
type face struct {
	app       ui.App
	window    object
	shortcuts object
	title     string
	root      *node
	dialog    *node
	mapped    bool
	// drawing is set while the face itself changes widgets, whose signals then are not a person's input.
	drawing bool
}

// Run shows the application until it quits or its window is closed. It calls ready once the window is
// up. A process can call Run once.
func Run(app ui.App, ready func()) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := load(); err != nil {
		return err
	}
	c.GSetPrgname("riverside-clinic")
	if !c.GtkInitCheck(0, 0) {
		return errors.New(
			"the practice app cannot open a display; set DISPLAY, or try `reprise demo`, which starts its own",
		)
	}
	c.GtkSettingsGetDefault().flag("gtk-enable-animations", false)
	styles := create("css_provider")
	c.GtkCssProviderLoadFromData(styles, css, -1, 0)
	c.GtkStyleContextAddProviderForScreen(c.GdkScreenGetDefault(), styles, appPriority)

	f := &face{app: app, shortcuts: create("accel_group")}
	f.window = create(
		"window",
	).number("default-width", 900).
		number("default-height", 620).
		number("window-position", centerOnScreen)
	c.GtkWindowAddAccelGroup(f.window, f.shortcuts)
	f.window.on("delete-event", c.GtkMainQuit).on("map-event", func() {
		if !f.mapped {
			f.mapped = true
			f.draw()
			c.GIdleAdd(once(ready), 0)
		}
	})
	f.draw()
	f.window.flag("visible", true)

	go func() {
		draw := once(f.draw)
		for range app.Updates() {
			c.GIdleAdd(draw, 0)
		}
		c.GIdleAdd(once(c.GtkMainQuit), 0)
	}()
	c.GtkMain()
	return nil
}

// once makes an idle callback that runs one time for each time that it is added.
func once(work func()) uintptr {
	return purego.NewCallback(func(uintptr) uintptr {
		work()
		return 0
	})
}

// draw brings the windows into line with the application's view.
func (f *face) draw() {
	f.drawing = true
	defer func() { f.drawing = false }()
	view := f.app.View()
	if view.Title != f.title {
		f.title = view.Title
		f.window.text("title", f.title)
	}
	if f.root == nil {
		f.root = f.build(view.Root, nil)
		f.window.holding(f.root.outer.number("spacing", 0))
	}
	f.update(f.root, view.Root, true)

	if f.dialog != nil && (view.Dialog == nil || !f.dialog.fits(view.Dialog)) {
		f.dialog.destroy()
		f.dialog = nil
	}
	// A dialog is placed over its parent, so it waits until that is on the screen.
	if view.Dialog != nil && f.mapped {
		if f.dialog == nil {
			f.dialog = f.build(view.Dialog, nil)
		}
		f.update(f.dialog, view.Dialog, true)
		f.dialog.outer.flag("visible", true)
	}
}

// input makes a signal handler that passes a person's input on and draws the result.
func (f *face) input(pass func()) func() {
	return func() {
		if !f.drawing {
			pass()
			f.draw()
		}
	}
}
