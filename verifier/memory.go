package verifier

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// memoryLedger is a Ledger for one process.
type memoryLedger struct {
	mu      sync.Mutex
	id      string
	entries map[string]Entry
}

// NewMemoryLedger makes a ledger that lasts as long as the process, and so is no guard after a crash.
func NewMemoryLedger() Ledger {
	return &memoryLedger{id: rand.Text() + rand.Text(), entries: map[string]Entry{}}
}

func (m *memoryLedger) Name() string { return "this process's memory" }
func (m *memoryLedger) IndexDir() string {
	return filepath.Join(os.TempDir(), "reprise-"+m.id[32:])
}
func (m *memoryLedger) Secret(context.Context) ([]byte, error)      { return []byte(m.id[:32]), nil }
func (m *memoryLedger) Owner(context.Context) (string, error)       { return "this process", nil }
func (m *memoryLedger) Alive(context.Context, string) (bool, error) { return true, nil }

func (m *memoryLedger) AddEntry(_ context.Context, e *Entry) error {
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

func (m *memoryLedger) UpdateEntry(_ context.Context, e *Entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if stored, ok := m.entries[e.ID]; !ok || stored.Revision != e.Revision {
		return ErrConflict
	}
	e.Revision++
	m.entries[e.ID] = *e
	return nil
}

func (m *memoryLedger) Entries(_ context.Context, f Filter) ([]*Entry, error) {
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
	return found[:min(len(found), cmp.Or(f.Limit, len(found)))], nil
}
