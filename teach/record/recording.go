package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/atomicfile"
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
	// Evidence is what was written in each interval; see [Timing]. It is nil when no database was watched.
	Evidence *learn.Capture `json:"evidence,omitempty"`
	// Pictures are PNG files of the screens, by position in Screens.
	Pictures map[int][]byte `json:"-"`
}

// Save writes the recording into a folder that only its owner can read.
func (r *Recording) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for screen, picture := range r.Pictures {
		if err := os.WriteFile(filepath.Join(dir, pictureFile(screen)), picture, 0o600); err != nil {
			return err
		}
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, recordingFile), data, 0o600)
}

func pictureFile(screen int) string { return fmt.Sprintf("screen-%03d.png", screen) }

// Load reads a recording's folder.
func Load(dir string) (*Recording, error) {
	r, err := Read(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable recording: %w", dir, err)
	}
	return r, nil
}

// Read is Load for any file system.
func Read(dir fs.FS) (*Recording, error) {
	folder := boundedFolder{dir: dir, left: maxRecording}
	data, err := folder.read(recordingFile)
	if err != nil {
		return nil, err
	}
	r := &Recording{Pictures: map[int][]byte{}}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, err
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	for screen := range r.Screens {
		picture, err := folder.read(pictureFile(screen))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if size, _ := png.DecodeConfig(bytes.NewReader(picture)); size.Width*size.Height > maxPixels {
			return nil, fmt.Errorf("%s has more than %d pixels", pictureFile(screen), maxPixels)
		}
		r.Pictures[screen] = picture
	}
	return r, nil
}

// boundedFolder reads files up to a limit on all of them together.
type boundedFolder struct {
	dir  fs.FS
	left int64
}

func (f *boundedFolder) read(name string) ([]byte, error) {
	info, err := fs.Stat(f.dir, name)
	if err != nil {
		return nil, err
	}
	f.left -= info.Size()
	if f.left < 0 || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file, or takes it past %d MB", name, maxRecording>>20)
	}
	return fs.ReadFile(f.dir, name)
}

func (r *Recording) validate() error {
	switch {
	case r.Version != recordingVersion:
		return fmt.Errorf("its version is %d, and this release reads %d", r.Version, recordingVersion)
	case len(r.Actions) == 0 || len(r.Actions) > maxEvents:
		return fmt.Errorf("it has %d actions, and must have from 1 to %d", len(r.Actions), maxEvents)
	}
	for i, s := range r.Screens {
		if s == nil || s.Snapshot == nil {
			return fmt.Errorf("screen %d is empty", i)
		}
		if err := s.Validate(); err != nil {
			return err
		}
		if slices.ContainsFunc(s.Nodes, isLooseRow) {
			return fmt.Errorf("screen %d has a row outside any list", i)
		}
	}
	for i, a := range r.Actions {
		if !r.has(a) {
			return fmt.Errorf("action %d refers to nothing", i+1)
		}
	}
	if r.Evidence != nil {
		return r.Evidence.Validate()
	}
	return nil
}

func isLooseRow(n backends.Node) bool {
	return n.Parent < 0 && (n.Role == backends.RoleRow || n.Role == backends.RoleCell)
}

// has reports whether the recording holds the screens and the element that an action refers to.
func (r *Recording) has(a Action) bool {
	if min(a.Before, a.After, a.Interval) < 0 || max(a.Before, a.After) >= len(r.Screens) {
		return false
	}
	needsElement := a.Kind == bundles.Choose || a.Kind == bundles.Check || a.Kind == bundles.HandOver ||
		a.Kind == bundles.Read
	if a.Node < -1 || a.Node < 0 && needsElement {
		return false
	}
	return max(a.Node, 0) < len(r.Screens[a.Before].Nodes)
}
