package forms

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// view is what a form says of itself for the person, who would see it. The product is told none of it.
type view struct {
	// Places are the points on the screen of what is in view: a field by its label, its parts as "LABEL/open",
	// "LABEL/up", "LABEL/text" and "LABEL/OPTION", and "option/NAME", "day/N", "list", "more", "previous", "next"
	// and "Save".
	Places map[string][2]int
	// Focus is the label of the field that has the keyboard, and Active the highlighted option.
	Focus, Active string
	// Month is the one that an open calendar shows, as YYYY-MM.
	Month  string
	Values Record
}

func (v view) has(place string) bool {
	_, ok := v.Places[place]
	return ok
}

// sight is an option if it is in view, and else a text that changes with what is.
func (v view) sight(option string) string {
	if v.has("option/" + option) {
		return option
	}
	return fmt.Sprint(v.Places)
}

// server gives an application its form, and takes its views and what it submits.
type server struct {
	*httptest.Server
	loaded atomic.Bool

	mu   sync.Mutex
	view view
	// views counts those that have come. The form sends one at each turn of its loop, changed or not.
	views     int
	submitted []Record
}

// serve starts a server on loopback. Site is the folder of a web page, if there is one.
func serve(t testing.TB, form Form, site string) *server {
	s := &server{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /form", func(w http.ResponseWriter, _ *http.Request) {
		// A form goes on sending views only to the person, who is the first to load it.
		_ = json.NewEncoder(w).Encode(struct {
			Form
			Watched bool `json:"watched"`
		}{form, !s.loaded.Swap(true)})
	})
	routes.HandleFunc("POST /view", receive(s, func(v view) {
		s.view = v
		s.views++
	}))
	routes.HandleFunc("POST /submit", receive(s, func(r Record) { s.submitted = append(s.submitted, r) }))
	if site != "" {
		routes.Handle("GET /", http.FileServer(http.Dir(site)))
	}
	s.Server = httptest.NewServer(routes)
	t.Cleanup(s.Close)
	return s
}

func receive[T any](s *server, keep func(T)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body T
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		keep(body)
	}
}

func (s *server) look() view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

func (s *server) viewCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.views
}

func (s *server) records() []Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.submitted)
}

// forget makes ready for a new start of the application.
func (s *server) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view = view{}
	s.submitted = nil
}
