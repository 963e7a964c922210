package shadow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/fhir"
	"github.com/reprise/reprise/verifier/source"
)

// fhirWrite builds a contract's effects from a FHIR request. Every value is a parameter, since a
// contract is kept in the ledger and values are not.
type fhirWrite struct {
	baseline source.Snapshot
	effects  []contract.Effect
	params   source.Row
	// placeholders gives the place of the effect that each fullUrl in a bundle stands for.
	placeholders map[string]int
}

// maxEntries bounds a bundle, each of whose entries costs searches.
const maxEntries = 1000

// interaction is a request, or one entry of a bundle.
type interaction struct {
	method, path, query string
	resource            source.Row
}

// result is the resource as the interaction should leave it, given those that it addresses.
func (in interaction) result(before []source.Row) (source.Row, error) {
	switch {
	case in.method == http.MethodDelete && len(before) == 0:
		return nil, errors.New("the resource to delete was not there")
	case in.method == http.MethodPost && len(before) > 0: // If-None-Exist leaves it as it is.
		return before[0], nil
	case in.method == http.MethodPatch && len(before) == 1:
		return patched(before[0], in.resource)
	case in.method == http.MethodPost, in.method == http.MethodPut, in.method == http.MethodDelete:
		return in.resource, nil
	}
	return nil, errNoInteraction
}

var (
	resourcePath = pattern.Lazy(`^([A-Z][A-Za-z]+)(?:/([\w.-]{1,64}))?$`)
	// The server may set or rewrite these, whatever the request says.
	setByServer = regexp.MustCompile(`^(id$|resourceType$|meta\.|text\.|` + fhir.SelfColumn + `$)`)
	freePaths   = []string{"meta.*", "meta.*.*", "meta.*.*.*", "text.*"}

	errNoInteraction = errors.New("it is no FHIR create, update, patch, delete or bundle of them")
)

func newFHIRWrite(baseline source.Snapshot) *fhirWrite {
	return &fhirWrite{baseline: baseline, params: source.Row{}, placeholders: map[string]int{}}
}

// request adds the effects of a request to a server whose base is at a path.
func (b *fhirWrite) request(ctx context.Context, f *fields, base string) error {
	r := f.request
	path, ok := strings.CutPrefix(strings.TrimSuffix(r.URL.Path, "/")+"/", strings.TrimSuffix(base, "/")+"/")
	if !ok {
		return errNoContract
	}
	in := interaction{
		method: r.Method,
		path:   strings.TrimSuffix(path, "/"),
		query:  cmp.Or(r.Header.Get("If-None-Exist"), r.URL.RawQuery),
	}
	if r.Method != http.MethodDelete {
		body, err := f.json()
		if err != nil {
			return err
		}
		in.resource = under(body, "json")
	}
	if in.path != "" {
		return b.add(ctx, in)
	}
	return b.addBundle(ctx, elements(in.resource, "entry"))
}

func (b *fhirWrite) addBundle(ctx context.Context, entries []source.Row) error {
	if len(entries) > maxEntries {
		return fmt.Errorf("its bundle has more than %d entries", maxEntries)
	}
	var writes []interaction
	for _, entry := range entries {
		path, query, _ := strings.Cut(entry["request.url"].Text, "?")
		in := interaction{
			method:   entry["request.method"].Text,
			path:     strings.Trim(path, "/"),
			query:    cmp.Or(entry["request.ifNoneExist"].Text, query),
			resource: under(entry, "resource"),
		}
		if in.method == http.MethodGet || in.method == http.MethodHead {
			continue
		}
		if address := entry["fullUrl"].Text; address != "" {
			b.placeholders[address] = len(writes)
		}
		writes = append(writes, in)
	}
	for _, in := range writes {
		if err := b.add(ctx, in); err != nil {
			return err
		}
	}
	if len(b.effects) == 0 {
		return errNoInteraction
	}
	return nil
}

