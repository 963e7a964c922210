package verifier

import (
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/verifier/ledger"
)

// DoneError is Begin's answer for a write that was made already.
type DoneError struct{ Entry *ledger.Entry }

func (e *DoneError) Error() string {
	if e.Entry.Settled() {
		return "a person counted it as done at " + ended(e.Entry) + "; nothing was entered again"
	}
	return "already done at " + ended(e.Entry) + "; nothing was entered again"
}

func ended(e *ledger.Entry) string { return e.Ended.Local().Format(time.DateTime) }

// GoneError is Begin's answer for a write that was made under its key, and whose record the database no longer has.
type GoneError struct{ Entry *ledger.Entry }

func (e *GoneError) Error() string {
	return "it was entered at " + ended(e.Entry) + ", but is not in this database as it was; nothing was entered again"
}

// KeyError is Begin's answer when the caller's key is that of a finished write with other values.
type KeyError struct{ Entry *ledger.Entry }

func (e *KeyError) Error() string {
	return "a write with other values was made under this key at " + ended(e.Entry) + ", so nothing was entered"
}

// ThereError refuses to release a write whose record is in the database.
type ThereError struct {
	Entry *ledger.Entry
	// Looked says that it was found just now, and not by the attempt's own check.
	Looked bool
}

func (e *ThereError) Error() string {
	if e.Looked {
		return "its record is in the database, so another attempt would make a second"
	}
	return "its check found its record in the database, so another attempt would make a second"
}

// HeldError is Begin's answer while an earlier attempt is running, or waits for a person.
type HeldError struct{ Entry *ledger.Entry }

// Running reports whether the earlier attempt's owner is still at work on it.
func (e *HeldError) Running() bool { return e.Entry.State != ledger.Held }

func (e *HeldError) Error() string {
	if e.Running() {
		const format = "another process has been making this same write since %s (attempt %s); nothing was entered"
		return fmt.Sprintf(format, e.Entry.Started.Local().Format(time.DateTime), e.Entry.ID)
	}
	return "an earlier attempt at this write is held, so nothing was entered. " + e.Entry.Result.Summary()
}

// ExistsError is Begin's answer when a record with the write's business key is there already.
type ExistsError struct {
	Table string
	Row   string
	// Differs lists the columns in which that record is not as the write would make it.
	Differs []string
}

func (e *ExistsError) Error() string {
	text := fmt.Sprintf("such a record is already there (%s, %s), so nothing was entered", e.Table, e.Row)
	if len(e.Differs) > 0 {
		text += "; it differs in " + strings.Join(e.Differs, ", ")
	}
	return text
}

// PendingError is Begin's answer while another write with one of this write's choices is held, because
// the choice's code is unproven. One such write is enough for a person to decide on.
type PendingError struct{ Entry *ledger.Entry }

func (e *PendingError) Error() string {
	return "the code of one of its choices is not proven yet, so nothing was entered"
}
