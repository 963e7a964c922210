//go:build linux

package macos_test

import (
	"context"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/backendtest"
	"github.com/reprise/reprise/backends/macos"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/mac"
)

func subject(t *testing.T, b backends.Backend, m *mac.Mac, title string, stored func() string) *backendtest.Subject {
	windows, err := b.Windows(t.Context())
	rig.Check(t, err)
	w, err := target.Pin(windows, title, "")
	rig.Check(t, err)
	rig.Check(t, b.Attach(t.Context(), w.ID))
	return &backendtest.Subject{
		Backend: b, Window: w.ID,
		Person: func(_ context.Context, in backends.Input) error { m.Perform(in); return nil },
		Stored: func(context.Context) (text string, _ error) { m.Do(func() { text = stored() }); return text, nil },
	}
}

func TestContract(t *testing.T) {
	for name, corner := range map[string]backends.Point{"on a Retina display": mac.ClinicCorner, "at negative coordinates": {X: -1400, Y: -250}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := mac.New(t, mac.Retina, aboveLeft)
			model := clinicrig.Model(t, dbrig.SQLite(t).URL, signedIn)
			app := m.Show(clinic.Name, model, corner)
			other := m.Launch("Notes")
			m.Do(func() { other.Open(&mac.Element{Role: "AXWindow", Title: "Shopping", Frame: sampleWindow}) })
			b, err := macos.Open(t.Context(), options(m))
			rig.Check(t, err)
			defer b.Close()
			note := func() string { return model.View().Root.Find(clinic.NoteField).Value }
			clinicrig.Contract(t, subject(t, b, m, clinic.Name, note), app.Quit)
		})
	}
}

func TestContractWithoutATree(t *testing.T) {
	t.Parallel()
	m := mac.New(t)
	editor := m.Launch("Editor")
	text := &mac.Element{Role: "AXTextArea", Frame: backends.Rect{Y: 28, W: 400, H: 272}}
	m.Do(func() {
		editor.Open((&mac.Element{Role: "AXWindow", Title: "Untitled", Frame: sampleWindow}).Holding(text))
	})
	screen, err := macos.OpenScreen(t.Context(), options(m))
	rig.Check(t, err)
	defer screen.Close()
	rig.Contract(t, subject(t, screen, m, "Untitled", text.Text), backendtest.Core)
}
