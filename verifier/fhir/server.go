package fhir

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

const pageSize = "500"

// A server makes the requests of FHIR's REST API that the reader needs: searches, counts and histories.
type server struct {
	client        *web.Client
	searchParams  map[string][]string // by type
	systemHistory bool
	shared        sharedResults
}

// list reads every page of a search or a history. total is -1 when the server gives none.
func (s *server) list(ctx context.Context, path string, query url.Values) (versions []version, total int, err error) {
	total = -1
	first := path + "?" + strings.TrimPrefix(query.Encode()+"&_count="+pageSize, "&")
	err = s.client.Pages(ctx, first, func(page *web.Page) (string, error) {
		b, err := parseBundle(page)
		if err != nil {
			return "", err
		}
		if b.Total != nil {
			total = max(total, *b.Total)
		}
		if versions, err = b.appendVersions(versions); err != nil {
			return "", err
		}
		return b.next(), nil
	})
	return versions, total, err
}

// search returns the resources that match now.
func (s *server) search(ctx context.Context, table string, query url.Values) (map[ref]version, error) {
	return web.Reread(func() (map[ref]version, error) {
		versions, total, err := s.list(ctx, table, query)
		found := map[ref]version{}
		for _, v := range versions {
			if v.ref.table() == table && v.row != nil {
				found[v.ref] = v
			}
		}
		if err == nil && len(found) < total {
			err = web.ErrShifted
		}
		return found, err
	})
}

// sharedSearch is a search whose results also reach the snapshots that were open when it began.
func (s *server) sharedSearch(ctx context.Context, table string, query url.Values) (map[ref]version, error) {
	subscribers := s.shared.subscribers()
	found, err := s.search(ctx, table, query)
	s.shared.deliver(subscribers, found)
	return found, err
}

func (s *server) count(ctx context.Context, table string) (int, error) {
	summary := &url.URL{Path: table, RawQuery: "_summary=count&_total=accurate&_count=0"}
	page, err := s.client.Get(ctx, s.client.Base.ResolveReference(summary))
	if err != nil {
		return 0, err
	}
	b, err := parseBundle(page)
	if err != nil {
		return 0, err
	}
	if b.Total == nil {
		return 0, errors.New("the server neither counts it nor has a system history, so a deletion would not show")
	}
	return *b.Total, nil
}

