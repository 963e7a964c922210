package bundles

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier"
)

// Values are one run's checked parameters, in standard form.
type Values struct {
	params map[string]Param
	values map[string]string
	item   int
}

// Bind checks a run's parameters against the flow's, and takes its secrets from the environment.
// Every parameter must be given: none has a default.
func (f *Flow) Bind(given map[string]string, getenv func(string) string) (Values, error) {
	if err := f.checkNames(given); err != nil {
		return Values{}, err
	}
	selecting := Selecting(f.Steps)
	v := Values{params: f.Params, values: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		p, text := f.Params[name], given[name]
		if p.List != "" {
			continue
		}
		if p.Type == Secret {
			text = getenv(p.EnvName(name))
			if text == "" {
				return Values{}, fmt.Errorf(
					"the secret %s is missing; set the environment variable %s",
					name,
					p.EnvName(name),
				)
			}
		}
		parse := p.Parse
		if p.Type == List {
			parse = func(text string) (string, error) { return f.bindList(name, text) }
		}
		value, err := parse(text)
		if err != nil {
			return Values{}, fmt.Errorf("parameter %s: %w", name, err)
		}
		if strings.TrimSpace(value) == "" && slices.Contains(selecting, name) {
			return Values{}, fmt.Errorf("parameter %s selects the record, so it cannot be empty", name)
		}
		v.values[name] = value
	}
	return v, nil
}

func (f *Flow) checkNames(given map[string]string) error {
	names := slices.Sorted(maps.Keys(f.Params))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch p, ok := f.Params[name]; {
		case len(names) == 0:
			return fmt.Errorf("unknown parameter %q; this flow takes none", name)
		case !ok:
			return fmt.Errorf("unknown parameter %q; did you mean %q?", name, words.Nearest(name, names))
		case p.List != "":
			return fmt.Errorf(
				`%s is a field of the list %s; give that as --param %[2]s='[{%[1]q: "..."}]', or use --rows`,
				name,
				p.List,
			)
		case p.Type == Secret:
			return fmt.Errorf(
				"%s is a secret, and other users can read a command line; set the environment variable %s instead",
				name,
				p.EnvName(name),
			)
		}
	}
	missing := slices.DeleteFunc(names, func(name string) bool {
		_, ok := given[name]
		return ok || f.Params[name].Type == Secret || f.Params[name].List != ""
	})
	if len(missing) > 0 {
		return fmt.Errorf("no value for %s; add --param %s=VALUE", words.List(missing), missing[0])
	}
	return nil
}

// NewValues makes values from ones that are in standard form already.
func NewValues(params map[string]Param, values map[string]string) Values {
	return Values{params: params, values: values}
}

// Public returns every value that is not a secret.
func (v Values) Public() map[string]string {
	public := maps.Clone(v.values)
	maps.DeleteFunc(public, func(name, _ string) bool { return v.params[name].Type == Secret })
	return public
}

// Type is the type of a value. Fixed text is Text.
func (v Values) Type(x Value) ParamType {
	if x.Param == "" {
		return Text
	}
	return v.params[x.Param].Type
}

func (v Values) standard(x Value) string {
	if x.Param == "" {
		return x.Text
	}
	return v.values[x.Param]
}

// Text is a value as the application writes it.
func (v Values) Text(x Value) string { return v.params[x.Param].write(v.standard(x)) }

// Same reports whether text on screen is the value; see Param.Same.
func (v Values) Same(x Value, shown string) bool {
	return v.params[x.Param].Same(v.standard(x), shown)
}

// String keeps secrets out of anything that prints the values.
func (v Values) String() string { return fmt.Sprint(v.Public()) }

// Stored gives the values as a record check takes them, without the secrets.
func (v Values) Stored() verifier.Params {
	stored := verifier.Params{Values: verifier.Row{}}
	for name, text := range v.Public() {
		if v.params[name].Type != List {
			stored.Values[name] = v.params[name].stored(text)
			continue
		}
		rows := []verifier.Row{}
		for _, item := range v.Items(name) {
			row := verifier.Row{}
			for field, text := range item {
				row[field] = v.params[field].stored(text)
			}
			rows = append(rows, row)
		}
		if stored.Lists == nil {
			stored.Lists = map[string][]verifier.Row{}
		}
		stored.Lists[name] = rows
	}
	return stored
}

var storedKinds = map[ParamType]verifier.Kind{Number: verifier.Number, Date: verifier.Date, Boolean: verifier.Bool}

func (p Param) stored(text string) verifier.Value {
	kind, typed := storedKinds[p.Type]
	if !typed || text == "" {
		kind = verifier.Text
	}
	return verifier.Value{Kind: kind, Text: text}
}
