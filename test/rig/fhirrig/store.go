package fhirrig

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// Store is one test's empty FHIR store.
type Store struct {
	Base string // its http address
	URL  string // as --db takes it
}

var stores atomic.Int64

// New makes a store that, like Medplum, has a history for each resource only.
func New(t testing.TB) *Store {
	t.Helper()
	return newStore(t, "store")
}

// NewWithHistory makes a store that also has a system history. That part is the
// rig's own: a stand-in for the servers that offer one.
func NewWithHistory(t testing.TB) *Store {
	t.Helper()
	return newStore(t, "history")
}

func newStore(t testing.TB, kind string) *Store {
	t.Helper()
	server, err := origin()
	if err != nil {
		t.Fatal(err)
	}
	base := fmt.Sprint(server, "/", kind, stores.Add(1))
	return &Store{Base: base, URL: "fhir+" + base}
}

// Do sends a request, such as PUT Patient/1, and returns the id of the resource in the answer.
func (s *Store) Do(t testing.TB, method, path, body string) (id string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.Base+"/"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Close = true // An idle connection would outlive the tests.
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	var resource struct{ ID string }
	if err != nil || response.StatusCode >= 300 || json.Unmarshal(answer, &resource) != nil {
		t.Fatalf("%s %s: %s %s %v", method, path, response.Status, answer, err)
	}
	return resource.ID
}

// Seed stores a resource as if it had been written long ago. members is the rest of its JSON.
func (s *Store) Seed(t testing.TB, resourceType, id, members string) {
	t.Helper()
	s.Do(
		t,
		http.MethodPost,
		resourceType,
		fmt.Sprintf(`{"resourceType": %q, "id": %q, "meta": {"lastUpdated": "2020-01-01T00:00:00Z"}, %s}`, resourceType,
			id, members),
	)
}
