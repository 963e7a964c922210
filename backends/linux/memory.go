//go:build linux

package linux

import (
	"maps"
	"sync"

	"github.com/godbus/dbus/v5"
)

// maxRemembered objects take about 12 MB. A longer list is read afresh each time.
const maxRemembered = 25_000

// query is a question with the numbers that complete it, such as a row and a column.
type query struct {
	*question
	a, b int32
}

// answer is the result of a call, which may still be on its way.
type answer struct {
	from  object
	query query
	calls chan *dbus.Call // gives the finished call to whoever waits first
	ready chan struct{}   // closed by that one
	value any
	err   error
}

// memory holds the answers that are still true. An answer enters it when it is asked for, so an
// event that overtakes the answer removes it all the same.
type memory struct {
	mu      sync.Mutex
	answers map[object]map[query]*answer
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
}

func (m *memory) forget(o object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.answers, o)
}

func (m *memory) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers = nil
}
