package fhir

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"sync"
)

// witness tells the open snapshots what searches find. A snapshot reads old resources only when asked, and
// with no system history one that has been deleted by then cannot be found. If any search has shown it
// since the snapshot was taken, it can.
type witness struct {
	mu sync.Mutex
	// unread holds, for each open snapshot, the versions that it has yet to take in.
	unread map[*snapshot]map[ref]version
}

func (w *witness) open(s *snapshot) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unread[s] = map[ref]version{}
}

func (w *witness) close(s *snapshot) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.unread, s)
}

// witnessed is a search whose results reach the snapshots that were open when it began.
func (r *Reader) witnessed(ctx context.Context, table string, query url.Values) (map[ref]version, error) {
	w := &r.witness
	w.mu.Lock()
	earlier := slices.Collect(maps.Values(w.unread))
	w.mu.Unlock()
	found, err := r.search(ctx, table, query)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, unread := range earlier {
		maps.Copy(unread, found)
	}
	return found, err
}

// absorb has a snapshot know the resources of a type that searches have shown since it was taken.
func (s *snapshot) absorb(ctx context.Context, table string) error {
	w := &s.reader.witness
	w.mu.Lock()
	unread := maps.Clone(w.unread[s])
	w.mu.Unlock()
	maps.DeleteFunc(unread, func(name ref, _ version) bool { return name.table() != table })
	for _, v := range unread {
		if _, err := s.had(ctx, v); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for name := range unread {
		delete(w.unread[s], name)
	}
	return nil
}
