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
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/fhir"
	"github.com/reprise/reprise/verifier/source"
)

// fhirWrite builds a contract's effects from a FHIR request. Every value is a parameter, since a
// contract is kept in the ledger and values are not.
type fhirWrite struct {
	baseline source.Snapshot
	effects  []verifier.Effect
	params   source.Row
	// placeholders gives the effect that each fullUrl in a bundle stands for.
	placeholders map[string]string
}

// maxEntries bounds a bundle, each of whose entries costs searches.
const maxEntries = 1000

// interaction is a request, or one entry of a bundle.
type interaction struct {
	method, path, query string
	resource            source.Row
}

var (
	resourcePath = pattern.Lazy(`^([A-Z][A-Za-z]+)(?:/([\w.-]{1,64}))?$`)
	// The server may set or rewrite these, whatever the request says.
	serversOwn = regexp.MustCompile(`^(id$|resourceType$|meta\.|text\.|` + fhir.SelfColumn + `$)`)
	freePaths  = []string{"meta.*", "meta.*.*", "meta.*.*.*", "text.*"}

	errNoInteraction = errors.New("it is no FHIR create, update, patch, delete or bundle of them")
)

func (b *fhirWrite) request(ctx context.Context, f *fields, base string) error {
	r := f.request
	path, ok := strings.CutPrefix(strings.TrimSuffix(r.URL.Path, "/")+"/", strings.TrimSuffix(base, "/")+"/")
	if !ok {
		return errNoContract
	}
	in := interaction{
		r.Method,
		strings.TrimSuffix(path, "/"),
		cmp.Or(r.Header.Get("If-None-Exist"), r.URL.RawQuery),
		nil,
	}
	if r.Method != http.MethodDelete {
		body, err := f.json()
		in.resource = under(body, "json")
		if err != nil {
			return err
		}
	}
	if in.path != "" {
		return b.add(ctx, in)
	}
	entries := elements(in.resource, "entry")
	if len(entries) > maxEntries {
		return fmt.Errorf("its bundle has more than %d entries", maxEntries)
	}
	for _, entry := range entries {
		path, query, _ := strings.Cut(entry["request.url"].Text, "?")
		in := interaction{
			entry["request.method"].Text,
			strings.Trim(path, "/"),
			cmp.Or(entry["request.ifNoneExist"].Text, query),
			under(entry, "resource"),
		}
		if in.method == http.MethodGet || in.method == http.MethodHead {
			continue
		}
		if err := b.add(ctx, in); err != nil {
			return err
		}
		b.placeholders[entry["fullUrl"].Text] = b.effects[len(b.effects)-1].Name
	}
	if len(b.effects) == 0 {
		return errNoInteraction
	}
	return nil
}

func (b *fhirWrite) add(ctx context.Context, in interaction) error {
	parts := resourcePath().FindStringSubmatch(in.path)
	if parts == nil {
		return errNoInteraction
	}
	identity, err := identify(parts[2], in.query)
	if err != nil {
		return err
	}
	creates := in.method == http.MethodPost
	conditional := len(identity) > 0
	if creates && parts[2] != "" || !creates && !conditional {
		return errNoInteraction
	}
	if first := under(
		in.resource,
		"identifier.0",
	); !conditional && first["system"].Text != "" &&
		first["value"].Text != "" {
		identity = source.Row{"identifier.*.system": first["system"], "identifier.*.value": first["value"]}
	}
	var before []source.Row
	if conditional {
		if before, err = b.baseline.Find(ctx, parts[1], identity, 0); err != nil {
			return err
		}
	}
	e := verifier.Effect{
		Kind:         verifier.EnsureRecord,
		Name:         fmt.Sprint("entry", len(b.effects)+1),
		Table:        parts[1],
		Free:         freePaths,
		AbsentIsNull: true,
	}
	after := in.resource
	switch {
	case in.method == http.MethodDelete && len(before) > 0:
		e.Kind = verifier.RecordRemoved
		e.Count = len(before)
	case in.method == http.MethodDelete:
		return errors.New("the resource to delete was not there")
	case creates && len(before) > 0: // If-None-Exist leaves it as it is.
		after = before[0]
	case in.method == http.MethodPatch && len(before) == 1:
		if after, err = patched(before[0], in.resource); err != nil {
			return err
		}
	case !creates && in.method != http.MethodPut:
		return errNoInteraction
	}
	// An update replaces the resource, so what it leaves out must go.
	after = maps.Clone(after)
	if after != nil && len(before) == 1 {
		for column := range before[0] {
			if _, kept := after[column]; !kept {
				after[column] = source.Value{}
			}
		}
	}
	e.Match, e.Fields = b.match(e.Name, identity), b.fields(&e, after)
	if len(identity) == 0 { // Nothing identifies it but its content.
		e.Kind = verifier.RecordWritten
		e.Match = e.Fields
		e.Fields = nil
	}
	b.effects = append(b.effects, e)
	return nil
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
	switch {
	case id != "":
		return source.Row{"id": text(id)}, nil
	case err == nil && len(condition) == 0:
		return nil, nil
	case err != nil || len(condition) > 1 || len(condition["identifier"]) != 1 || strings.ContainsAny(token, `,\`) || system == "" || both && value == "":
		return nil, errors.New("its condition is other than one identifier")
	case both:
		return source.Row{"identifier.*.system": text(system), "identifier.*.value": text(value)}, nil
	}
	return source.Row{"identifier.*.value": text(token)}, nil
}

func (b *fhirWrite) match(effect string, values source.Row) verifier.Match {
	m := verifier.Match{}
	for column, v := range values {
		name := column
		if len(b.effects) > 0 {
			name = effect + "." + column
		}
		m[column] = verifier.Expr{Param: name}
		b.params[name] = v
	}
	return m
}

// fields expects a resource's values. The server resolves a reference that is a search or a bundle's
// placeholder: one to an earlier entry must lead there, and the others are left free.
func (b *fhirWrite) fields(e *verifier.Effect, resource source.Row) verifier.Match {
	maps.DeleteFunc(resource, func(column string, v source.Value) bool {
		return serversOwn.MatchString(column) || v.Kind == source.Other
	})
	m := b.match(e.Name, resource)
	for _, column := range slices.Sorted(maps.Keys(resource)) {
		target := resource[column].Text
		switch entry := b.placeholders[target]; {
		case !strings.HasSuffix(column, ".reference") || target == "":
		case entry != "":
			m[column] = verifier.Expr{Effect: entry + "." + fhir.SelfColumn}
		case strings.HasPrefix(target, "urn:") || strings.Contains(target, "?"):
			delete(m, column)
			e.Free = append(slices.Clip(e.Free), column)
		}
	}
	return m
}
