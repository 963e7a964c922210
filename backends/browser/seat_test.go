package browser_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/driving"
)

// site serves pages by path, and collects what they pass to tell().
type site struct {
	URL  string
	told chan string
}

func serve(t testing.TB, pages map[string]string) *site {
	s := &site{told: make(chan string, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			text, _ := io.ReadAll(r.Body)
			s.told <- string(text)
			return
		}
		// Another host name makes another site, whose frames get a process of their own.
		page := strings.ReplaceAll(pages[r.URL.Path], "OTHER", strings.Replace(s.URL, "127.0.0.1", "localhost", 1))
		fmt.Fprint(
			w,
			`<!doctype html><meta charset=utf-8><title>Sample</title><script>tell = (text) => navigator.sendBeacon("/", text)</script>`,
			page,
		)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// seat is a backend at a site.
type seat struct {
	*browser.Backend
	*driving.Driver
	*site
	t   testing.TB
	ctx context.Context
}

func visit(t testing.TB, address string, pages map[string]string) *seat {
	t.Helper()
	site := serve(t, pages)
	b := open(t, browser.Options{URL: site.URL, Browser: address})
	return &seat{b, driving.New(t, b), site, t, rig.Context(t)}
}

func (s *seat) wantTold(want string) {
	s.t.Helper()
	select {
	case got := <-s.told:
		if got != want {
			s.t.Fatalf("the page tells %q, want %q", got, want)
		}
	case <-time.After(20 * time.Second):
		s.t.Fatalf("the page does not tell %q", want)
	}
}

func (s *seat) middle(what string) backends.Point {
	s.t.Helper()
	screen, i := s.Find(what)
	return screen.Visible(i).Center()
}
