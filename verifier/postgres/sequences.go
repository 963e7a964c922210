package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

//go:embed queries/sequences.sql
var sequencesQuery string

type sequence struct {
	*relation
	owner string
	step  int64
}

func (l *layout) readSequences(b *pgx.Batch) {
	var oid, owner uint32
	var step int64
	forEach(b, sequencesQuery, []any{&oid, &step, &owner}, func() {
		s := sequence{relation: l.relations[oid], step: step}
		if s.relation == nil {
			return
		}
		if r := l.relations[owner]; r != nil && r.table != nil {
			s.owner = r.table.Name
		}
		l.sequences = append(l.sequences, s)
	})
}

func (s *snapshot) Sequences() verifier.Sequences { return s.counters }

// Planning a union takes more than linear time in its length.
const sequencesPerStatement = 25

// readCounters selects from each sequence. pg_sequence_last_value would keep its
// lock until the snapshot ends, and says nothing of a restarted sequence.
func (s *snapshot) readCounters(ctx context.Context) error {
	var covered []sequence
	denied := map[string]string{}
	for _, q := range s.layout.sequences {
		if !s.scope.CoversSequence(q.name, q.owner) {
			continue
		}
		covered = append(covered, q)
		if q.denial != "" {
			denied[q.name] = q.denial
		}
	}
	if err := reading.Refuse(verifier.Scope{}, denied); err != nil || len(covered) == 0 {
		return err
	}
	s.counters = verifier.Sequences{}
	b := &pgx.Batch{}
	for chunk := range slices.Chunk(covered, sequencesPerStatement) {
		var selects []string
		for i, q := range chunk {
			selects = append(selects, fmt.Sprintf("SELECT %d, last_value, is_called FROM %s", i, q.sql))
		}
		var i int
		var last int64
		var called bool
		forEach(b, strings.Join(selects, " UNION ALL "), []any{&i, &last, &called}, func() {
			q := chunk[i]
			next := big.NewInt(last)
			if called {
				next.Add(next, big.NewInt(q.step))
			}
			s.counters[q.name] = verifier.Sequence{Table: q.owner, Next: next, Descending: q.step < 0}
		})
	}
	return s.routine(ctx, b)
}
