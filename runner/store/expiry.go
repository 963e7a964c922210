package store

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner/retention"
)

// runsAtOnce bounds the transaction that strips runs, which other processes wait for.
const runsAtOnce = 500

// expiry takes a record's data out of the rows that have been kept long enough.
type expiry struct{ store *Store }

func (e expiry) apply(ctx context.Context, c retention.Cutoffs) error {
	// Lists of earlier releases are known only from their runs.
	if err := e.store.adoptEarlierLists(ctx); err != nil {
		return err
	}
	return errors.Join(e.runs(ctx, c), e.proposals(ctx, c), e.items(ctx, c))
}

func (e expiry) runs(ctx context.Context, c retention.Cutoffs) error {
	for {
		done, err := e.someRuns(ctx, c)
		if done || err != nil {
			return err
		}
	}
}

func (e expiry) someRuns(ctx context.Context, c retention.Cutoffs) (done bool, err error) {
	q := sqlrows.Query{OrderBy: "started", Limit: runsAtOnce}
	q.Where("expired = 0 AND started < ?", c.Data.UnixMicro())
	runs, err := e.store.runs.List(ctx, q)
	if len(runs) == 0 {
		return true, err
	}
	tx, err := e.store.DB().BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }() // It fails once committed.
	for _, run := range runs {
		data, err := json.Marshal(run.Expired())
		if err != nil {
			return false, err
		}
		// A run that was resumed meanwhile has started again.
		const strip = "UPDATE runs SET data = $1, expired = 1 WHERE id = $2 AND started < $3"
		if _, err := tx.ExecContext(ctx, strip, string(data), run.ID, c.Data.UnixMicro()); err != nil {
			return false, err
		}
	}
	return len(runs) < runsAtOnce, tx.Commit()
}

func (e expiry) proposals(ctx context.Context, c retention.Cutoffs) error {
	var q sqlrows.Query
	q.Where("expired = 0 AND created < ?", c.Data.UnixMicro())
	q.Where(
		"(created < ? OR state NOT IN (?, ?))",
		c.Needed.UnixMicro(),
		string(repair.Pending),
		string(repair.NeedsBand),
	)
	old, err := e.store.proposals.List(ctx, q)
	for _, p := range old {
		err = errors.Join(err, e.proposal(ctx, p.ID))
	}
	return err
}

func (e expiry) proposal(ctx context.Context, id string) error {
	p, err := e.store.Proposal(ctx, id)
	if err != nil {
		return err
	}
	p.Expire()
	err = e.store.PutProposal(ctx, p)
	if errors.Is(err, repair.ErrConflict) {
		return nil // Someone is deciding it, and the next round finds it again.
	}
	if err != nil {
		return err
	}
	const mark = "UPDATE proposals SET expired = 1 WHERE id = $1 AND revision = $2"
	_, err = e.store.DB().ExecContext(ctx, mark, p.ID, p.Revision)
	return err
}

// items empties the queue's items that have ended. A stopped one gets its values back when its list is added again.
func (e expiry) items(ctx context.Context, c retention.Cutoffs) error {
	if !e.store.postgres {
		return nil
	}
	const strip = `UPDATE items SET params = '{}', reason = ''
		WHERE params <> '{}' AND state IN ('done', 'stopped') AND ended < $1`
	_, err := e.store.DB().ExecContext(ctx, strip, c.Data.UnixMicro())
	return err
}
