package fleet

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/reprise/reprise/runner/worklist/retry"
)

const (
	// riverQueue is not River's default queue, which a worker of the first release reads.
	riverQueue = "items"
	// maxTries is how often an item that wrote nothing is run, by whichever workers.
	maxTries = 3
)

// itemArgs are the arguments of the River job that runs an item.
type itemArgs struct {
	Item int64 `json:"item"`
	// Record names what the item writes to. The items for one record run one at a time, in order.
	Record string `json:"record"`
	// Token is the item's job_token for as long as this is its job.
	Token string `json:"token"`
}

// Kind implements river.JobArgs.
func (itemArgs) Kind() string { return "reprise_run_item" }

func (a *itemArgs) fields() []any { return []any{&a.Item, &a.Record, &a.Token} }

// argsColumns are the columns of items that itemArgs.fields scans.
const argsColumns = `id, record, job_token`

// errHalted is how River hears of a try that stopped. The reason is kept with the item.
var errHalted = errors.New("the item stopped with nothing written")

// jobResult is what to return to River so that it does with a job what was decided for its item.
func jobResult(action retry.Action) error {
	switch action {
	case retry.Again:
		return errHalted
	case retry.Excuse:
		return river.JobSnooze(0)
	case retry.GiveUp:
		return river.JobCancel(errHalted)
	default:
		return nil
	}
}

// noBackoff retries a job behind those that are waiting. Another desktop may well succeed at once.
type noBackoff struct{}

// NextRetry implements river.ClientRetryPolicy.
func (noBackoff) NextRetry(*rivertype.JobRow) time.Time { return time.Now() }

// warningsOnly leaves River's account of its routine out of a log.
type warningsOnly struct{ slog.Handler }

// Enabled implements slog.Handler.
func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
