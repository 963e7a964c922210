package evals

import (
	"image"
	"strings"
	"testing"
	"unicode"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/evals/agent"
)

// characters are what the keys that stand for one would type.
var characters = map[backends.Key]string{backends.Enter: "\n", backends.Tab: "\t"}

func FuzzAnAgentsTextIsTypedWholeOrNotAtAll(f *testing.F) {
	f.Add("Zoë\r\n\tb\n")
	f.Add("a\u0085\x1b")
	f.Fuzz(func(t *testing.T, text string) {
		inputs, err := inputsFor(agent.Action{Kind: agent.Type, Text: text}, image.Rectangle{})
		var typed strings.Builder
		for _, in := range inputs {
			if chord, pressed := in.(backends.Chord); pressed {
				typed.WriteString(characters[chord.Key])
			} else if part := string(in.(backends.Text)); part != "" && !strings.ContainsFunc(part, unicode.IsControl) {
				typed.WriteString(part)
			}
		}
		if err == nil && typed.String() != strings.ReplaceAll(text, "\r\n", "\n") || err != nil && len(inputs) > 0 {
			t.Errorf("%q becomes %q: %v", text, inputs, err)
		}
	})
}
