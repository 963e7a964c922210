package fhir

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

// A window is what has been written since some moment.
type window struct {
	latest map[ref]version
	counts map[string]int // by type, on a server with no system history
}

// windowSince reads the writes to some types. A server with a system history gives those of all.
func (r *Reader) windowSince(ctx context.Context, moment time.Time, types []string) (window, error) {
	// Some servers compare instants as text, where 09:30:05.2Z comes before 09:30:05Z.
	since := moment.UTC().Format("2006-01-02T15:04:05.000Z")
	w := window{latest: map[ref]version{}}
	if r.systemHistory {
		versions, err := r.history(ctx, "_history", url.Values{"_since": {since}})
		if err != nil {
			return w, fmt.Errorf("cannot read the server's history: %w", err)
		}
		for _, v := range slices.Backward(versions) { // it comes newest first
			w.latest[v.ref] = v
		}
		return w, nil
	}
	w.counts = map[string]int{}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(web.Parallel)
	for _, table := range types {
		group.Go(func() error {
			part, err := web.Steady(func() (window, error) { return r.typeSince(ctx, since, table) })
			if errors.Is(err, web.Status(http.StatusForbidden)) {
				return fmt.Errorf(
					"this account may not read %s; list the types to read after a # in the address, or skip it with {table: %[1]s, mode: skip, reason: ...}",
					table,
				)
			} else if err != nil {
				return fmt.Errorf("cannot read %s: %w", table, err)
			}
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(w.latest, part.latest)
			maps.Copy(w.counts, part.counts)
			return nil
		})
	}
	return w, group.Wait()
}

// typeSince counts before and after its search, so that count and search describe one state.
func (r *Reader) typeSince(ctx context.Context, since, table string) (w window, err error) {
	count, err := r.count(ctx, table)
	w.counts = map[string]int{table: count}
	if err != nil || count == 0 {
		return w, err
	}
	if w.latest, err = r.witnessed(ctx, table, url.Values{"_lastUpdated": {"ge" + since}}); err != nil {
		return w, err
	}
	again, err := r.count(ctx, table)
	if err == nil && again != count {
		err = web.ErrShifted
	}
	return w, err
}

func (r *Reader) history(ctx context.Context, path string, query url.Values) ([]version, error) {
	return web.Steady(func() ([]version, error) {
		versions, total, err := r.list(ctx, path, query)
		if err == nil && len(versions) < total {
			err = web.ErrShifted
		}
		return versions, err
	})
}

func gone(err error) bool {
	return errors.Is(err, web.Status(http.StatusNotFound)) || errors.Is(err, web.Status(http.StatusGone))
}

func (r *Reader) deleted(ctx context.Context, name ref) (bool, error) {
	_, err := r.client.Get(ctx, r.client.Base.JoinPath(string(name)))
	if gone(err) {
		return true, nil
	}
	return false, err
}

// lastBefore returns the version that a resource had at a moment, given one written since.
func (r *Reader) lastBefore(ctx context.Context, moment time.Time, since version) (version, error) {
	then := version{ref: since.ref}
	if since.row["meta.versionId"].Text == "1" {
		return then, nil
	}
	versions, err := r.versionsOf(ctx, since.ref)
	// A deletion may take the history with it. If the resource was there before, its type's count shows that.
	if gone(err) && !r.systemHistory {
		if deleted, failure := r.deleted(ctx, since.ref); deleted || failure != nil {
			return then, failure
		}
	}
	if err != nil {
		return then, err
	}
	// Versions that are numbered, and do not start at one, have been thrown away.
	numbered, fromStart := false, false
	for _, v := range versions {
		if v.written.Before(moment) && v.written.After(then.written) {
			then = v
		}
		n, err := strconv.ParseInt(v.row["meta.versionId"].Text, 10, 32)
		numbered, fromStart = numbered || err == nil, fromStart || n == 1
	}
	if len(versions) == 0 || then.written.IsZero() && numbered && !fromStart {
		return then, fmt.Errorf("the server keeps no earlier version of a changed %s", since.ref.table())
	}
	return then, nil
}

func (r *Reader) versionsOf(ctx context.Context, name ref) ([]version, error) {
	versions, err := r.history(ctx, string(name)+"/_history", nil)
	if err != nil {
		return nil, fmt.Errorf("cannot read the history of a changed %s: %w", name.table(), err)
	}
	return versions, nil
}

// revisions lists the versions that an update stands for. Version ids need not be
// numbers, so only the history tells.
func (r *Reader) revisions(ctx context.Context, c source.Change) (revisions []source.Row, err error) {
	versions, err := r.versionsOf(ctx, ref(c.After[SelfColumn].Text))
	from, _ := lastUpdated(c.Before) // both were checked when they were read
	to, _ := lastUpdated(c.After)
	slices.SortStableFunc(versions, func(a, b version) int { return a.written.Compare(b.written) })
	for _, v := range versions {
		if !v.written.Before(from) && !v.written.After(to) && !maps.Equal(v.row, c.Before) {
			revisions = append(revisions, v.row)
		}
	}
	return revisions, err
}
