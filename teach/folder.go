package teach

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
	"github.com/reprise/reprise/internal/atomicfile"
)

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

// LoadRecording reads a recording's folder.
func LoadRecording(dir string) (*Recording, error) {
	r, err := readRecording(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable recording: %w", dir, err)
	}
	return r, nil
}

func readRecording(dir fs.FS) (*Recording, error) {
	left := int64(maxRecording)
	read := func(name string) ([]byte, error) {
		info, err := fs.Stat(dir, name)
		if err != nil {
			return nil, err
		}
		left -= info.Size()
		if left < 0 || !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a file, or takes it past %d MB", name, maxRecording>>20)
		}
		return fs.ReadFile(dir, name)
	}
	data, err := read(recordingFile)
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
		picture, err := read(pictureFile(screen))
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
		if slices.ContainsFunc(s.Nodes, func(n backends.Node) bool {
			return n.Parent < 0 && (n.Role == backends.RoleRow || n.Role == backends.RoleCell)
		}) {
			return fmt.Errorf("screen %d has a row outside any list", i)
		}
	}
	for i, a := range r.Actions {
		if min(a.Before, a.After, a.Node+1, a.Mark) < 0 || max(a.Before, a.After) >= len(r.Screens) ||
			max(a.Node, 0) >= len(r.Screens[a.Before].Nodes) {
			return fmt.Errorf("action %d refers to nothing", i+1)
		}
	}
	if r.Evidence != nil {
		return r.Evidence.Validate()
	}
	return nil
}
