package target

import (
	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/lexicon"
)

// ReadsAsSave reports whether a control's label says that it writes.
func ReadsAsSave(label string) bool {
	return lexicon.Save.HasAny(Words(label))
}

// SavingChord reports whether a chord is the usual shortcut for saving.
func SavingChord(c backends.Chord) bool {
	shortcut := c.Mods&(backends.Ctrl|backends.Meta|backends.Primary) != 0
	return shortcut && (c.Key == "s" || c.Key == backends.Enter)
}
