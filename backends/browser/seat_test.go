package browser_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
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

// story records a person, and words each event but releases with the element that took it.
func (s *seat) story(person func()) []string {
	s.t.Helper()
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	screen, _ := s.Find("{role: window}")
	nodes := screen.Nodes
	var story []string
	rig.Check(s.t, s.Record(ctx, func(e backends.Event) {
		if e.Held {
			now, err := s.Snapshot(s.ctx, backends.Showing)
			rig.Check(s.t, err)
			nodes = append(nodes, now.Nodes...)
		}
		name := ""
		if i := slices.IndexFunc(nodes, func(n backends.Node) bool { return n.Ref == e.Target }); i >= 0 {
			name = nodes[i].Name + nodes[i].Label
		}
		switch e.Kind {
		case backends.Listening:
			go func() { defer stop(); person() }()
		case backends.ButtonDown:
			story = append(story, "click "+e.Chord.String()+name)
		case backends.KeyDown:
			story = append(story, fmt.Sprintf("%s into %s", e.Chord, name))
		case backends.AddressOpened:
			story = append(story, "open "+strings.TrimPrefix(e.Text, s.URL))
		case backends.FileChosen:
			story = append(story, fmt.Sprintf("%s for %s", e.Text, name))
		case backends.WindowClosed:
			story = append(story, "close")
		}
	}))
	return story
}

func (s *seat) send(inputs ...backends.Input) {
	for _, in := range inputs {
		if err := s.Send(s.ctx, in); err != nil {
			s.t.Error(err)
		}
	}
}

// awaitUnseenPage waits for a page that says "loaded" to know that it is being recorded, and takes no snapshot of it.
func (s *seat) awaitUnseenPage() {
	s.wantTold("loaded")
	if _, err := s.Serial(s.ctx); err != nil {
		s.t.Error(err)
	}
}
