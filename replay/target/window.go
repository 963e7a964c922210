package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/words"
)

// ErrNoWindow says that the application is not running.
var ErrNoWindow = errors.New("no window is titled")

// Pin picks the application's window by its title, and by its program when app is given. A title
// that has the name as one of its parts beats one that merely contains it, as a terminal's may. Of several
// windows of one process it is the top one: all are pinned with it, and each step must still fit only one element.
func Pin(windows []backends.Window, title, app string) (backends.Window, error) {
	tests := []func(backends.Window) bool{
		func(w backends.Window) bool { return titled(w.Title, title) },
		func(w backends.Window) bool {
			return strings.Contains(strings.ToLower(w.Title), strings.ToLower(title))
		},
	}
	for _, test := range tests {
		var found []backends.Window
		for _, w := range windows {
			if w.Kind != backends.PopupWindow && (app == "" || strings.EqualFold(w.App, app)) && test(w) {
				found = append(found, w)
			}
		}
		found = withoutOwnDialogs(found)
		if len(found) > 0 && oneProcess(found) {
			return found[len(found)-1], nil
		}
		if len(found) > 1 {
			var titles []string
			for _, w := range found {
				titles = append(titles, fmt.Sprintf("%q", w.Title))
			}
			return backends.Window{}, fmt.Errorf("%d windows match %q: %s; close all but one", len(found), title,
				words.List(titles))
		}
	}
	return backends.Window{}, fmt.Errorf("%w %q; start the application first", ErrNoWindow, title)
}

// oneProcess reports whether some windows are known to be one process's.
func oneProcess(windows []backends.Window) bool {
	pid := windows[0].PID
	foreign := func(w backends.Window) bool { return pid == 0 || w.PID != pid }
	return !slices.ContainsFunc(windows[1:], foreign)
}

// withoutOwnDialogs drops each dialog whose application has a main window, or an earlier dialog, in the list.
func withoutOwnDialogs(windows []backends.Window) []backends.Window {
	var kept []backends.Window
	for i, w := range windows {
		sibling := func(o backends.Window) bool { return o.PID == w.PID }
		main := func(o backends.Window) bool { return sibling(o) && o.Kind == backends.MainWindow }
		owned := slices.ContainsFunc(windows, main) || slices.ContainsFunc(windows[:i], sibling)
		if w.Kind == backends.MainWindow || !owned {
			kept = append(kept, w)
		}
	}
	return kept
}
