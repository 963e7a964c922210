package verifier

import (
	"context"

	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/source"
)

// baseline is the database before a write, and what was found in it. It is empty for a write with no contract.
type baseline struct {
	snapshot source.Snapshot
	// counts has, for each effect, how many records are already as it would leave them.
	counts []int
	// obstacle says that a record which the write needs is missing or doubled.
	obstacle error
	// unagreed says that the contract leaves something out which no person has agreed to.
	unagreed error
	// existing says that a record with the write's business key is there already.
	existing error
	// unknownCodes are the write's choices whose stored codes nothing gives.
	unknownCodes []judge.Choice
}

func readBaseline(ctx context.Context, rec *ledgerWrite) (*baseline, error) {
	if rec.write.Contract == nil {
		return &baseline{}, nil
	}
	for {
		snapshot, err := rec.verifier.reader.Snapshot(ctx, rec.write.Contract.Scope())
		if err != nil {
			return nil, err
		}
		b := &baseline{snapshot: snapshot}
		if err := b.survey(ctx, rec.write); err != nil {
			b.close()
			return nil, err
		}
		if len(b.unknownCodes) == 0 || !rec.adoptAcceptedCodes(ctx) {
			return b, nil
		}
		b.close() // With the new codes, other records may fit.
	}
}

func (b *baseline) survey(ctx context.Context, w Write) error {
	survey, err := judge.NewSurvey(ctx, w.Contract, w.Params, b.snapshot)
	if err != nil {
		return err
	}
	if err := survey.FitsCatalog(); err != nil {
		return err
	}
	census, err := survey.Count(ctx)
	if err != nil {
		return err
	}
	b.unagreed = survey.CheckAgreed()
	b.counts = census.Counts
	b.obstacle = census.Obstacle
	if b.unknownCodes, err = survey.UnknownCodes(ctx); err != nil {
		return err
	}
	b.existing = nil
	found, err := survey.FindExisting(ctx)
	if found != nil {
		b.existing = &ExistsError{Table: found.Table, Row: found.Row, Differs: found.Differs}
	}
	return err
}

func (b *baseline) close() {
	closeSnapshot(b.snapshot)
	b.snapshot = nil
}

// closeSnapshot closes a snapshot, if there is one. It only read, so a failure loses nothing.
func closeSnapshot(s source.Snapshot) {
	if s != nil {
		_ = s.Close()
	}
}
