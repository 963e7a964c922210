package fhir

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

const pageSize = "500"

var (
	typeName  = regexp.MustCompile(`^[A-Z][A-Za-z]+$`)
	reference = pattern.Lazy(`(?:^|/)([A-Z][A-Za-z]+/[A-Za-z0-9.-]{1,64})(?:/_history/[^/]+)?$`)
)

// A ref is TYPE/ID.
type ref string

func (r ref) table() string {
	table, _, _ := strings.Cut(string(r), "/")
	return table
}

// A version is a resource as one write left it. A deletion has no row, and may have no time.
type version struct {
	ref     ref
	row     source.Row
	written time.Time
}

type bundle struct {
	ResourceType string
	Total        *int
	Link         []struct{ Relation, URL string }
	Entry        []entry
}

type entry struct {
	FullURL  string
	Resource json.RawMessage
	Search   struct{ Mode string }
	Request  struct{ Method, URL string }
	Response struct {
		Status       string
		LastModified time.Time
	}
}

func (e entry) version() (version, error) {
	if e.Resource == nil || e.Request.Method == http.MethodDelete || strings.HasPrefix(e.Response.Status, "410") {
		for _, address := range []string{e.Request.URL, e.FullURL} {
			if match := reference().FindStringSubmatch(address); match != nil {
				return version{ref: ref(match[1]), written: e.Response.LastModified}, nil
			}
		}
		return version{}, errors.New("its history has a deletion that names no resource")
	}
	row, err := document.Flatten(e.Resource)
	if err != nil {
		return version{}, err
	}
	v := version{ref: ref(row["resourceType"].Text + "/" + row["id"].Text), row: row}
	row[SelfColumn] = source.Value{Kind: source.Text, Text: string(v.ref)}
	if v.written, err = lastUpdated(
		row,
	); err != nil || !typeName.MatchString(row["resourceType"].Text) ||
		!reference().MatchString(string(v.ref)) {
		return v, fmt.Errorf("a %s has no id or no meta.lastUpdated", v.ref.table())
	}
	return v, nil
}

func lastUpdated(row source.Row) (time.Time, error) {
	return time.Parse(time.RFC3339, row["meta.lastUpdated"].Text)
}

func parseBundle(page *web.Page) (b bundle, err error) {
	if json.Unmarshal(page.Body, &b) != nil || b.ResourceType != "Bundle" {
		return b, errors.New("the answer is not a FHIR bundle")
	}
	return b, nil
}

// list reads every page of a search or a history. total is -1 when the server gives none.
func (r *Reader) list(ctx context.Context, path string, query url.Values) (versions []version, total int, err error) {
	total = -1
	err = r.client.Pages(
		ctx,
		path+"?"+strings.TrimPrefix(query.Encode()+"&_count="+pageSize, "&"),
		func(page *web.Page) (next string, err error) {
			b, err := parseBundle(page)
			if err != nil {
				return "", err
			}
			if b.Total != nil {
				total = max(total, *b.Total)
			}
			for _, e := range b.Entry {
				if cmp.Or(e.Search.Mode, "match") != "match" {
					continue
				}
				v, err := e.version()
				if err != nil {
					return "", err
				}
				versions = append(versions, v)
				if len(versions) > reading.MaxRows {
					return "", document.ErrTooMany
				}
			}
			for _, link := range b.Link {
				if link.Relation == "next" {
					next = link.URL
				}
			}
			return next, nil
		},
	)
	return versions, total, err
}

// search returns the resources that match now.
func (r *Reader) search(ctx context.Context, table string, query url.Values) (map[ref]version, error) {
	return web.Steady(func() (map[ref]version, error) {
		versions, total, err := r.list(ctx, table, query)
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

func (r *Reader) count(ctx context.Context, table string) (int, error) {
	page, err := r.client.Get(
		ctx,
		r.client.Base.ResolveReference(&url.URL{Path: table, RawQuery: "_summary=count&_total=accurate&_count=0"}),
	)
	if err != nil {
		return 0, err
	}
	b, err := parseBundle(page)
	if err != nil || b.Total == nil {
		return 0, cmp.Or(
			err,
			errors.New("the server neither counts it nor has a system history, so a deletion would not show"),
		)
	}
	return *b.Total, nil
}

// narrowing gives search parameters that every resource holding where meets. It
// uses only those that the server declares, on values that need no escaping.
func (r *Reader) narrowing(table string, where source.Row) url.Values {
	query := url.Values{}
	for column, value := range where {
		if value.Text == "" || strings.ContainsAny(value.Text, `,|$\`) {
			continue
		}
		element, rest, _ := strings.Cut(column, ".")
		switch declared := slices.Contains(r.searchParams[table], element); {
		case column == "id" || column == SelfColumn:
			query.Set("_id", strings.TrimPrefix(value.Text, table+"/"))
		case declared && element == "identifier" && identifierValue.MatchString(rest):
			query.Set(element, value.Text)
		case declared && slices.ContainsFunc(usualReferences, func(k source.ForeignKey) bool {
			return k.Columns[0] == column && strings.HasPrefix(value.Text, k.Table+"/")
		}):
			query.Set(element, value.Text)
		}
	}
	return query
}

var identifierValue = regexp.MustCompile(`^([\d*]+\.)?value$`)
