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
	// Options are all of a choice's options in order, where the screen showed them.
	Options []string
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

func isNamed(params []Param, name string) bool {
	return hasParam(params, name, func(Param) bool { return true })
}

// Demonstration is what is known of the task besides what it wrote. The lists of actions are hints.
type Demonstration struct {
	Params []Param
	// Lists holds each list parameter's items.
	Lists map[string][][]Param
	// SignIns submit a password, Selects pick a record, and Saves were marked by a person.
	SignIns, Selects, Saves []int
	// Commands press a button or the like. One that changes a saved record again is a further save.
	Commands []int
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

// all lists every parameter, those of lists' items too.
func (d Demonstration) all() []Param { return slices.Concat(d.Params, d.fields()) }

// selectors lists the parameters that pick a record.
func (d Demonstration) selectors() []Param { return filter(d.Params, Param.selects) }

// Save is an action that writes, with its contract.
type Save struct {
	Action   int
	Contract *contract.Contract
}

// mostRecords is the most rows of one save that are explained.
const mostRecords = 2000

// ErrTooLarge says that a save changed more rows than a contract can state one by one.
var ErrTooLarge = errors.New("a save changed more than 2,000 rows besides bookkeeping, which is too many to learn")

// Learn finds the saves, and explains every row and cell that each changed. An action is a save when it wrote
// something that was entered. With none such, the task's last write is.
func Learn(capture *Capture, d Demonstration) ([]Save, error) {
	unsifted := capture
	capture = withoutColleagues(withLinks(capture, d), d)
	actions := findSaves(capture, d)
	var found []*effectBuilder
	for _, action := range actions.actions {
		s := newStudy(capture, d, action)
		s.unsifted = unsifted
		lines := s.lines(actions.homeless)
		if len(lines) > mostRecords {
			return nil, ErrTooLarge
		}
		if save := buildEffects(s, lines); len(save.effects) > 0 {
			found = append(found, save)
		}
	}
	var saves []Save
	for _, save := range found {
		frame, doubts := buildFrame(save, found)
		saves = append(saves, Save{Action: save.action, Contract: &contract.Contract{
			Version:   contract.Version,
			Effects:   save.effects,
			Frame:     frame,
			Strict:    true,
			Questions: slices.Concat(askAboutCells(save), askAboutSweeps(save), doubts),
		}})
	}
	if n := len(saves); n > 0 {
		last := saves[n-1].Contract
		last.Unmapped = untraced(d, saves)
		for i, name := range last.Unmapped {
			p := Param{Name: name}
			if at := slices.IndexFunc(d.all(), func(p Param) bool { return p.Name == name }); at >= 0 {
				p = d.all()[at]
			}
			last.Questions = slices.Insert(last.Questions, i, askAboutParam(found[n-1], p))
		}
	}
	for _, save := range saves {
		finish(save.Contract, capture)
	}
	return saves, nil
}

// untraced lists the parameters, the lists and their items' fields that no save's contract uses.
func untraced(d Demonstration, saves []Save) []string {
	var params []string // that are used
	for _, save := range saves {
		params = append(params, save.Contract.Params()...)
		for _, e := range save.Contract.Effects {
			for _, m := range e.Matches() {
				params = append(params, m.Params()...)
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
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return filter(names, func(name string) bool { return !slices.Contains(params, name) })
}

// ErrNoWrite says that nothing changed but bookkeeping, or rows that nothing picks out.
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
	if err := t.awaitChange(ctx, contract.DefaultTimeout); err != nil {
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
	shown := Demonstration{Params: params, Saves: []int{0}}
	newStudy(withLinks(capture, shown), shown, 0).guessSelectors()
	saves, err := Learn(capture, shown)
	if err != nil {
		return nil, err
	}
	if len(saves) == 0 {
		return nil, ErrNoWrite
	}
	return saves[0].Contract, nil
}
