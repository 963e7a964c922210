package vnc

import (
	"testing"
	"time"

	"github.com/reprise/reprise/backends/internal/keysym"
)

func TestDeadKeysTypeWhatTheDesktopGets(t *testing.T) {
	const acute, circumflex, tilde = 0xfe51, 0xfe52, 0xfe53
	for want, keys := range map[string][]keysym.Sym{
		"ê": {circumflex, 'e'}, "^": {circumflex, ' '}, "~": {tilde, tilde}, "^2": {circumflex, '2'},
		"ấ": {acute, circumflex, 'a'}, "Ée": {acute, keysym.Shift, 'E', 'e'},
	} {
		p, got := viewerInput{}, ""
		for _, key := range keys {
			for _, e := range append(p.key(key, true, time.Time{}), p.key(key, false, time.Time{})...) {
				got += e.Text
			}
		}
		if got != want {
			t.Errorf("%x types %q, want %q", keys, got, want)
		}
	}
}
