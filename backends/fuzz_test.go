package backends

import "testing"

func FuzzChord(f *testing.F) {
	for _, text := range []string{"ctrl+shift+s", "Enter", "alt+É", "ctrl++", "primary+F12"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var chord, again Chord
		if chord.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(chord.String())); err != nil || again != chord {
			t.Fatalf("%q reads as %v, and that as %v: %v", text, chord, again, err)
		}
	})
}
