package fhir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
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

// appendVersions adds the entries that match, and leaves out those that a server includes besides.
func (b bundle) appendVersions(versions []version) ([]version, error) {
	for _, e := range b.Entry {
		if cmp.Or(e.Search.Mode, "match") != "match" {
			continue
		}
		v, err := e.version()
		if err != nil {
			return nil, err
		}
		versions = append(versions, v)
		if len(versions) > reading.MaxRows {
			return nil, document.ErrTooMany
		}
	}
	return versions, nil
}

// next is the link to the next page, or "".
func (b bundle) next() string {
	for _, link := range slices.Backward(b.Link) {
		if link.Relation == "next" {
			return link.URL
		}
	}
	return ""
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
	v.written, err = lastUpdated(row)
	named := typeName.MatchString(row["resourceType"].Text) && reference().MatchString(string(v.ref))
	if err != nil || !named {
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
