package fhir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	client        *web.Client
	catalog       source.Catalog
	searchParams  map[string][]string // by type
	systemHistory bool
	witness       witness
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
		client:       client,
		catalog:      source.Catalog{Tables: map[string]*source.Table{}},
		searchParams: map[string][]string{},
	}
	r.witness.unread = map[*snapshot]map[ref]version{}
	if err := r.greet(ctx); err != nil {
		r.Close()
		return nil, fmt.Errorf("cannot use the FHIR server at %s: %w", client.Base, err)
	}
	return r, nil
}

func (r *Reader) greet(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*reading.ConnectTimeout)
	defer cancel()
	page, err := r.client.Get(ctx, r.client.Base.JoinPath("metadata"))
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
		r.systemHistory = slices.Contains(rest.Interaction, interaction{"history-system"})
		for _, resource := range rest.Resource {
			if slices.Contains(resource.Interaction, interaction{"search-type"}) &&
				typeName.MatchString(resource.Type) {
				r.catalog.Tables[resource.Type] = &source.Table{
					Name:        resource.Type,
					Key:         []string{"id"},
					ForeignKeys: usualReferences,
					Stamps:      stamps,
				}
			}
			for _, param := range resource.SearchParam {
				r.searchParams[resource.Type] = append(r.searchParams[resource.Type], param.Name)
			}
		}
	}
	return r.searchable(r.client.Tables...)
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
func (r *Reader) Identity(context.Context) (string, error) { return "fhir:" + r.client.Identity(), nil }

// Close ends idle connections.
func (r *Reader) Close() error {
	r.client.Close()
	return nil
}
