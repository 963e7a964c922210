package pywinauto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/uia"
)

// maxWindows bounds the matching of windows between two readings.
const maxWindows = 500

// Reader reads one desktop time after time, and gives its windows lasting handles.
type Reader struct {
	last []window
	next backends.WindowID
}

type window struct {
	backends.Window
	*entry
	// owner is the top-level window that this one is listed under, or its own entry.
	owner *entry
}

// gather appends a window, then those listed under it, which lie above it.
func gather(all []window, e, owner *entry) []window {
	if kind := e.kind(); kind != "" || e == owner {
		if e == owner && kind != backends.PopupWindow {
			kind = backends.MainWindow
		}
		// Windows Forms ends a class name with a number that differs between starts.
		app, _, _ := strings.Cut(e.tag, "-app-")
		listed := backends.Window{Kind: kind, Title: e.attrs["name"], App: app, Bounds: e.bounds()}
		all = append(all, window{listed, e, owner})
	}
	for _, c := range e.children {
		all = gather(all, c, owner)
	}
	return all
}

// identify takes a window for an earlier one of its class that had its title, or else its place.
func (r *Reader) identify(windows []window) {
	for _, same := range []func(a, b window) bool{
		func(a, b window) bool { return a.Title == b.Title && a.Bounds == b.Bounds },
		func(a, b window) bool { return a.Title == b.Title },
		func(a, b window) bool { return a.Bounds == b.Bounds },
	} {
		for i, w := range windows {
			old := slices.IndexFunc(r.last, func(o window) bool {
				return w.ID == 0 && o.tag == w.tag && o.Kind == w.Kind && same(o, w)
			})
			if old >= 0 {
				windows[i].ID = r.last[old].ID
				r.last = slices.Delete(r.last, old, old+1)
			}
		}
	}
	for i := range windows {
		if windows[i].ID == 0 {
			r.next++
			windows[i].ID = r.next
		}
	}
	r.last = slices.Clone(windows)
}

// Read reads a dump. Pinned is the application's main window, or zero.
func (r *Reader) Read(dump string, hints *Hints, pinned backends.WindowID) (*Reading, error) {
	tops, err := parse(dump)
	if err != nil {
		return nil, err
	}
	var windows []window
	for _, top := range slices.Backward(tops) {
		windows = gather(windows, top, top)
	}
	if len(windows) > maxWindows {
		return nil, fmt.Errorf("it has more than %d windows", maxWindows)
	}
	// A drop-down list is listed both under its box and at the top level.
	listed := map[backends.Window]bool{}
	windows = slices.DeleteFunc(windows, func(w window) (twice bool) {
		twice = listed[w.Window] && w.Kind == backends.PopupWindow
		listed[w.Window] = true
		return twice
	})
	r.identify(windows)
	return reading(windows, hints, pinned), nil
}

func reading(windows []window, hints *Hints, pinned backends.WindowID) *Reading {
	var main, front window
	for _, w := range windows {
		if w.ID == pinned {
			main = w
		}
		if w.is("active") && w.Kind != backends.PopupWindow {
			front = w
		}
	}
	reading := &Reading{}
	var own []uia.Window
	for _, w := range windows {
		// A menu names no owner, and is open only in the application that has the keyboard.
		menu := w.Kind == backends.PopupWindow && w.entry == w.owner &&
			(front.owner == main.owner || front.owner == nil)
		w.Ours = main.owner != nil && (w.owner == main.owner || menu)
		if w.Ours {
			modal := w.Kind == backends.DialogWindow && w.owner.isNot("enabled")
			root := element(w.entry, fmt.Sprint("window", w.ID), 0, hints)
			own = append(own, uia.Window{Window: w.Window, Modal: modal, Root: root})
		}
		reading.Windows = append(reading.Windows, w.Window)
		if w.ID == front.ID || front.ID == 0 && menu {
			reading.Front = w.Window
		}
	}
	if main.owner != nil {
		reading.Snapshot, reading.elements = uia.Flatten(own, backends.Showing)
	}
	return reading
}
