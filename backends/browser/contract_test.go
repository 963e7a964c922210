package browser_test

import (
	"context"
	"net/http/httptest"
	"testing"

	"github.com/reprise/reprise/backends/backendtest"
	"github.com/reprise/reprise/backends/browser"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/web"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

func open(t testing.TB, o browser.Options) *browser.Backend {
	t.Helper()
	b, err := browser.Open(rig.Context(t), o)
	rig.Check(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func TestContract(t *testing.T) {
	t.Parallel()
	model := clinicrig.Model(t, dbrig.SQLite(t).URL, clinic.Config{SignedIn: true})
	server := httptest.NewServer(web.Handler(model))
	defer server.Close()
	address, quit := chromium.Start(t, nil)
	o := browser.Options{URL: server.URL, Browser: address}
	b := open(t, o)
	person := open(t, o)
	windows, err := b.Windows(t.Context())
	rig.Check(t, err)
	rig.Check(t, b.Attach(t.Context(), windows[0].ID))
	clinicrig.Contract(t, &backendtest.Subject{
		Backend: b, Window: windows[0].ID, Person: person.Send,
		Stored: func(context.Context) (string, error) { return model.View().Root.Find(clinic.NoteField).Value, nil },
	}, quit)
}
