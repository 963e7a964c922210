package web_test

import (
	"context"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/web"
	"github.com/reprise/reprise/test/rig"
)

func TestAHugeFormIsRefusedAndTheServerEndsWithTheApplication(t *testing.T) {
	db, err := records.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "clinic.db"))
	rig.Check(t, err)
	defer db.Close()
	ctx, quit := context.WithCancel(t.Context())
	defer quit()
	app, err := clinic.New(ctx, db, clinic.Config{})
	rig.Check(t, err)
	ready := make(chan string)
	ended := make(chan error)
	go func() { ended <- web.Serve(app, "127.0.0.1:0", func(url string) { ready <- url }) }()

	response, err := http.Post(<-ready+"do/edit", "application/x-www-form-urlencoded",
		strings.NewReader("user="+strings.Repeat("a", 1<<20)))
	rig.Check(t, err)
	answer, _ := io.ReadAll(response.Body)
	response.Body.Close()
	if response.StatusCode < http.StatusBadRequest || !strings.Contains(string(answer), "too large") {
		t.Errorf("got %s: %.200s", response.Status, answer)
	}
	quit()
	rig.Check(t, <-ended)
}
