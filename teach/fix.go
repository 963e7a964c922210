package teach

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/learn"
)

// Fix is what came of a person showing a fix on the application.
type Fix struct {
	// Proposal is nil when what was shown makes none.
	Proposal *repair.Proposal
	// Saved is set when the person went on to save, and so entered the item themselves.
	Saved bool
	// Params are the item's values, with those of any new parameters.
	Params map[string]string
}

// CompileFix makes a proposal of a recording that began at a stop. The recording's Params name new
// values. A new parameter must be followed to the save, so that the contract comes to check it.
func CompileFix(ctx context.Context, r *Recording, t repair.Teacher) (fix Fix, err error) {
	flow := &t.Bundle.Flow
	c := newCompiler(r)
	c.params = maps.Collect(maps.All(flow.Params))
	c.values = maps.Collect(maps.All(t.Values.Public()))
	for _, d := range c.drafts {
		d.selectors = bundles.Selecting(flow.Steps)
		if d.fills() {
			d.value = c.fixValue(d, t)
		}
	}
	fix.Params = c.known(nil).Values.Public()
	learned, err := c.findFixSave(flow)
	fix.Saved = learned != nil || slices.ContainsFunc(c.drafts, func(d *draft) bool { return d.step.Saves != "" })
	if err != nil {
		return fix, err
	}
	if err := c.through(c.tidy, c.describe); err != nil {
		return fix, err
	}
	additions := repair.Additions{Params: maps.Clone(c.params)}
	maps.DeleteFunc(
		additions.Params,
		func(name string, _ bundles.Param) bool { _, old := flow.Params[name]; return old },
	)
	if additions.Contracts, err = extended(t, learned, additions.Params); err != nil {
		return fix, err
	}
	var shown []repair.Demonstrated
	for _, d := range c.drafts {
		view := repair.View{
			Screen:  c.screen(d),
			Node:    d.Node,
			Picture: r.Pictures[d.Before],
			Area:    c.screen(d).Bounds(),
		}
		shown = append(shown, repair.Demonstrated{Step: d.step, View: view})
	}
	t.Values = c.known(nil).Values
	fix.Proposal, err = t.Show(ctx, shown, additions)
	return fix, err
}

// fixValue is the flow's own parameter when the text is this item's value for it, and else a new one.
func (c *compiler) fixValue(d *draft, t repair.Teacher) *bundles.Value {
	named := slices.Contains(slices.Collect(maps.Values(c.Params)), d.Text)
	for _, s := range t.Bundle.Flow.List(t.At)[t.At.Index:] {
		v := s.Value()
		if v == nil || s.Action() != d.Kind || named {
			continue
		}
		if secret := t.Values.Type(
			*v,
		) == bundles.Secret; d.Secret && secret ||
			!secret && d.Text != "" && t.Values.Same(*v, d.Text) {
			return v
		}
	}
	return c.fillValue(d)
}

// findFixSave marks the save, if the person made it, and returns the contract that it would teach.
func (c *compiler) findFixSave(flow *bundles.Flow) (*verifier.Contract, error) {
	if c.Evidence == nil {
		for _, d := range c.drafts {
			if c.readsAsSave(d) {
				d.step.Saves = bundles.Unchecked
			}
		}
		return nil, nil
	}
	demo := c.demonstration()
	for i := range demo.Params {
		p := &demo.Params[i]
		uses := func(s bundles.Step) bool { return s.Value() != nil && s.Value().Param == p.Name }
		p.Selects = slices.Contains(bundles.Selecting(flow.Steps), p.Name)
		p.Account = slices.ContainsFunc(flow.Setup, uses) && !slices.ContainsFunc(flow.Steps, uses)
	}
	saves, err := learn.Learn(c.Evidence, demo)
	if err != nil || len(saves) == 0 {
		return nil, err
	}
	for _, d := range c.senders(saves[0].Action) {
		d.step.Saves = bundles.Unchecked
	}
	if len(saves) > 1 {
		err = errors.New("more than one save was shown; show the fix up to the first")
	}
	return saves[0].Contract, err
}

// extended gives the contract that must also check the new parameters, if any does.
func extended(t repair.Teacher, learned *verifier.Contract, params map[string]bundles.Param) (bundles.Files, error) {
	names := slices.DeleteFunc(
		slices.Sorted(maps.Keys(params)),
		func(name string) bool { return params[name].Type == bundles.Secret },
	)
	saves := t.Bundle.Flow.Saves()
	i := slices.IndexFunc(saves, func(s bundles.Save) bool { return s.Last >= t.At.Index })
	if len(names) == 0 || t.At.Setup || i < 0 || saves[i].Contract == bundles.Unchecked {
		return nil, nil
	}
	if learned == nil {
		return nil, fmt.Errorf("nothing shows where %s is stored; show the fix again, and go on to save", names[0])
	}
	name := saves[i].Contract
	content, err := repair.Extend(t.Bundle.Files[name], t.Bundle.Contracts[name], learned, names)
	return bundles.Files{name: content}, err
}
