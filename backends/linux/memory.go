//go:build linux

package linux

import (
	"maps"
	"sync"
)

const (
	// maxRemembered objects take about 12 MB.
	maxRemembered = 25_000
	// maxWatched cells take about as much, with their texts. A longer column is read afresh each time.
	maxWatched = 80_000
)

// query is a question with the numbers that complete it, such as a row and a column.
type query struct {
	*question
	a, b int32
}

// memory holds the answers that are still true. An answer enters it when it is asked for, so an
// event that overtakes the answer removes it all the same.
type memory struct {
	mu      sync.Mutex
	answers map[object]map[query]*answer

	// Whole columns are kept until an event from any of their tables or cells, which ends the era.
	columns map[columnOf][]string
	watched map[object]bool
	era     int
}

type columnOf struct {
	table object
	index int
}

// column gives a column's texts if they are known, and the era in which a read of them begins.
func (m *memory) column(c columnOf) ([]string, int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched == nil {
		m.columns = map[columnOf][]string{}
		m.watched = map[object]bool{}
	}
	m.watched[c.table] = true
	return m.columns[c], m.era
}

// watch comes before the cells are read, so that no change to them goes unnoticed.
func (m *memory) watch(cells []object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched == nil || len(m.watched)+len(cells) > maxWatched {
		m.endEra()
		return
	}
	for _, cell := range cells {
		m.watched[cell] = true
	}
}

func (m *memory) keepColumn(c columnOf, texts []string, era int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if era == m.era {
		m.columns[c] = texts
	}
}

func (m *memory) endEra() {
	m.columns = nil
	m.watched = nil
	m.era = m.era + 1
}

func (m *memory) recall(o object, q query, ask func() *answer) *answer {
	m.mu.Lock()
	defer m.mu.Unlock()
	if known := m.answers[o][q]; known != nil {
		return known
	}
	if m.answers == nil || len(m.answers) > maxRemembered {
		m.answers = map[object]map[query]*answer{}
	}
	if m.answers[o] == nil {
		m.answers[o] = map[query]*answer{}
	}
	m.answers[o][q] = ask()
	return m.answers[o][q]
}

// doubt drops what an event from the object may have changed.
func (m *memory) doubt(o object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.answers[o], func(q query, _ *answer) bool { return q.life != forever })
	if m.watched[o] {
		m.endEra()
	}
}

func (m *memory) forget(o object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.answers, o)
	if m.watched[o] {
		m.endEra()
	}
}

func (m *memory) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers = nil
	m.endEra()
}
