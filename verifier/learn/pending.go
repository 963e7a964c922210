// Package learn derives contracts from a demonstration.
package learn

import (
	"context"
	"errors"

	"github.com/reprise/reprise/verifier"
)

var errPending = errors.New("learning is not finished")

type (
	Tracker  struct{}
	Evidence struct{ Actions []verifier.Diff }
	Param    struct {
		Name            string
		Value           verifier.Value
		Selects, Choice bool
	}
	Demonstration struct {
		Params                  []Param
		Lists                   map[string][][]Param
		SignIns, Selects, Saves []int
	}
	Save struct {
		Action   int
		Contract *verifier.Contract
	}
)

func Track(ctx context.Context, r verifier.Reader, skip ...string) (*Tracker, error) {
	return nil, errPending
}
func (t *Tracker) Mark(context.Context) (*verifier.Diff, error) { return nil, errPending }
func (t *Tracker) Finish(context.Context) (*Evidence, error)    { return nil, errPending }
func (t *Tracker) Close() error                                 { return nil }
func (e *Evidence) Scrub(secrets ...string)                     {}
func Learn(e *Evidence, d Demonstration) ([]Save, error)        { return nil, errPending }
