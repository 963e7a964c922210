package learn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// Param is one of the demonstration's values.
type Param struct {
	Name  string
	Value source.Value
	// Selects is set when it picked a record, and Choice when it is an option's text, which the
	// application may store as a code.
	Selects, Choice bool
	// Account is set when it only says who signed in.
	Account bool
	// Fixed is set for a value that is the same in every run, such as a box that is always ticked.
	// It is no parameter, and its column becomes a constant.
	Fixed bool
}

// longestCommonValue is the length up to which a value, such as 1 or "no", is found in many places by chance.
const longestCommonValue = 2

// distinctive reports whether finding the value somewhere is unlikely to be chance.
func (p Param) distinctive() bool {
	return p.Value.Kind != source.Bool && len(p.Value.Text) > longestCommonValue
}

func (p Param) selects() bool { return p.Selects }

// filter gives the items that pass a test, in a new slice.
func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// hasParam reports whether there is a parameter of a name that passes a test.
func hasParam(params []Param, name string, test func(Param) bool) bool {
	return slices.ContainsFunc(params, func(p Param) bool { return p.Name == name && test(p) })
}

// Demonstration is what is known of the task besides what it wrote. The lists of actions are hints.
type Demonstration struct {
	Params []Param
	// Lists holds each list parameter's items.
	Lists map[string][][]Param
	// SignIns submit a password, Selects pick a record, and Saves were marked by a person.
	SignIns, Selects, Saves []int
}

// fields lists the values of every list's items.
func (d Demonstration) fields() []Param {
	var params []Param
	for _, list := range slices.Sorted(maps.Keys(d.Lists)) {
		params = append(params, slices.Concat(d.Lists[list]...)...)
	}
	return params
}

// entered lists the parameters that fill fields, those of lists' items too.
func (d Demonstration) entered() []Param {
	return append(filter(d.Params, func(p Param) bool { return !p.Selects && !p.Account }), d.fields()...)
}

// selectors lists the parameters that pick a record.
func (d Demonstration) selectors() []Param { return filter(d.Params, Param.selects) }

// Save is an action that writes, with its contract.
type Save struct {
	Action   int
	Contract *contract.Contract
}

// Learn finds the saves. An action is one when what it changed holds a parameter, or alters the record
// that one names. The rest, signing in and looking among it, is bookkeeping in every contract.
func Learn(capture *Capture, d Demonstration) ([]Save, error) {
	capture = withoutColleagues(capture, d)
	found := savesOfValues(capture, d)
	if len(found) == 0 {
		found = saveOfPickedRecord(capture, d)
	}
	var saves []Save
	for _, save := range found {
		c := &contract.Contract{Version: contract.Version, Effects: save.effects, Frame: buildFrame(save, found), Strict: true}
		finish(c, capture)
		saves = append(saves, Save{Action: save.study.action, Contract: c})
	}
	if n := len(saves); n > 0 {
		saves[n-1].Contract.Unmapped = untraced(d, saves)
	}
	return saves, nil
}

// savesOfValues finds the actions that wrote something entered, and those that a person marked as saves.
func savesOfValues(capture *Capture, d Demonstration) []*effectBuilder {
	var saves []*effectBuilder
	for action := range capture.Actions {
		if slices.Contains(d.SignIns, action) {
			continue
		}
		s := newStudy(capture, d, action)
		chosen := s.changesWithValues()
		if len(chosen) == 0 && !slices.Contains(d.Saves, action) {
			continue
		}
		if save := buildEffects(s, s.withRelated(chosen)); len(save.effects) > 0 {
			saves = append(saves, save)
		}
	}
	return saves
}

// saveOfPickedRecord is for a task in which nothing typed is saved. Its purpose is then the last action
// that did something to the record that was picked.
func saveOfPickedRecord(capture *Capture, d Demonstration) []*effectBuilder {
	for action := len(capture.Actions) - 1; action >= 0; action-- {
		if slices.Contains(d.SignIns, action) || slices.Contains(d.Selects, action) {
			continue
		}
		s := newStudy(capture, d, action)
		if save := buildEffects(s, s.withRelated(nil)); len(save.effects) > 0 {
			return []*effectBuilder{save}
		}
	}
	return nil
}

// untraced lists the parameters, the lists and their items' fields that no save's contract uses.
func untraced(d Demonstration, saves []Save) []string {
	var params, fields []string // that are used
	for _, save := range saves {
		params = append(params, save.Contract.Params()...)
		for _, e := range save.Contract.Effects {
			for _, m := range e.Matches() {
				fields = append(fields, m.Params()...)
			}
		}
	}
	var names []string
	for _, p := range d.Params {
		if !p.Account && !p.Fixed {
			names = append(names, p.Name)
		}
	}
	for list, items := range d.Lists {
		names = append(names, list)
		if len(items) == 0 {
			continue
		}
		for _, p := range items[0] {
			if !slices.Contains(fields, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	slices.Sort(names)
	return filter(names, func(name string) bool { return !slices.Contains(params, name) })
}

// ErrNoWrite says that nothing which changed holds a parameter or belongs to a record that one names.
var ErrNoWrite = errors.New("nothing that changed in the database holds a parameter's value")

// FromWrite learns the contract of one write, which the function makes. With no screen to go by, it
// works out which parameters pick a record, and takes the words true and false for a checkbox.
func FromWrite(
	ctx context.Context,
	r source.Reader,
	params []Param,
	skip []string,
	write func() error,
) (*contract.Contract, error) {
	t, err := Track(ctx, r, skip...)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	time.Sleep(lull) // to see who else is writing
	if _, err := t.Mark(ctx); err != nil {
		return nil, err
	}
	if err := write(); err != nil {
		return nil, err
	}
	var texts []string
	for _, p := range params {
		texts = append(texts, p.Value.Text)
	}
	capture, err := t.Finish(ctx, texts...)
	if err != nil {
		return nil, err
	}
	params = slices.Clone(params)
	for i, p := range params {
		if p.Value.Text == "true" || p.Value.Text == "false" {
			params[i].Value.Kind = source.Bool
		}
	}
	newStudy(capture, Demonstration{Params: params}, 0).guessSelectors()
	saves, err := Learn(capture, Demonstration{Params: params, Saves: []int{0}})
	if err != nil {
		return nil, err
	}
	if len(saves) == 0 {
		return nil, ErrNoWrite
	}
	return saves[0].Contract, nil
}
