package teach

import (
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier/learn"
)

const (
	recordingVersion = 1
	recordingFile    = "recording.json"
	// maxRecording bounds a recording's files together. An hour's work on full-HD screens takes about 200 MB.
	maxRecording = 1 << 30
	// maxPixels is a picture of four 8K screens.
	maxPixels = 1 << 27
)

// Recording is one demonstration. It holds records' data, so it stays in the state folder.
type Recording struct {
	Version int `json:"version"`
	// Flow holds what the flow says of the application, and no parameters or steps.
	Flow bundles.Flow `json:"flow"`
	// Params are the values that the person named, by name.
	Params  map[string]string `json:"params,omitempty"`
	Actions []Action          `json:"actions"`
	Screens []*target.Screen  `json:"screens"`
	// Evidence is what each action wrote. It is nil when no database was watched.
	Evidence *learn.Evidence `json:"evidence,omitempty"`
	// Pictures are PNG files of the screens, by position in Screens.
	Pictures map[int][]byte `json:"-"`
}

// Action is one thing that the person did.
type Action struct {
	Kind bundles.Action `json:"kind"`
	// Before and After are positions in Recording.Screens.
	Before int `json:"before"`
	After  int `json:"after"`
	// Node is the element acted on, in Before, or -1. For a key it is the one that had the focus.
	Node int            `json:"node"`
	At   backends.Point `json:"at,omitzero"`
	// To is where a drag ended.
	To backends.Point `json:"to,omitzero"`
	// Text is a field's final text or the option chosen. A secret has none.
	Text string `json:"text,omitempty"`
	// Choices are the options that were offered, when all of them were seen.
	Choices []string `json:"choices,omitempty"`
	Secret  bool     `json:"secret,omitempty"`
	// Param is the name that the person gave to a secret.
	Param   string         `json:"param,omitempty"`
	Checked bool           `json:"checked,omitempty"`
	Chord   backends.Chord `json:"chord,omitzero"`
	DX      int            `json:"dx,omitempty"`
	DY      int            `json:"dy,omitempty"`
	// Mark is the first stretch of Evidence that began with this action or after it.
	Mark int `json:"mark"`
	// Reach is the first stretch that may hold what it wrote. It is less than Mark when the recorder was behind.
	Reach int `json:"reach"`
	// Held is set when the application had not yet seen the action when its mark was made.
	Held bool `json:"held,omitempty"`
	// Overtaken is set when After may already show what the next action did.
	Overtaken bool `json:"overtaken,omitempty"`
	// Took is how long elements went on coming and going afterwards.
	Took time.Duration `json:"took,omitempty"`
}

func (a *Action) fills() bool {
	return a.Kind == bundles.Type || a.Kind == bundles.Choose || a.Kind == bundles.Check
}

func (a *Action) presses(key backends.Key) bool {
	return a.Kind == bundles.Press && a.Chord.Key == key && a.Chord.Mods&^backends.Shift == 0
}
