package rest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

const key = "id"

var errNoCollections = errors.New("an API does not list its collections; " +
	"name them at the end of the address, as in rest+https://HOST/api#patients,visits")

// Reader reads one API.
type Reader struct{ client *web.Client }

// Open takes an address such as https://host/api#patients,visits. The
// collections after # stand for the whole store.
func Open(address string) (*Reader, error) {
	client, err := web.New(address, "application/json")
	if err != nil {
		return nil, err
	}
	return &Reader{client}, nil
}

// Dialect is REST.
func (r *Reader) Dialect() source.Dialect { return source.REST }

// Identity is the base address.
func (r *Reader) Identity(context.Context) (string, error) { return "rest:" + r.client.Identity(), nil }

// Close ends idle connections.
func (r *Reader) Close() error {
	r.client.Close()
	return nil
}

// Snapshot reads the collections that the scope names, or else those in the address.
func (r *Reader) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	tables := scope.Tables
	if tables == nil {
		if len(r.client.Tables) == 0 {
			return nil, errNoCollections
		}
		tables = slices.DeleteFunc(slices.Clone(r.client.Tables), func(name string) bool { return !scope.Covers(name) })
	}
	snapshot := document.NewCopy(r, scope)
	for _, name := range tables {
		rows, err := web.Reread(func() ([]source.Row, error) { return r.collection(ctx, name) })
		if err != nil {
			return nil, fmt.Errorf("cannot read %s from %s: %w", name, r.client.Base, err)
		}
		snapshot.Add(name, key, rows)
	}
	return snapshot, nil
}

func (r *Reader) collection(ctx context.Context, name string) (rows []source.Row, err error) {
	var total, pages int
	err = r.client.Pages(ctx, "./"+strings.TrimPrefix(name, "/"), func(fetched *web.Page) (string, error) {
		p, err := parsePage(fetched)
		if err != nil {
			return "", err
		}
		rows = append(rows, p.rows...)
		if len(rows) > reading.MaxRows {
			return "", document.ErrTooMany
		}
		total = max(total, p.total)
		pages++
		if p.next == "" && total <= len(rows) {
			return "", p.checkLast(pages, len(p.rows))
		}
		return p.next, nil
	})
	if err != nil {
		return nil, err
	}
	keyed := !slices.ContainsFunc(rows, func(row source.Row) bool { return row[key].IsNull() })
	repeated := pages > 1 && keyed && !document.Identifies(key, rows)
	if total > len(rows) || repeated {
		return nil, web.ErrShifted
	}
	return rows, nil
}
