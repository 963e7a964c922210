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
	f.window = create("window").number("default-width", 900).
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
