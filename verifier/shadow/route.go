package shadow

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// Route ties some requests to a contract. A field is named as path.NAME, query.NAME, form.NAME or json.PATH.
type Route struct {
	// Request is a method and a path, such as POST /patients/{id}/visits.
	Request string `yaml:"request"`
	// When gives the values that some fields must have.
	When     map[string]string `yaml:"when"`
	Contract string            `yaml:"contract"`
	// Params gives the field that holds each parameter, and Defaults its value when that field is missing.
	Params   map[string]string `yaml:"params"`
	Defaults contract.Match    `yaml:"defaults"`
	Lists    map[string]List   `yaml:"lists"`
	// Ignore passes the requests on as reads.
	Ignore bool `yaml:"ignore"`

	method   string
	segments []string
	contract *contract.Contract
}

// List fills a list parameter from a JSON array. Fields gives each of an item's values by its path in an element.
type List struct {
	From   string            `yaml:"from"`
	Fields map[string]string `yaml:"fields"`
}

func (l List) items(f *fields) ([]source.Row, error) {
	count, err := f.length(l.From)
	if err != nil {
		return nil, err
	}
	items := make([]source.Row, count)
	for i := range items {
		items[i] = source.Row{}
		for column, path := range l.Fields {
			if items[i][column], err = f.require(l.From+"."+strconv.Itoa(i)+"."+path, nil); err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}

var (
	requestSpelling = regexp.MustCompile(`^([A-Z]+) +(/[^\s?#]*)$`)
	fieldSpelling   = regexp.MustCompile(`^(path|query|form|json)\..`)
)

func (r *Route) load(config string, doc *strictyaml.Document, at string) (err error) {
	parts := requestSpelling.FindStringSubmatch(r.Request)
	switch {
	case parts == nil:
		return doc.Errorf(at+".request",
			"request is a method and a path with no query, such as POST /patients/{id}/visits")
	case r.Ignore == (r.Contract != ""):
		return doc.Errorf(at, "a route has either a contract or ignore: true")
	case r.Ignore && len(r.When)+len(r.Params)+len(r.Defaults)+len(r.Lists) > 0:
		return doc.Errorf(at, "an ignored route takes only request")
	}
	r.method = parts[1]
	r.segments = segments(parts[2])
	if r.Ignore {
		return nil
	}
	path := r.Contract
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(config), path)
	}
	if r.contract, err = contract.Load(path); err != nil {
		return doc.Errorf(at+".contract", "%v", err)
	}
	if r.contract.Frame.Database == nil {
		return doc.Errorf(at+".contract", "shadow mode checks the whole database, so %s needs frame.database",
			r.Contract)
	}
	if key, problem := r.mappingProblem(); problem != "" {
		return doc.Errorf(at+"."+key, "%s", problem)
	}
	return nil
}

func (r *Route) mappingProblem() (key, problem string) {
	needed := r.contract.Params()
	fields := maps.Clone(r.Params)
	if fields == nil {
		fields = map[string]string{}
	}
	for name, list := range r.Lists {
		fields[name] = list.From
		if !strings.HasPrefix(list.From, "json.") {
			return "lists." + name, "a list is from a JSON array, such as json.lines"
		}
	}
	for _, name := range needed {
		if fields[name] == "" {
			return "params", fmt.Sprintf(
				"the contract needs the parameter %s; say which field holds it, such as %[1]s: form.%[1]s", name)
		}
	}
	for _, e := range r.contract.Effects {
		if _, listed := r.Lists[e.Each]; e.Each != "" && !listed {
			return "params." + e.Each, fmt.Sprintf("%s is a list, so it belongs under lists", e.Each)
		}
	}
	for name := range fields {
		if !slices.Contains(needed, name) {
			return "params." + name, fmt.Sprintf(
				"the contract has no parameter %q, so it would go unchecked; the nearest is %q", name,
				words.Nearest(name, needed))
		}
	}
	for name, value := range r.Defaults {
		if r.Params[name] == "" || value.Const == nil {
			return "defaults." + name, "a default is a constant, for a name that is in params"
		}
	}
	for _, field := range slices.AppendSeq(slices.Collect(maps.Values(fields)), maps.Keys(r.When)) {
		name, inPath := strings.CutPrefix(field, "path.")
		if !fieldSpelling.MatchString(field) {
			return "params", fmt.Sprintf("%q is no field; write path.NAME, query.NAME, form.NAME or json.PATH", field)
		}
		if inPath && !slices.Contains(r.segments, "{"+name+"}") {
			return "request", fmt.Sprintf("the path has no {%s}", name)
		}
	}
	return "", ""
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// match compares a request's method and path, and gives the path's fields.
func (r *Route) match(request *http.Request) (url.Values, bool) {
	if request.Method != r.method {
		return nil, false
	}
	parts := segments(request.URL.EscapedPath())
	values := url.Values{}
	if len(parts) != len(r.segments) {
		return nil, false
	}
	for i, want := range r.segments {
		got, _ := url.PathUnescape(parts[i]) // The request's parser has checked the escapes.
		if want[0] == '{' && want[len(want)-1] == '}' {
			values.Set(want[1:len(want)-1], got)
		} else if got != want {
			return nil, false
		}
	}
	return values, true
}

func (r *Route) applies(f *fields) (bool, error) {
	for field, want := range r.When {
		if got, found, err := f.get(field); !found || got.Text != want {
			return false, err
		}
	}
	return true, nil
}

func (r *Route) params(f *fields) (contract.Params, error) {
	params := contract.Params{Values: source.Row{}, Lists: map[string][]source.Row{}}
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		value, err := f.require(r.Params[name], r.Defaults[name].Const)
		if err != nil {
			return params, err
		}
		params.Values[name] = value
	}
	for name, list := range r.Lists {
		items, err := list.items(f)
		if err != nil {
			return params, err
		}
		params.Lists[name] = items
	}
	return params, nil
}
