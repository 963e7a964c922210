package ledger

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// memory is a Ledger for one process.
type memory struct {
	mu       sync.Mutex
	secret   []byte
	indexDir string
	entries  map[string]Entry
}

// NewMemory makes a ledger that lasts as long as the process, and so is no guard after a crash.
func NewMemory() Ledger {
	secret := make([]byte, 32)
	rand.Read(secret)
	return &memory{
		secret:   secret,
		indexDir: filepath.Join(os.TempDir(), "reprise-"+rand.Text()),
		entries:  map[string]Entry{},
	}
}

func (m *memory) Name() string                                { return "this process's memory" }
func (m *memory) IndexDir() string                            { return m.indexDir }
func (m *memory) Secret(context.Context) ([]byte, error)      { return slices.Clone(m.secret), nil }
func (m *memory) Owner(context.Context) (string, error)       { return "this process", nil }
func (m *memory) Alive(context.Context, string) (bool, error) { return true, nil }

func (m *memory) AddEntry(_ context.Context, e *Entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, other := range m.entries {
		if other.Key == e.Key && other.Serial == e.Serial {
			return ErrConflict
		}
	}
	m.entries[e.ID] = *e
	return nil
}

func (m *memory) UpdateEntry(_ context.Context, e *Entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if stored, ok := m.entries[e.ID]; !ok || stored.Revision != e.Revision {
		return ErrConflict
	}
	e.Revision++
	m.entries[e.ID] = *e
	return nil
}

func (m *memory) Entries(_ context.Context, f Filter) ([]*Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var found []*Entry
	for _, e := range m.entries {
		if f.Passes(&e) {
			found = append(found, &e)
		}
	}
	slices.SortFunc(found, func(a, b *Entry) int {
		if f.Key != "" {
			return b.Serial - a.Serial
		}
		return b.Updated.Compare(a.Updated)
	})
	if f.Limit > 0 && len(found) > f.Limit {
		found = found[:f.Limit]
	}
	return found, nil
}
