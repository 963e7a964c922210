package compile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// paramSet is the flow's parameters so far, with their values in the demonstration.
type paramSet struct {
	demo *demonstration
	// named is the demonstration's, with the values that are read for later steps. Outputs names all that is read.
	named   map[string]string
	outputs []string

	declared map[string]bundles.Param
	// values are in standard form.
	values map[string]string
	// picked are those that pick a record.
	picked []string
}

func newParamSet(demo *demonstration) *paramSet {
	return &paramSet{
		named:    maps.Collect(maps.All(demo.named)),
		demo:     demo,
		declared: map[string]bundles.Param{},
		values:   map[string]string{},
	}
}

// names lists the names that the person gave, in order.
func (s *paramSet) names() []string { return slices.Sorted(maps.Keys(s.named)) }

func (s *paramSet) isNamed(name string) bool {
	_, ok := s.named[name]
	return ok
}

func (s *paramSet) isDeclared(name string) bool {
	_, ok := s.declared[name]
	return ok
}

// declare adds a parameter, or gives one another type, and returns a reference to it.
func (s *paramSet) declare(name string, p bundles.Param, value string) *bundles.Value {
	if old, ok := s.declared[name]; ok {
		p.Multiline = p.Multiline && old.Multiline
	}
	if standard, err := p.Parse(value); err == nil {
		value = standard
	}
	s.declared[name] = p
	s.values[name] = value
	return &bundles.Value{Param: name}
}

// reserve keeps the name of an output. If a later action uses it, the text that it does so by has that name.
func (s *paramSet) reserve(name, entered string, used bool) {
	s.outputs = append(s.outputs, name)
	delete(s.named, name)
	if used {
		s.named[name] = entered
	}
}

// forget takes back a parameter that nothing refers to.
func (s *paramSet) forget(name string) {
	delete(s.declared, name)
	delete(s.values, name)
	s.picked = slices.DeleteFunc(s.picked, func(other string) bool { return other == name })
}

// markPicked notes that some parameters pick a record.
func (s *paramSet) markPicked(names ...string) {
	for _, name := range names {
		if !slices.Contains(s.picked, name) {
			s.picked = append(s.picked, name)
		}
	}
}

// declareUntyped declares and lists the values that the person named and put into no field.
func (s *paramSet) declareUntyped() []string {
	untyped := slices.DeleteFunc(s.names(), s.isDeclared)
	for _, name := range untyped {
		s.declare(name, bundles.Param{Type: bundles.Text}, s.named[name])
	}
	return untyped
}

// freeName makes a name that no parameter has from a label.
func (s *paramSet) freeName(label, fallback string) string {
	return s.firstFree([]string{slug(label)}, fallback)
}

// firstFree gives the first of some names that no parameter has, or else numbers the first. The fallback stands in
// when none is valid.
func (s *paramSet) firstFree(names []string, fallback string) string {
	names = slices.DeleteFunc(names, func(name string) bool { return !bundles.ValidName(name) })
	if len(names) == 0 {
		names = []string{fallback}
	}
	taken := func(name string) bool {
		return s.isDeclared(name) || s.isNamed(name) || slices.Contains(s.outputs, name)
	}
	for _, name := range names {
		if !taken(name) {
			return name
		}
	}
	name := names[0]
	for n := 2; taken(name); n++ {
		name = fmt.Sprint(names[0], "_", n)
	}
	return name
}

func slug(label string) string {
	return strings.ReplaceAll(strings.Join(target.Words(label), "_"), "+", "")
}

// unify gives some parameters one type: the first that reads all their values, with text last. A price of 20
// looks like text until one of 12.50 stands beside it.
func (s *paramSet) unify(names []string) {
	values := s.bound()
	var typed []string
	for _, name := range names {
		typed = append(typed, values.Text(bundles.Value{Param: name}))
	}
	common := bundles.Param{Type: bundles.Text, Multiline: s.declared[names[0]].Multiline}
	for _, name := range names {
		p := s.declared[name]
		better := common.Type == bundles.Text || p.Type == common.Type && p.Format != ""
		if better && readsAll(p, typed) {
			common = p
		}
	}
	for i, name := range names {
		s.declare(name, common, typed[i])
	}
}

func readsAll(p bundles.Param, texts []string) bool {
	for _, text := range texts {
		if _, err := p.Parse(text); err != nil {
			return false
		}
	}
	return true
}

// bound gives the values as a run would have them.
func (s *paramSet) bound() bundles.Values { return bundles.NewValues(s.declared, maps.Clone(s.values)) }

// known is what a target may refer to, given the parameters by which its element may have been picked.
func (s *paramSet) known(selectors []string) target.Known {
	return target.Known{
		Values:    s.bound(),
		Selectors: selectors,
		Picked:    s.picked,
		Keys:      s.pickedKeys(),
		Private:   s.demo.recordText,
		Fixed:     s.demo.places.fixed,
		Records:   s.demo.places.records,
	}
}

// pickedKeys lists the numbers and codes of the records that were picked.
func (s *paramSet) pickedKeys() []string {
	var keys []string
	for _, name := range s.picked {
		keys = append(keys, s.demo.places.database.keys[s.values[name]]...)
	}
	return keys
}

// stablePart is a text that was found by its place on a screen, without what may be a record's.
func (s *paramSet) stablePart(screen *target.Screen, text string) string {
	part, _ := s.known(nil).Stable(screen, text)
	return part
}
