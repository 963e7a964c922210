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

// refusals are the questions that an object has refused.
type refusals struct {
	mu   sync.Mutex
	seen map[refusal]bool
}

type refusal struct {
	from     atspi.Object
	question *atspi.Question
}

// noteAgain notes a refusal, and reports whether it was known.
func (r *refusals) noteAgain(a *atspi.Answer) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := refusal{a.From, a.Question}
	if r.seen[key] {
		return true
	}
	if r.seen == nil || len(r.seen) > maxCached {
		r.seen = map[refusal]bool{}
	}
	r.seen[key] = true
	return false
}

type columnOf struct {
	table atspi.Object
	index int
}

// column gives a column's texts if they are known, and the generation in which a read of them begins.
func (c *answerCache) column(col columnOf) ([]string, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watched == nil {
		c.columns = map[columnOf][]string{}
		c.watched = map[atspi.Object]bool{}
	}
	c.watched[col.table] = true
	return c.columns[col], c.generation
}

// watch comes before the cells are read, so that no change to them goes unnoticed.
func (c *answerCache) watch(cells []atspi.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watched == nil || len(c.watched)+len(cells) > maxWatched {
		c.dropColumns()
		return
	}
	for _, cell := range cells {
		c.watched[cell] = true
	}
}

func (c *answerCache) keepColumn(col columnOf, texts []string, generation int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if generation == c.generation {
		c.columns[col] = texts
	}
}

func (c *answerCache) dropColumns() {
	c.columns = nil
	c.watched = nil
	c.generation++
}

func (c *answerCache) recall(o atspi.Object, q query, ask func() *atspi.Answer) *atspi.Answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.answers[o][q]; known != nil {
		return known
	}
	if c.answers == nil || len(c.answers) > maxCached {
		c.answers = map[atspi.Object]map[query]*atspi.Answer{}
	}
	if c.answers[o] == nil {
		c.answers[o] = map[query]*atspi.Answer{}
	}
	c.answers[o][q] = ask()
	return c.answers[o][q]
}

// invalidate drops what an event from the object may have changed.
func (c *answerCache) invalidate(o atspi.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.answers[o], func(q query, _ *atspi.Answer) bool { return q.Lifetime != atspi.Forever })
	if c.watched[o] {
		c.dropColumns()
	}
}

func (c *answerCache) forget(o atspi.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.answers, o)
	if c.watched[o] {
		c.dropColumns()
	}
}

func (c *answerCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers = nil
	c.dropColumns()
}