// narrowing gives search parameters that every resource holding where meets. It
// uses only those that the server declares, on values that need no escaping.
func (s *server) narrowing(table string, where source.Row) url.Values {
	query := url.Values{}
	for column, value := range where {
		if value.Text == "" || strings.ContainsAny(value.Text, `,|$\`) {
			continue
		}
		element, rest, _ := strings.Cut(column, ".")
		declared := slices.Contains(s.searchParams[table], element)
		isIdentifier := element == "identifier" && identifierValue.MatchString(rest)
		isReference := slices.ContainsFunc(usualReferences, func(k source.ForeignKey) bool {
			return k.Columns[0] == column && strings.HasPrefix(value.Text, k.Table+"/")
		})
		switch {
		case column == "id" || column == SelfColumn:
			query.Set("_id", strings.TrimPrefix(value.Text, table+"/"))
		case declared && (isIdentifier || isReference):
			query.Set(element, value.Text)
		}
	}
	return query
}

var identifierValue = regexp.MustCompile(`^([\d*]+\.)?value$`)

// writes are what has been written since some moment.
type writes struct {
	latest map[ref]version
	counts map[string]int // by type, on a server with no system history
}

// writesSince reads the writes to some types. A server with a system history gives those of all.
func (s *server) writesSince(ctx context.Context, moment time.Time, types []string) (writes, error) {
	// Some servers compare instants as text, where 09:30:05.2Z comes before 09:30:05Z.
	since := moment.UTC().Format("2006-01-02T15:04:05.000Z")
	w := writes{latest: map[ref]version{}}
	if s.systemHistory {
		versions, err := s.history(ctx, "_history", url.Values{"_since": {since}})
		if err != nil {
			return w, fmt.Errorf("cannot read the server's history: %w", err)
		}
		for _, v := range slices.Backward(versions) { // it comes newest first
			w.latest[v.ref] = v
		}
		return w, nil
	}
	const forbidden = "this account may not read %s; list the types to read after a # in the address, " +
		"or skip it with {table: %[1]s, mode: skip, reason: ...}"
	w.counts = map[string]int{}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(web.Parallel)
	for _, table := range types {
		group.Go(func() error {
			part, err := web.Reread(func() (writes, error) { return s.typeSince(ctx, since, table) })
			if errors.Is(err, web.Status(http.StatusForbidden)) {
				return fmt.Errorf(forbidden, table)
			}
			if err != nil {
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
func (s *server) typeSince(ctx context.Context, since, table string) (w writes, err error) {
	count, err := s.count(ctx, table)
	w.counts = map[string]int{table: count}
	if err != nil || count == 0 {
		return w, err
	}
	if w.latest, err = s.sharedSearch(ctx, table, url.Values{"_lastUpdated": {"ge" + since}}); err != nil {
		return w, err
	}
	again, err := s.count(ctx, table)
	if err == nil && again != count {
		err = web.ErrShifted
	}
	return w, err
}

func (s *server) history(ctx context.Context, path string, query url.Values) ([]version, error) {
	return web.Reread(func() ([]version, error) {
		versions, total, err := s.list(ctx, path, query)
		if err == nil && len(versions) < total {
			err = web.ErrShifted
		}
		return versions, err
	})
}

func gone(err error) bool {
	return errors.Is(err, web.Status(http.StatusNotFound)) || errors.Is(err, web.Status(http.StatusGone))
}

func (s *server) deleted(ctx context.Context, name ref) (bool, error) {
	_, err := s.client.Get(ctx, s.client.Base.JoinPath(string(name)))
	if gone(err) {
		return true, nil
	}
	return false, err
}

// lastBefore returns the version that a resource had at a moment, given one written since.
func (s *server) lastBefore(ctx context.Context, moment time.Time, since version) (version, error) {
	then := version{ref: since.ref}
	if since.row["meta.versionId"].Text == "1" {
		return then, nil
	}
	versions, err := s.versionsOf(ctx, since.ref)
	// A deletion may take the history with it. If the resource was there before, its type's count shows that.
	if gone(err) && !s.systemHistory {
		if deleted, failure := s.deleted(ctx, since.ref); deleted || failure != nil {
			return then, failure
		}
	}
	if err != nil {
		return then, err
	}
	for _, v := range versions {
		if v.written.Before(moment) && v.written.After(then.written) {
			then = v
		}
	}
	if len(versions) == 0 || then.written.IsZero() && truncated(versions) {
		return then, fmt.Errorf("the server keeps no earlier version of a changed %s", since.ref.table())
	}
	return then, nil
}

// truncated reports whether a history's versions are numbered and do not start at one, so some were thrown away.
func truncated(history []version) bool {
	var numbered bool
	for _, v := range history {
		n, err := strconv.ParseInt(v.row["meta.versionId"].Text, 10, 32)
		if n == 1 {
			return false
		}
		numbered = numbered || err == nil
	}
	return numbered
}

func (s *server) versionsOf(ctx context.Context, name ref) ([]version, error) {
	versions, err := s.history(ctx, string(name)+"/_history", nil)
	if err != nil {
		return nil, fmt.Errorf("cannot read the history of a changed %s: %w", name.table(), err)
	}
	return versions, nil
}

// revisions lists the versions that an update stands for. Version ids need not be
// numbers, so only the history tells.
func (s *server) revisions(ctx context.Context, c source.Change) (revisions []source.Row, err error) {
	versions, err := s.versionsOf(ctx, ref(c.After[SelfColumn].Text))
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
