package bundles

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
)

// MaxItems is the most that a list parameter holds, several times a long invoice's lines.
const MaxItems = 1000

// Item is one element of a list parameter: a value for each of the list's fields.
type Item map[string]string

// ListValue spells items as the value of a list parameter.
func ListValue(items []Item) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(append([]Item{}, items...)) // Maps of text cannot fail.
	return strings.TrimSpace(text.String())
}

// Lists gives the fields of each list parameter, in order of name.
func (f *Flow) Lists() map[string][]string {
	lists := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		if list := f.Params[name].List; list != "" {
			lists[list] = append(lists[list], name)
		}
	}
	return lists
}

// bindList checks the items of a list, given as JSON, and spells them in standard form.
func (f *Flow) bindList(list, text string) (string, error) {
	fields := f.Lists()[list]
	var given []map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &given); err != nil {
		return "", fmt.Errorf(`a list is written in JSON, as in [{%q: "..."}]`, fields[0])
	}
	if len(given) > MaxItems {
		return "", fmt.Errorf("it has more than %d items", MaxItems)
	}
	items := make([]Item, len(given))
	for i, object := range given {
		items[i] = Item{}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if !slices.Contains(fields, name) {
				return "", fmt.Errorf(
					"item %d: unknown field %q; did you mean %q?",
					i+1,
					name,
					words.Nearest(name, fields),
				)
			}
		}
		for _, name := range fields {
			value, err := scalar(object[name])
			if err == nil {
				items[i][name], err = f.Params[name].Parse(value)
			}
			if err != nil {
				return "", fmt.Errorf("item %d, %s: %w", i+1, name, err)
			}
		}
	}
	return ListValue(items), nil
}

// scalar gives a JSON value as text. A number keeps its digits, and null is empty.
func scalar(value json.RawMessage) (text string, err error) {
	switch {
	case value == nil:
		return "", errors.New("it is missing")
	case bytes.ContainsAny(value[:1], "[{"):
		return "", errors.New("it must be one value")
	case bytes.ContainsAny(value[:1], `"n`):
		err = json.Unmarshal(value, &text)
		return text, err
	}
	return string(value), nil
}

// Items gives the items of a list parameter.
func (v Values) Items(list string) (items []Item) {
	_ = json.Unmarshal([]byte(v.values[list]), &items) // Bind wrote it.
	return items
}

// At gives the values for one turn of a loop: those of the run, and the fields of an item, counted from one.
func (v Values) At(item int, fields Item) Values {
	v.values = maps.Clone(v.values)
	v.item = item
	maps.Copy(v.values, fields)
	return v
}

// Item is the turn of the loop that the values are for, counted from one, or zero.
func (v Values) Item() int { return v.item }

// Loop is the steps that run once for each item of a list, from Start up to End.
type Loop struct {
	List       string
	Start, End int
}

// Loops lists the flow's loops in order.
func (f *Flow) Loops() []Loop {
	var loops []Loop
	for i, s := range f.Steps {
		switch n := len(loops); {
		case s.Each == "":
		case n > 0 && loops[n-1].List == s.Each && loops[n-1].End == i:
			loops[n-1].End++
		default:
			loops = append(loops, Loop{s.Each, i, i + 1})
		}
	}
	return loops
}

// loops checks that each list has one loop, and that its fields are used only there.
func (v *validator) loops() {
	f := v.flow
	lists := v.flow.Lists()
	looped := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		p, path := f.Params[name], "params."+name
		v.require(
			p.List == "" || f.Params[p.List].Type == List,
			path+".list",
			"%q is not a parameter of the type list",
			p.List,
		)
		v.require(
			p.List == "" || p.Type != List && p.Type != Secret,
			path+".list",
			"a field of a list is neither a list nor a secret",
		)
		v.require(
			p.Type != List || len(lists[name]) > 0,
			path,
			"the list has no fields; give each of them `list: %s`",
			name,
		)
	}
	for _, loop := range f.Loops() {
		path := fmt.Sprintf("steps[%d].each", loop.Start)
		v.require(f.Params[loop.List].Type == List, path, "%q is not a parameter of the type list", loop.List)
		v.require(
			!looped[loop.List],
			path,
			"%s has a loop already; every step of a loop needs `each: %[1]s`",
			loop.List,
		)
		looped[loop.List] = true
	}
	for _, part := range f.parts() {
		for i, s := range part.steps {
			path := fmt.Sprintf("%s[%d]", part.key, i)
			v.require(
				s.Each == "" || part.key == "steps" && s.Saves == "",
				path+".each",
				"a loop belongs under steps, and holds no save",
			)
			v.require(s.Each != "" || !s.SkipFirst, path+".skip_first", "skip_first goes with each")
			if t := s.Target(); t != nil && t.PerItem {
				v.require(s.Each != "" && t.Of == 0, path, "per_item goes with each, and not with nth")
			}
			for _, name := range s.Params() {
				v.require(f.Params[name].Type != List, path, "%s is a list; use one of its fields", name)
				v.require(
					f.Params[name].List == "" || f.Params[name].List == s.Each,
					path,
					"%s is a field of %s, so the step needs `each: %[2]s`",
					name,
					f.Params[name].List,
				)
			}
		}
	}
}

// Params lists the parameters that the step refers to.
func (s *Step) Params() []string {
	names := slices.Concat(
		s.If.Params(),
		s.Target().Params(),
		s.To.Params(),
		s.Expect.Params(),
		s.ExpectGone.Params(),
		s.Identity.Params(),
	)
	if value := s.Value(); value != nil && value.Param != "" {
		names = append(names, value.Param)
	}
	return names
}
