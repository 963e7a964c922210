package recheck

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// Watch is how long after its verdict a copy or a removal still counts against a write. Later, it is more
// likely to be a person's own doing.
const Watch = 10 * time.Minute

// Span is which writes are looked at again.
type Span struct {
	// Since reaches further back than Watch.
	Since time.Time
	// Most, unless it is zero, is how many of the newest attempts are read.
	Most int
}

// recent is the attempts of a span, oldest first.
type recent struct {
	database string
	entries  []*ledger.Entry
}

func readRecent(ctx context.Context, l ledger.Ledger, database string, span Span) (recent, error) {
	since := time.Now().Add(-Watch)
	if !span.Since.IsZero() && span.Since.Before(since) {
		since = span.Since
	}
	entries, err := l.Entries(ctx, ledger.Filter{UpdatedSince: since, Limit: span.Most})
	slices.SortFunc(entries, func(a, b *ledger.Entry) int { return a.Started.Compare(b.Started) })
	return recent{database, entries}, err
}

// watched lists the confirmed writes whose record is known. One that is owed a recheck is left to that.
func (r recent) watched() []*ledger.Entry {
	return slices.DeleteFunc(slices.Clone(r.entries), func(e *ledger.Entry) bool {
		confirmed := e.State == ledger.Done && !e.Settled() && e.RecheckDue.IsZero()
		return !confirmed || e.Database != r.database || e.Trace.Record == nil
	})
}

// hasTwin reports whether another attempt may have made a record like a write's since its verdict.
func (r recent) hasTwin(e *ledger.Entry) bool {
	return slices.ContainsFunc(r.entries, func(other *ledger.Entry) bool {
		seen := other.State == ledger.Done && other.Updated.Before(e.Trace.Seen)
		if other.ID == e.ID || other.State == ledger.Unwritten || seen {
			return false
		}
		record := other.Trace.Record
		return other.Values == e.Values || record != nil && maps.Equal(record.Cells(), e.Trace.Record.Cells())
	})
}

// removedOnPurpose reports whether a write's record has gone by a later confirmed write, or the write was made anew.
func (r recent) removedOnPurpose(secret digest.Secret, e *ledger.Entry) bool {
	record := e.Trace.Record
	removal := func(c ledger.SeenChange) bool {
		sameKey := record.Key == nil || maps.Equal(c.Key, secret.HashRow(record.Key))
		return c.Table == record.Table && c.Cells == nil && sameKey
	}
	return slices.ContainsFunc(r.entries, func(later *ledger.Entry) bool {
		anew := later.Key == e.Key && later.List == e.List && later.Effects == e.Effects
		removes := later.State == ledger.Done && !later.Settled() && slices.ContainsFunc(later.Trace.Changes, removal)
		return later.Started.After(e.Started) && (anew || removes)
	})
}

// keyOwners gives the last write whose record had each key.
func (r recent) keyOwners() map[rowID]string {
	owners := map[rowID]string{}
	for _, e := range r.entries {
		if record := e.Trace.Record; record != nil && e.Database == r.database {
			owners[rowID{record.Table, record.Key.Key(nil)}] = e.ID
		}
	}
	return owners
}

// lateFinding is what has happened to a confirmed write's record.
type lateFinding struct {
	entry  *ledger.Entry
	reason verdict.Reason
}

func (r recent) findings(ctx context.Context, f *rowFinder) (found []lateFinding) {
	owners := r.keyOwners()
	for _, e := range r.watched() {
		record := e.Trace.Record
		report := func(cause verdict.Cause, format string) {
			text := fmt.Sprintf(format, record.Table)
			found = append(found, lateFinding{e, verdict.Reason{Cause: cause, Table: record.Table, Text: text}})
		}
		keyTaken := owners[rowID{record.Table, record.Key.Key(nil)}] != e.ID
		others, known := f.copies(ctx, record)
		switch {
		case known && record.Others != ledger.Uncounted && others > record.Others && !r.hasTwin(e):
			report(verdict.Duplicate, "After the verdict, a copy of its record arrived in %s.")
		case !record.MayGo && f.gone(ctx, record, keyTaken) && !r.removedOnPurpose(f.secret, e):
			report(verdict.RemovedLater, "After the verdict, its record was removed from %s.")
		}
	}
	return found
}

// withoutCopies takes out of a diff the late copies of recent writes' records, and the new rows that belong to those.
// It gives nil when there is none.
func (r recent) withoutCopies(secret digest.Secret, catalog *source.Catalog, diff *source.Diff) *source.Diff {
	watched := r.watched()
	var copies []source.Change
	rest := slices.DeleteFunc(slices.Clone(diff.Changes), func(c source.Change) bool {
		late := c.Inserted() && slices.ContainsFunc(watched, func(e *ledger.Entry) bool {
			record := e.Trace.Record
			counted := record.Others != ledger.Uncounted
			return record.Table == c.Table && counted && isCopy(secret, record, c.After) && !r.hasTwin(e)
		})
		if late {
			copies = append(copies, c)
		}
		return late
	})
	if copies == nil {
		return nil
	}
	without := *diff
	without.Changes = slices.DeleteFunc(rest, func(c source.Change) bool {
		return c.Inserted() &&
			slices.ContainsFunc(copies, func(to source.Change) bool { return refers(catalog, c, to) })
	})
	return &without
}

func refers(catalog *source.Catalog, from, to source.Change) bool {
	return slices.ContainsFunc(catalog.Table(from.Table).ForeignKeys, func(link source.ForeignKey) bool {
		same := func(column, referred string) bool { return from.After[column] == to.After[referred] }
		return link.Table == to.Table && slices.EqualFunc(link.Columns, link.References, same)
	})
}
