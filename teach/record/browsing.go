package record

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// browserKeys, with a modifier, go back, to another tab or to the address bar. A page sees them too.
var browserKeys = strings.Fields("left right [ ] tab pageup pagedown l d 1 2 3 4 5 6 7 8 9")

// foldBrowserKeys joins those keys to what the browser then did.
func foldBrowserKeys(_ *Timeline, gestures []gesture) []gesture {
	for i := len(gestures) - 1; i > 0; i-- {
		key, done := &gestures[i-1], &gestures[i]
		browses := done.Kind == bundles.Back || done.Kind == bundles.SwitchTab || done.Kind == bundles.OpenPage
		if browses && key.Kind == bundles.Press && key.Chord.Mods&^backends.Shift != 0 &&
			slices.Contains(browserKeys, string(key.Chord.Key)) {
			done.first = key.first
			done.reading = key.reading
			gestures = slices.Delete(gestures, i-1, i)
		}
	}
	return gestures
}
