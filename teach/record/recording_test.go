package record_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig/script"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

const recordingFile = "recording.json"

func recorded() *record.Recording {
	const list = `window "App"
  table | Code | Name
    row ref="ann" | C-1 | Ann
  canvas label="Map" ref="map"`
	r, _ := script.Start(list).
		Clicks("ann").
		Sees(script.Form("", "", "name")).
		Types("Ann\tLeeds").
		Sees(script.Form("Ann", "Leeds", "town")).
		Clicks("save").
		Compile(nil)
	return r
}

func TestARecordingPastItsLimitsIsRefused(t *testing.T) {
	var picture bytes.Buffer
	rig.Check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	vast := picture.Bytes() // Its header alone claims the size.
	binary.BigEndian.PutUint64(vast[16:], 1<<48|1<<16)
	binary.BigEndian.PutUint32(vast[29:], crc32.ChecksumIEEE(vast[12:29]))
	for want, spoil := range map[string]func(file string) error{
		"past 1024 MB": func(file string) error { return os.Truncate(file, record.MaxRecording+1) },
		"not a file":   func(file string) error { return errors.Join(os.Remove(file), os.Mkdir(file, 0o700)) },
		"pixels": func(file string) error {
			return os.WriteFile(filepath.Join(filepath.Dir(file), "screen-000.png"), vast, 0o600)
		},
		"exceeded max depth": func(file string) error { return os.WriteFile(file, bytes.Repeat([]byte("["), 1<<20), 0o600) },
		"0 actions":          func(file string) error { return os.WriteFile(file, []byte(`{"version": 1}`), 0o600) },
	} {
		dir := t.TempDir()
		rig.Check(t, recorded().Save(dir))
		_, err := record.Load(dir)
		rig.Check(t, errors.Join(err, spoil(filepath.Join(dir, recordingFile))))
		if _, err := record.Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// The edits change digits and names in a whole recording, which random bytes would seldom leave readable.
func FuzzRecording(f *testing.F) {
	r := recorded()
	plain, err := json.Marshal(r)
	rig.Check(f, err)
	text := func(s string) source.Value { return source.Value{Kind: source.Text, Text: s} }
	r.Evidence = &learn.Capture{
		Actions: []source.Diff{
			{
				Changes: []source.Change{
					{Table: "customer", After: source.Row{"name": text("Ann"), "town_id": text("Leeds")}},
				},
			},
		},
		Tables: map[string]*source.Table{
			"customer": {
				Name: "customer",
				ForeignKeys: []source.ForeignKey{
					{Columns: []string{"town_id"}, Table: "town", References: []string{"id"}},
				},
			},
		},
	}
	proved, err := json.Marshal(r)
	rig.Check(f, err)
	for _, data := range [][]byte{plain, proved} {
		for _, edit := range [][2]string{
			{"", ""},
			{`"node":`, `"node":-1,"x":`},
			{`"kind":"click"`, `"kind":"drag"`},
			{`"kind":"type"`, `"kind":"check"`},
			{`"role":"table"`, `"role":"group"`},
			{`"role":"window"`, `"role":"row"`},
			{`"role":"window"`, `"role":"cell"`},
			{`"role":"row"`, `"role":"group"`},
			{`"role":"button"`, `"role":"cell"`},
			{`"nodes":`, `"x":`},
			{`"windows":`, `"x":`},
			{`"mark":0`, `"mark":-7`},
			{`"mark":0`, `"mark":99`},
			{`["id"]`, `[]`},
			{`["town_id"]`, `[]`},
		} {
			f.Add(data, edit[0], edit[1])
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, old, replacement string) {
		if old != "" {
			data = bytes.ReplaceAll(data, []byte(old), []byte(replacement))
		}
		r, err := record.Read(fstest.MapFS{recordingFile: {Data: data}})
		if err != nil {
			return
		}
		if b, err := compile.Bundle(r, ""); err == nil && len(b.Flow.Steps) == 0 {
			t.Error("a bundle with no steps")
		}
	})
}