// add adds the effect of one interaction.
func (b *fhirWrite) add(ctx context.Context, in interaction) error {
	parts := resourcePath().FindStringSubmatch(in.path)
	if parts == nil {
		return errNoInteraction
	}
	table := parts[1]
	id := parts[2]
	identity, err := identify(id, in.query)
	if err != nil {
		return err
	}
	creates := in.method == http.MethodPost
	addressed := len(identity) > 0 // by an id or a condition
	if creates && id != "" || !creates && !addressed {
		return errNoInteraction
	}
	var before []source.Row
	if addressed {
		if before, err = b.baseline.Find(ctx, table, identity, 0); err != nil {
			return err
		}
	} else {
		identity = firstIdentifier(in.resource)
	}
	after, err := in.result(before)
	if err != nil {
		return err
	}
	e := contract.Effect{
		Kind:         contract.EnsureRecord,
		Name:         entryName(len(b.effects)),
		Table:        table,
		Free:         freePaths,
		AbsentIsNull: true,
	}
	if in.method == http.MethodDelete {
		e.Kind = contract.RecordRemoved
		e.Count = len(before)
	}
	e.Match = b.match(e.Name, identity)
	e.Fields = b.fields(&e, replacing(before, after))
	if len(identity) == 0 { // Nothing identifies it but its content.
		e.Kind = contract.RecordWritten
		e.Match = e.Fields
		e.Fields = nil
	}
	b.effects = append(b.effects, e)
	return nil
}

// firstIdentifier gives the values that match a resource's first identifier, or nil if that is not whole.
func firstIdentifier(resource source.Row) source.Row {
	first := under(resource, "identifier.0")
	if first["system"].Text == "" || first["value"].Text == "" {
		return nil
	}
	return source.Row{"identifier.*.system": first["system"], "identifier.*.value": first["value"]}
}

// replacing copies a resource, with a null for whatever it leaves out of the one resource that it replaces.
func replacing(before []source.Row, after source.Row) source.Row {
	after = maps.Clone(after)
	if after == nil || len(before) != 1 {
		return after
	}
	for column := range before[0] {
		if _, kept := after[column]; !kept {
			after[column] = source.Value{}
		}
	}
	return after
}

// identify gives the values that pick a resource out: its id, or the identifier in a condition.
func identify(id, query string) (source.Row, error) {
	text := func(s string) source.Value { return source.Value{Kind: source.Text, Text: s} }
	if _, rest, whole := strings.Cut(query, "?"); whole {
		query = rest
	}
	condition, err := url.ParseQuery(query)
	maps.DeleteFunc(condition, func(name string, _ []string) bool { return name == "_format" || name == "_pretty" })
	token := condition.Get("identifier")
	system, value, both := strings.Cut(token, "|")
	oneToken := err == nil && len(condition) == 1 && len(condition["identifier"]) == 1
	plain := !strings.ContainsAny(token, `,\`) && system != "" && (!both || value != "")
	switch {
	case id != "":
		return source.Row{"id": text(id)}, nil
	case err == nil && len(condition) == 0:
		return nil, nil
	case !oneToken || !plain:
		return nil, errors.New("its condition is other than one identifier")
	case both:
		return source.Row{"identifier.*.system": text(system), "identifier.*.value": text(value)}, nil
	}
	return source.Row{"identifier.*.value": text(token)}, nil
}

func (b *fhirWrite) match(effect string, values source.Row) contract.Match {
	m := contract.Match{}
	for column, v := range values {
		name := column
		if len(b.effects) > 0 {
			name = effect + "." + column
		}
		m[column] = contract.Expr{Param: name}
		b.params[name] = v
	}
	return m
}

// fields expects a resource's values. The server resolves a reference that is a search, which is left free, or a
// bundle's placeholder, which must lead to that entry. It also resolves a placeholder in an element of a type such as
// url, and nothing in a request says which those are, so elsewhere both spellings pass.
func (b *fhirWrite) fields(e *contract.Effect, resource source.Row) contract.Match {
	maps.DeleteFunc(resource, func(column string, v source.Value) bool {
		return setByServer.MatchString(column) || v.Kind == source.Other
	})
	m := b.match(e.Name, resource)
	for _, column := range resource.Columns() {
		target := resource[column].Text
		isReference := strings.HasSuffix(column, ".reference")
		entry, isPlaceholder := b.placeholders[target]
		if !isPlaceholder {
			if isReference && (strings.HasPrefix(target, "urn:") || strings.Contains(target, "?")) {
				delete(m, column)
				e.Free = append(slices.Clip(e.Free), column)
			}
			continue
		}
		x := contract.Expr{Effect: entryName(entry) + "." + fhir.SelfColumn}
		if !isReference {
			x = contract.Expr{OneOf: []contract.Expr{m[column], x}}
		}
		if entry < len(b.effects) {
			m[column] = x
			continue
		}
		delete(m, column) // That entry's resource has yet to be found.
		if e.Derived == nil {
			e.Derived = contract.Match{}
		}
		e.Derived[column] = x
	}
	return m
}

// entryName names an effect by its place.
func entryName(place int) string { return fmt.Sprint("entry", place+1) }
