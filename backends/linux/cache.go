//go:build linux

package linux

import (
	"maps"
	"sync"

	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

const (
	// maxCached objects take about 12 MB.
	maxCached = 25_000
	// maxWatched cells take about as much, with their texts. A longer column is read afresh each time.
	maxWatched = 80_000
)

// query is a question with the numbers that complete it, such as a row and a column.
type query struct {
	*atspi.Question
	a, b int32
}

// answerCache holds the answers that are still true. An answer enters it when it is asked for, so an
// event that overtakes the answer removes it all the same.
type answerCache struct {
	mu      sync.Mutex
	answers map[atspi.Object]map[query]*atspi.Answer

	// Whole columns are kept until an event from any of their tables or cells, which ends the generation.
	columns    map[columnOf][]string
	watched    map[atspi.Object]bool
	generation int
}

type columnOf struct {
	table atspi.Object
	index int
}

// column gives a column's texts if they are known, and the generation in which a read of them begins.
func (m *answerCache) column(c columnOf) ([]string, int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched == nil {
		m.columns = map[columnOf][]string{}
		m.watched = map[atspi.Object]bool{}
	}
	m.watched[c.table] = true
	return m.columns[c], m.generation
}

// watch comes before the cells are read, so that no change to them goes unnoticed.
func (m *answerCache) watch(cells []atspi.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched == nil || len(m.watched)+len(cells) > maxWatched {
		m.dropColumns()
		return
	}
	for _, cell := range cells {
		m.watched[cell] = true
	}
}

func (m *answerCache) keepColumn(c columnOf, texts []string, generation int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if generation == m.generation {
		m.columns[c] = texts
	}
}

func (m *answerCache) dropColumns() {
	m.columns = nil
	m.watched = nil
	m.generation = m.generation + 1
}

func (m *answerCache) recall(o atspi.Object, q query, ask func() *atspi.Answer) *atspi.Answer {
	m.mu.Lock()
	defer m.mu.Unlock()
	if known := m.answers[o][q]; known != nil {
		return known
	}
	if m.answers == nil || len(m.answers) > maxCached {
		m.answers = map[atspi.Object]map[query]*atspi.Answer{}
	}
	if m.answers[o] == nil {
		m.answers[o] = map[query]*atspi.Answer{}
	}
	m.answers[o][q] = ask()
	return m.answers[o][q]
}

// invalidate drops what an event from the object may have changed.
func (m *answerCache) invalidate(o atspi.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.answers[o], func(q query, _ *atspi.Answer) bool { return q.Lifetime != atspi.Forever })
	if m.watched[o] {
		m.dropColumns()
	}
}

func (m *answerCache) forget(o atspi.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.answers, o)
	if m.watched[o] {
		m.dropColumns()
	}
}

func (m *answerCache) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers = nil
	m.dropColumns()
}
