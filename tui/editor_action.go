package tui

import (
	"cmp"
	"strconv"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/edit"
	"github.com/reprise/reprise/verifier/contract"
)

// editorAction is a change that a key makes to the selected row.
type editorAction struct {
	key, name string
	// asks is the question for an action that needs some text, and text is the answer that it starts with.
	asks, text string
	do         func(text string) error
}

func actionsOn(r row, d *edit.Draft) (actions []editorAction) {
	switch {
	case r.question != nil:
		return answerActions(r.question, d)
	case r.step != nil:
		actions = stepActions(r, d)
	}
	if r.param != "" {
		actions = append(actions, paramActions(r, d)...)
	}
	return actions
}

func answerActions(q *contract.Asked, d *edit.Draft) (actions []editorAction) {
	const digits = 9
	for n := 1; n <= min(len(q.Answers), digits); n++ {
		action := editorAction{key: strconv.Itoa(n), do: func(text string) error {
			return d.Answer(contract.Choice{Question: q.ID, Answer: n}, text)
		}}
		actions = append(actions, action)
	}
	return actions
}

func stepActions(r row, d *edit.Draft) []editorAction {
	ref := &bundles.StepRef{ID: r.step.ID}
	change := func(key, name string, c bundles.Change) editorAction {
		return editorAction{key: key, name: name, do: func(string) error { return d.Change(c) }}
	}
	actions := []editorAction{change("x", "delete", bundles.Change{Remove: ref})}
	switch {
	case r.step.Commits:
		actions = append(actions, change("c", "no commit", bundles.Change{NoCommit: ref}))
	case r.step.Saves == "":
		actions = append(actions, change("c", "commit", bundles.Change{Commit: ref}))
	}
	if r.param == "" && r.step.Saves == "" {
		vary := func(name string) error { return d.Change(bundles.Change{Vary: &bundles.Vary{Step: ref, Param: name}}) }
		actions = append(
			actions,
			editorAction{key: "v", name: "make a parameter", asks: "The parameter's name", do: vary},
		)
	}
	return actions
}

func paramActions(r row, d *edit.Draft) []editorAction {
	name := r.param
	p, declared := d.Bundle.Flow.Params[name]
	rename := func(to string) error { return d.Change(bundles.Change{Rename: &bundles.Rename{From: name, To: to}}) }
	actions := []editorAction{{key: "r", name: "rename", asks: "The new name for " + name, text: name, do: rename}}
	if !declared || !p.Given() || p.Type == bundles.List {
		return actions
	}
	fix := func(text string) error { return d.Change(bundles.Change{Fix: &bundles.Fix{Param: name, Value: text}}) }
	setDefault := func(text string) error {
		if text == "" {
			return d.Declare(bundles.Declare{Param: name, NoDefault: true})
		}
		return d.Declare(bundles.Declare{Param: name, Default: &text})
	}
	mapWord := func(pair string) error { return d.Map(name, pair) }
	actions = append(
		actions,
		editorAction{key: "f", name: "fix", asks: "The text that every run enters for " + name, do: fix},
		editorAction{
			key: "d", name: "default", asks: "The value for a blank " + name + ", or nothing for none",
			text: *cmp.Or(p.Default, new("")), do: setDefault,
		},
		editorAction{
			key:  "m",
			name: "map",
			asks: "A word that runs are given, and the one to enter, as F=Female",
			do:   mapWord,
		},
	)
	if r.step != nil {
		return actions
	}
	blank := editorAction{key: "e", name: "a blank empties", do: func(string) error {
		return d.Declare(bundles.Declare{Param: name, BlankClears: new(!p.BlankClears)})
	}}
	if p.BlankClears {
		blank.name = "a blank leaves"
	}
	return append(actions, blank)
}
