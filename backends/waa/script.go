package waa

import (
	_ "embed"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/pywinauto"
)

//go:embed guest.py
var script string

// scriptCall is the argument of the script's main. Do names one of its functions.
type scriptCall struct {
	Do    string
	Input *input `json:",omitzero"`
	// Window is the one to bring to the front.
	Window backends.Window `json:",omitzero"`
	// Last ends a recording.
	Last bool
	// Key names one that is to be agreed, under the host's RSA Modulus.
	Key     string `json:",omitzero"`
	Modulus []byte `json:",omitzero"`
	// Sealed is the real call, when that or its answer holds text.
	Sealed sealedCall `json:",omitzero"`
}

// holdsText reports whether the call or its answer has what was typed, which may be a password.
func (c scriptCall) holdsText() bool {
	return c.Do == "poll" || c.Do == "clipboard" || c.Input != nil && c.Input.Text != nil
}

// scriptResult is what the script's functions return. Each sets a few fields.
type scriptResult struct {
	eventBatch
	Text  string
	Hints pywinauto.Hints
	// Idle is the seconds since a person last pressed a key or a button, if one has.
	Idle *float64
	// Sealed is the real result of a sealed call, or a new key.
	Sealed []byte
}
