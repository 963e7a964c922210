package fhir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

// SelfColumn holds the text by which other resources refer to one, such as Patient/42.
const SelfColumn = "_reference"

// Elements that usually refer to a resource of one type.
var usualReferences = []source.ForeignKey{
	{Columns: []string{"subject.reference"}, Table: "Patient", References: []string{SelfColumn}},
	{Columns: []string{"patient.reference"}, Table: "Patient", References: []string{SelfColumn}},
	{Columns: []string{"encounter.reference"}, Table: "Encounter", References: []string{SelfColumn}},
}

var stamps = []string{
	"meta.versionId",
	"meta.lastUpdated",
	"meta.source",
	"meta.author.reference",
	"meta.author.display",
}

// Reader reads one server.
type Reader struct {
	server  *server
	catalog source.Catalog
}

type capabilities struct {
	FHIRVersion string
	Rest        []struct {
		Mode        string
		Interaction []interaction
		Resource    []struct {
			Type        string
			Interaction []interaction
			SearchParam []struct{ Name string }
		}
	}
}

type interaction struct{ Code string }

// Open reads the capabilities of the server at an address such as
// https://host/fhir. Types listed after # narrow the whole store to themselves.
func Open(ctx context.Context, address string) (*Reader, error) {
	client, err := web.New(address, "application/fhir+json")
	if err != nil {
		return nil, err
	}
	r := &Reader{
		server:  &server{client: client, searchParams: map[string][]string{}},
		catalog: source.Catalog{Tables: map[string]*source.Table{}},
	}
	if err := r.readCapabilities(ctx); err != nil {
		r.Close()
		return nil, fmt.Errorf("cannot use the FHIR server at %s: %w", client.Base, err)
	}
	return r, nil
}

func (r *Reader) readCapabilities(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*reading.ConnectTimeout)
	defer cancel()
	s := r.server
	page, err := s.client.Get(ctx, s.client.Base.JoinPath("metadata"))
	if err != nil {
		return err
	}
	var can capabilities
	if json.Unmarshal(page.Body, &can) != nil || !strings.HasPrefix(can.FHIRVersion, "4.") {
		return errors.New("its metadata is not that of a FHIR R4 server")
	}
	for _, rest := range can.Rest {
		if rest.Mode != "server" {
			continue
		}
		s.systemHistory = slices.Contains(rest.Interaction, interaction{"history-system"})
		for _, resource := range rest.Resource {
			name := resource.Type
			if slices.Contains(resource.Interaction, interaction{"search-type"}) && typeName.MatchString(name) {
				table := &source.Table{Name: name, Key: []string{"id"}, ForeignKeys: usualReferences, Stamps: stamps}
				r.catalog.Tables[name] = table
			}
			for _, param := range resource.SearchParam {
				s.searchParams[name] = append(s.searchParams[name], param.Name)
			}
		}
	}
	return r.searchable(s.client.Tables...)
}

func (r *Reader) searchable(types ...string) error {
	for _, name := range types {
		if r.catalog.Tables[name] == nil {
			return fmt.Errorf("the server has no resource type %s that can be searched", name)
		}
	}
	return nil
}

// Dialect is FHIR.
func (r *Reader) Dialect() source.Dialect { return source.FHIR }

// Identity is the base address.
func (r *Reader) Identity(context.Context) (string, error) {
	return "fhir:" + r.server.client.Identity(), nil
}

// Close ends idle connections.
func (r *Reader) Close() error {
	r.server.client.Close()
	return nil
}

// Snapshot reads what was written in the last half minute.
func (r *Reader) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	types := scope.Tables
	if types == nil {
		types = r.server.client.Tables
		if len(types) == 0 {
			types = slices.Sorted(maps.Keys(r.catalog.Tables))
		}
	}
	if err := r.searchable(types...); err != nil {
		return nil, err
	}
	s := &snapshot{
		reader: r,
		server: r.server,
		moment: r.server.client.Now().Add(-slowestCommit).Truncate(time.Second),
		known:  map[ref]source.Row{},
	}
	s.types = slices.DeleteFunc(slices.Clone(types), func(name string) bool { return !scope.Covers(name) })
	w, err := r.server.writesSince(ctx, s.moment, s.types)
	if err != nil {
		return nil, err
	}
	s.counts = w.counts
	for name, v := range w.latest {
		s.known[name] = v.row
	}
	if !r.server.systemHistory {
		r.server.shared.subscribe(s)
	}
	return s, nil
}
