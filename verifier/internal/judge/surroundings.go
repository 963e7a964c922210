package judge

import (
	"context"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// surroundings answers a scene's questions from the two snapshots of a window.
type surroundings struct {
	resolver *resolver
	lookUp   func(scene *contract.Scene, table string, where contract.Match) (source.Row, error)
	has      func(s source.Snapshot, table string, values source.Row) (bool, error)
}

func newSurroundings(ctx context.Context, r *resolver) surroundings {
	return surroundings{
		resolver: r,
		lookUp: func(scene *contract.Scene, table string, where contract.Match) (source.Row, error) {
			return r.lookup(ctx, scene, table, where)
		},
		has: func(s source.Snapshot, table string, values source.Row) (bool, error) {
			rows, err := s.Find(ctx, table, values, 1)
			return len(rows) > 0, err
		},
	}
}

func (s surroundings) Record(effect string) source.Row { return s.resolver.written[effect] }

func (s surroundings) Records(effect string) []source.Row { return s.resolver.found[effect] }

func (s surroundings) LookUp(table string, where contract.Match, scene *contract.Scene) (source.Row, error) {
	return s.lookUp(scene, table, where)
}

func (s surroundings) Held(table string, values source.Row) (bool, error) {
	return s.has(s.resolver.baseline, table, values)
}

func (s surroundings) Holds(table string, values source.Row) (bool, error) {
	return s.has(s.resolver.latest, table, values)
}
