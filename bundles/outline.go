package bundles

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/reprise/reprise/backends"
)

// ScreensFile holds the outlines. A bundle runs without it, but little can then be repaired.
const ScreensFile = "screens.json"

// maxObjects bounds the memory that outlines take. An element is two objects, so 50 screens of 10,000 controls fit.
const maxObjects = 1 << 20

// Outline is one screen of the demonstration with its controls and without any record's data. Repair
// compares a changed screen with it.
type Outline struct {
	// Picture names the bundle's picture of it, which starts at the outline's origin. It may be empty.
	Picture string `json:"picture,omitempty"`
	backends.Snapshot
}

// MarshalOutlines writes outlines with one element a line, so that they compare well in git.
func MarshalOutlines(outlines []Outline) ([]byte, error) {
	data, err := json.Marshal(outlines)
	data = bytes.ReplaceAll(data, []byte(`{"ref":"",`), []byte("\n{"))
	return append(data, '\n'), err
}

func parseOutlines(name string, data []byte) ([]Outline, error) {
	if data == nil {
		return nil, nil
	}
	if bytes.Count(data, []byte("{")) > maxObjects {
		return nil, fmt.Errorf("%s holds more than %d objects", name, maxObjects)
	}
	damaged := func(err error) error {
		return fmt.Errorf("%s is damaged; compile the recording again, or remove the file: %w", name, err)
	}
	var outlines []Outline
	if err := json.Unmarshal(data, &outlines); err != nil {
		return nil, damaged(err)
	}
	for i := range outlines {
		if err := outlines[i].Validate(); err != nil {
			return nil, damaged(err)
		}
	}
	return outlines, nil
}
