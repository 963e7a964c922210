package replay

import (
	"context"

	"github.com/reprise/reprise/verifier"
)

// Finished returns the ledger's entry for a job's last save when every save is done under its key, and
// otherwise nil. The job needs no backend.
func Finished(ctx context.Context, job Job) (entry *verifier.Entry, err error) {
	for save := range job.Bundle.Flow.Saves() {
		if entry, err = job.Verifier.Finished(ctx, job.Write(save)); entry == nil {
			return nil, err
		}
	}
	return entry, nil
}
