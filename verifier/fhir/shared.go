package fhir

import (
	"maps"
	"slices"
	"sync"
)

// sharedResults passes what searches find on to the open snapshots. A snapshot reads old resources only when asked,
// and with no system history one that has been deleted by then cannot be found. If any search has shown it since the
// snapshot was taken, it can.
type sharedResults struct {
	mu      sync.Mutex
	inboxes map[*snapshot]inbox
}

// An inbox holds the versions that a snapshot has yet to take in.
type inbox map[ref]version

func (r *sharedResults) subscribe(s *snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.inboxes == nil {
		r.inboxes = map[*snapshot]inbox{}
	}
	r.inboxes[s] = inbox{}
}

func (r *sharedResults) unsubscribe(s *snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.inboxes, s)
}

func (r *sharedResults) subscribers() []inbox {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.inboxes))
}

func (r *sharedResults) deliver(to []inbox, found map[ref]version) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, unread := range to {
		maps.Copy(unread, found)
	}
}

// unread gives the versions of one type that are in a snapshot's inbox.
func (r *sharedResults) unread(s *snapshot, table string) (versions []version) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, v := range r.inboxes[s] {
		if name.table() == table {
			versions = append(versions, v)
		}
	}
	return versions
}

func (r *sharedResults) markRead(s *snapshot, versions []version) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range versions {
		delete(r.inboxes[s], v.ref)
	}
}
