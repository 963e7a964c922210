package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// Job is one item to run.
type Job struct {
	Bundle *bundles.Bundle
	Values bundles.Values
	// Backend is attached to the application.
	Backend backends.Backend
	// Verifier keeps the ledger, and reads the database if the profile needs that.
	Verifier *verifier.Verifier
	// Database is the verifier's. On pixels it is asked whether a record has a look-alike.
	Database verifier.Reader
	Profile  Profile

	// ID is the caller's name for the run, kept in the ledger.
	ID    string
	Write WriteOptions
	Start Start
	// Calling, if set, is told when a step waits for a person.
	Calling func(reason string)
	// Observer may be nil.
	Observer Observer
}

// WriteOptions say how an item's saves are made, and how the ledger tells them from other items'.
type WriteOptions struct {
	// Key makes a finished write count as done for good, not for ten minutes.
	Key string
	// Again asks for a second write although the same one was just made.
	Again bool
	// KnownBy is as in verifier.Write.
	KnownBy []string
	// Rehearse stops the run just before its first save or commit.
	Rehearse bool
	// Declared is as in verifier.Write.
	Declared func(context.Context) ([]verifier.Declared, error)
}

// Observer follows a run. Its methods are called between steps, so they must be quick.
type Observer interface {
	// Acting is called just before a step's input, with the target's place.
	Acting(ctx context.Context, screen *target.Screen, place backends.Rect)
	// Finished is called after each step.
	Finished(ctx context.Context, step StepResult)
	// Saved is called when a save is done, with how many of the flow's saves now are.
	Saved(ctx context.Context, saves int)
}

// LedgerWrite is what the ledger knows one of the job's saves by, counted from zero.
func (job Job) LedgerWrite(save int) verifier.Write {
	flow := &job.Bundle.Flow
	w := verifier.Write{
		Contract: job.contract(&flow.Saves()[save]),
		Params:   job.Values.Stored(),
		Secrets:  job.Values.Secrets(),
		Label:    job.Bundle.Name(),
		Run:      job.ID,
		Key:      job.Write.Key,
		Again:    job.Write.Again,
		KnownBy:  job.Write.KnownBy,
		Declared: job.Write.Declared,
	}
	seg := segmentsOf(flow)[save]
	w.Commits = seg.commitsBesidesSave()
	w.Unseen = seg.commitsAfterSave()
	if save > 0 {
		w.Label += fmt.Sprint("#", save+1)
	}
	// Whoever signs in, it is the same write.
	for name := range w.Params.Values {
		stored := w.Contract != nil && slices.Contains(w.Contract.Params(), name)
		if flow.SetupOnly(name) && !stored {
			delete(w.Params.Values, name)
		}
	}
	return w
}

// contract is what a save is checked against, or nil.
func (job Job) contract(save *bundles.Save) *verifier.Contract {
	if save == nil || !job.Profile.NeedsVerifier() {
		return nil
	}
	return job.Bundle.Contracts[save.Contract]
}

// proof is the strongest that the job's own checks can give.
func (job Job) proof() proof {
	if job.Profile.NeedsVerifier() && len(job.Bundle.Contracts) > 0 {
		return byDatabase
	}
	return byScreen
}

// FinishedOutcome is the outcome of a job whose saves the ledger has as done.
func FinishedOutcome(job Job, saves []*ledger.Entry) Outcome {
	weakest := job.proof()
	for _, e := range saves {
		weakest = max(weakest, proofOf(e))
	}
	var r Result
	r.succeed(weakest)
	return r.Outcome
}

// ErrBegun says that a job is not finished, and that an earlier run sent a save of it.
var ErrBegun = errors.New("an earlier run sent a save of this item")

// Finished returns the ledger's entry for a job's last save when every save is done under its key, and
// otherwise nil, with ErrBegun where that applies. The job needs no backend.
func Finished(ctx context.Context, job Job) (*ledger.Entry, error) {
	saves, err := FinishedSaves(ctx, job)
	if saves == nil {
		return nil, err
	}
	return saves[len(saves)-1], nil
}

// FinishedSaves is Finished, with the entry of each save.
func FinishedSaves(ctx context.Context, job Job) (saves []*ledger.Entry, _ error) {
	for save := range job.Bundle.Flow.Saves() {
		entry, err := job.Verifier.Finished(ctx, job.LedgerWrite(save))
		_, held := errors.AsType[*verifier.HeldError](err)
		partlyDone := entry == nil && err == nil && save > 0
		if held || partlyDone {
			return nil, ErrBegun
		}
		if entry == nil {
			return nil, err
		}
		saves = append(saves, entry)
	}
	return saves, nil
}
