//go:build darwin || linux

package macos

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// window is a window on screen.
type window struct {
	apple.Window
	// decoration is set for a window of ours that holds no elements, such as a tooltip or the shade behind a sheet.
	decoration bool
}

// treeWindows is what the last reading of the tree found out about the application's windows.
type treeWindows struct {
	snapshot backends.Snapshot
	// listed holds each window that the application had then, decorations too.
	listed  []window
	menuBar backends.Window
}

func (t *treeWindows) lists(id backends.WindowID) bool {
	return slices.ContainsFunc(t.listed, func(w window) bool { return w.ID == id })
}

func (t *treeWindows) holds(w window) bool {
	_, ok := t.snapshot.Window(w.ID)
	return ok
}

// guessKind goes by what the window server knows. A sheet is an untitled window above another of its application.
func guessKind(w apple.Window, below []apple.Window) backends.WindowKind {
	sibling := func(o apple.Window) bool { return o.PID == w.PID && o.Layer == apple.NormalLayer }
	switch {
	case w.Layer > apple.ModalLayer:
		return backends.PopupWindow
	case w.Layer != apple.NormalLayer || w.Title == "" && slices.ContainsFunc(below, sibling):
		return backends.DialogWindow
	}
	return backends.MainWindow
}

func only(windows []window, keep func(window) bool) []window {
	return slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return !keep(w) })
}

// plain gives windows from bottom to top, without decorations.
func plain(windows []window) []backends.Window {
	var all []backends.Window
	for _, w := range slices.Backward(windows) {
		if !w.decoration {
			all = append(all, w.Window.Window)
		}
	}
	return all
}

// nearest finds the window with an element's frame, since no public call names an element's window.
// The two are read at different moments, so a moving window need only overlap. It is -1 when there is none.
func nearest(windows []window, frame backends.Rect) int {
	best, most := -1, 0.5
	for i, w := range windows {
		if share := w.Bounds.Overlap(frame); share > most {
			best, most = i, share
		}
	}
	return best
}

// sameTitle compares a window's AXTitle with the window server's name for it, which lacks a subtitle.
func sameTitle(title, name string) bool { return name != "" && strings.HasPrefix(title, name) }
