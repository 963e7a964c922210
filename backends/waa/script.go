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
}

// scriptResult is what the script's functions return. Each sets a few fields.
type scriptResult struct {
	eventBatch
	Text  string
	Hints pywinauto.Hints
	// Idle is the seconds since a person last pressed a key or a button, if one has.
	Idle *float64
}
