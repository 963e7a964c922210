package replay

import (
	"context"
	"errors"

	"github.com/reprise/reprise/verifier"
)

// ErrBegun says that a job is not finished, and that an earlier run sent a save of it.
var ErrBegun = errors.New("an earlier run sent a save of this item")

// Finished returns the ledger's entry for a job's last save when every save is done under its key, and
// otherwise nil, with ErrBegun where that applies. The job needs no backend.
func Finished(ctx context.Context, job Job) (entry *verifier.Entry, err error) {
	for save := range job.Bundle.Flow.Saves() {
		entry, err = job.Verifier.Finished(ctx, job.Write(save))
		if _, held := errors.AsType[*verifier.HeldError](err); held || entry == nil && err == nil && save > 0 {
			return nil, ErrBegun
		}
		if entry == nil {
			return nil, err
		}
	}
	return entry, nil
}
