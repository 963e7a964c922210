package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/replay"
)

// ErrOwnParams refuses to resume a run with other values than it had.
var ErrOwnParams = errors.New("goes on with its own parameters")

// Item is one piece of work.
type Item struct {
	Bundle *bundles.Bundle
	Params map[string]string
	// Profile is the bundle's default when empty.
	Profile replay.Profile
	// Write says how the saves are made.
	Write replay.WriteOptions
	// Hold is how long to wait at a stop for its fix to be approved. With zero the run ends there.
	Hold time.Duration
	// Unattended, if set, has the run hold only for a fix that it has proposed, and only until this is closed.
	Unattended <-chan struct{}
	// Unaided leaves a stop as it is, for someone else to teach the fix.
	Unaided bool

	// resumes is an earlier run to go on with, after its last confirmed save.
	resumes *Record
}

// Resuming returns the item that goes on with an earlier run, after its last confirmed save. It has that
// run's bundle, key and values, and its profile unless the item names one. A run that stored no values takes the item's.
func (item Item) Resuming(ctx context.Context, shared bundles.SharedStore, earlier *Record) (Item, error) {
	if earlier.Params != nil {
		if len(item.Params) > 0 && !maps.Equal(item.Params, earlier.Params) {
			return item, fmt.Errorf("run %s %w", earlier.ID, ErrOwnParams)
		}
		item.Params = earlier.Params
	}
	bundle, err := bundles.Open(ctx, shared, earlier.Bundle)
	if err != nil {
		return item, err
	}
	item.Bundle = bundle
	item.Profile = cmp.Or(item.Profile, earlier.Profile)
	item.Write.Key = earlier.Key
	item.resumes = earlier
	return item, nil
}

// NeedsDatabase reports whether the item's saves are checked in the application's database.
func (item Item) NeedsDatabase() bool { return item.profile().NeedsVerifier() }

func (item Item) profile() replay.Profile {
	return cmp.Or(item.Profile, replay.DefaultProfile(item.Bundle))
}

// check refuses an item that asks for what its flow cannot do.
func (item Item) check() error {
	if item.Write.Rehearse && !item.Bundle.Flow.Writes() {
		return errors.New("no step is marked as a save, so a rehearsal would not know where to stop")
	}
	earlier := item.resumes
	if earlier == nil {
		return nil
	}
	way, err := item.Bundle.Along(earlier.Route())
	if err != nil {
		return fmt.Errorf("run %s cannot go on, since %w", earlier.ID, err)
	}
	// A run that has not come to a branch after its last save may have more to make.
	ended := way.Whole() == way || earlier.Outcome.Succeeded()
	if ended && earlier.Saves >= max(len(way.Flow.Saves()), 1) {
		return fmt.Errorf("run %s made all of its saves, so there is nothing to resume", earlier.ID)
	}
	return nil
}

// Bind checks a flow's values, and adds its secrets from the environment or the keychain.
func Bind(flow *bundles.Flow, params map[string]string) (bundles.Values, error) {
	var secrets environ.Secrets
	values, err := flow.Bind(params, secrets.Get)
	return values, cmp.Or(secrets.Err, err)
}
