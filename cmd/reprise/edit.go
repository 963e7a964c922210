package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/teach/edit"
	"github.com/reprise/reprise/tui"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
)

// editAction is a flag of `reprise edit` that does one thing.
type editAction struct {
	name, usage string
	// do gets the flag's value parted at its first =. A flag with no back-quoted name in its usage has none.
	do func(d *edit.Draft, left, right string) error
}

// editActions are done in this order, whatever the order of the flags. Steps are removed last, so that every
// flag counts them alike.
var editActions = []editAction{
	{"answer", "answer a question, as `ID=NUMBER`", answerQuestion},
	{"agree", "agree to all that the contract leaves out", func(d *edit.Draft, _, _ string) error {
		return d.Revise(contract.Edit{Agree: true})
	}},
	{"guard", "guard the whole database, in place of no frame or a narrow one", func(d *edit.Draft, _, _ string) error {
		return d.Revise(contract.Edit{Guard: true})
	}},
	{"rename", "rename a parameter, as `OLD=NEW`", func(d *edit.Draft, from, to string) error {
		return d.Change(bundles.Change{Rename: &bundles.Rename{From: from, To: to}})
	}},
	{"fix", "make a parameter the same in every run, as `NAME=TEXT`", func(d *edit.Draft, name, text string) error {
		return d.Change(bundles.Change{Fix: &bundles.Fix{Param: name, Value: text}})
	}},
	{"vary", "make a parameter of a step's fixed text, as `STEP=NAME`", func(d *edit.Draft, step, name string) error {
		return d.Change(bundles.Change{Vary: &bundles.Vary{Step: bundles.ParseStepRef(step), Param: name}})
	}},
	{"format", "say how a date or number is written, as `NAME=DD/MM/YYYY`", func(d *edit.Draft, name, as string) error {
		return d.Change(bundles.Change{Format: &bundles.Format{Param: name, As: as}})
	}},
	{"default", "give the value for a blank, as `NAME=TEXT`", func(d *edit.Draft, name, text string) error {
		return d.Declare(bundles.Declare{Param: name, Default: &text})
	}},
	{"no-default", "take the default off the parameter `NAME`", func(d *edit.Draft, name, _ string) error {
		return d.Declare(bundles.Declare{Param: name, NoDefault: true})
	}},
	{"map", "enter one word in place of another, as `NAME=GIVEN=ENTERED`", (*edit.Draft).Map},
	{"blank-clears", "have a blank for `NAME` empty its field", func(d *edit.Draft, name, _ string) error {
		return d.Declare(bundles.Declare{Param: name, BlankClears: new(true)})
	}},
	{"blank-leaves", "have a blank for `NAME` leave its field as it is", func(d *edit.Draft, name, _ string) error {
		return d.Declare(bundles.Declare{Param: name, BlankClears: new(false)})
	}},
	{"skippable", "let a run take a case that does not enter `NAME`", func(d *edit.Draft, name, _ string) error {
		return d.Declare(bundles.Declare{Param: name, Skippable: new(true)})
	}},
	{"save", "mark a `STEP` as a save", func(d *edit.Draft, step, _ string) error {
		return d.Change(bundles.Change{Save: bundles.ParseStepRef(step)})
	}},
	{"no-save", "take that mark off a `STEP`", func(d *edit.Draft, step, _ string) error {
		return d.Change(bundles.Change{NoSave: bundles.ParseStepRef(step)})
	}},
	{"commit", "mark a `STEP` as one that sends what no check sees", func(d *edit.Draft, step, _ string) error {
		return d.Change(bundles.Change{Commit: bundles.ParseStepRef(step)})
	}},
	{"no-commit", "take that mark off a `STEP`", func(d *edit.Draft, step, _ string) error {
		return d.Change(bundles.Change{NoCommit: bundles.ParseStepRef(step)})
	}},
	{"timeout", "let a step wait longer, as `STEP=SECONDS`", setTimeout},
	{"store", "say which column holds a parameter, as `NAME=TABLE.COLUMN`", storeParam},
	{"waive", "leave unchecked where the parameter `NAME` is stored", func(d *edit.Draft, name, _ string) error {
		return d.Revise(contract.Edit{Waive: name})
	}},
	{"free", "let a saved row hold anything in `TABLE.COLUMN`", func(d *edit.Draft, cell, _ string) error {
		return d.Revise(contract.Edit{Free: cell})
	}},
	{"others", "let other people's changes by, as `TABLE=added`, TABLE=removed or TABLE=COLUMN,COLUMN", allowOthers},
	{"skip", "leave a `TABLE` unread; it needs --reason", skipTable},
	{"remove", "take a `STEP` out", nil},
}

func editCommand() *cobra.Command {
	var reason string
	var asJSON bool
	var pictures picturesFlag
	given := map[string]*[]string{}
	cmd := &cobra.Command{
		Use:   "edit BUNDLE",
		Short: "Answer a bundle's open questions, or change its steps, parameters and checks",
		Long: "Answer a bundle's open questions, or change its steps, parameters and checks. BUNDLE may also be a " +
			"contract's file.\nWith no flags it opens an editor on a terminal, and elsewhere lists the questions. A STEP is a number " +
			"or an id, as `reprise check` prints them.\nWhatever weakens a check is recorded in the contract with your name, and " +
			"each result then says so.",
		Example: "  reprise edit visit\n  reprise edit visit --answer q1=2 --rename text_1=reason\n" +
			"  reprise edit visit --agree --reason 'Only the cache is left out'",
		Args: oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			acted, err := applyEdits(cmd, args[0], reason, given)
			if err == nil && !acted && !asJSON && personIsThere() {
				return editOnTerminal(cmd, args[0], reason, pictures)
			}
			if err != nil {
				return err
			}
			return printEdited(cmd, args[0], asJSON)
		},
	}
	cmd.Flags().SortFlags = false
	for _, a := range editActions {
		if strings.Contains(a.usage, "`") {
			given[a.name] = cmd.Flags().StringArray(a.name, nil, a.usage)
		} else {
			cmd.Flags().Bool(a.name, false, a.usage)
		}
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why, as `TEXT` that the contract keeps beside your name")
	pictures.add(cmd)
	addJSON(cmd, &asJSON)
	return cmd
}

// editOnTerminal opens a bundle in the editor, and asks a contract's questions.
func editOnTerminal(cmd *cobra.Command, path, reason string, pictures picturesFlag) error {
	draft, err := openDraft(cmd.Context(), path, reason)
	if err := errors.Join(err, pictures.check()); err != nil {
		return err
	}
	var again tui.ShowAgain
	if draft.Bundle != nil && tui.IsTerminal(os.Stdin, os.Stdout) {
		again, err = tui.Edit(cmd.Context(), draft, tui.Pictures(pictures))
	} else {
		err = askOpenQuestions(cmd, path, reason)
	}
	switch {
	case err != nil:
		return err
	case again.From == "":
		return printEdited(cmd, path, false)
	}
	f := recordFlags{
		viewers: anyLocalPort,
		compile: compileFlags{out: path, from: string(again.From), to: string(again.To)},
	}
	return f.run(cmd)
}

func openDraft(ctx context.Context, path, reason string) (*edit.Draft, error) {
	draft, err := edit.Open(path, contract.Consent(reason))
	if err != nil {
		return nil, err
	}
	draft.Admit = func(before, after *bundles.Bundle) error { return keepHeldWrites(ctx, before, after) }
	return draft, nil
}

// keepHeldWrites refuses to give a bundle other parameters while one of its writes is held. The ledger knows a
// write by its parameters, so that one could then be made again.
func keepHeldWrites(ctx context.Context, before, after *bundles.Bundle) error {
	sameValues := func(a, b bundles.Param) bool {
		return reflect.DeepEqual(a.Default, b.Default) && maps.Equal(a.Map, b.Map)
	}
	if maps.EqualFunc(before.Flow.Params, after.Flow.Params, sameValues) {
		return nil
	}
	state, err := store.Open(ctx)
	if err != nil {
		return err
	}
	defer state.Close()
	held, err := ledger.HeldWrites(ctx, state)
	for _, e := range held {
		rest, ok := strings.CutPrefix(e.Label, before.Name())
		if ok && (rest == "" || rest[0] == '#' || rest[0] == '@') {
			const text = "attempt %s is held, and with other parameters it could be entered again; " +
				"decide on it in `reprise review` first"
			return fmt.Errorf(text, e.ID)
		}
	}
	return err
}

// applyEdits does all that the flags ask or else nothing, and reports whether they ask anything.
func applyEdits(cmd *cobra.Command, path, reason string, given map[string]*[]string) (acted bool, err error) {
	draft, err := openDraft(cmd.Context(), path, reason)
	if err != nil {
		return false, err
	}
	for _, a := range editActions {
		var values []string
		if listed := given[a.name]; listed != nil {
			values = *listed
		} else if set, _ := cmd.Flags().GetBool(a.name); set {
			values = []string{""}
		}
		acted = acted || len(values) > 0
		if err := a.apply(draft, values); err != nil {
			return false, err
		}
	}
	return acted, draft.Save()
}

func (a editAction) apply(d *edit.Draft, values []string) error {
	if a.do == nil {
		return removeSteps(d, values)
	}
	for _, value := range values {
		left, right, _ := strings.Cut(value, "=")
		err := a.do(d, left, right)
		if needed, ok := errors.AsType[*bundles.TextNeededError](err); ok {
			return fmt.Errorf("%w; give it with --fix %s=TEXT", err, needed.Param)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", strings.TrimSpace("--"+a.name+" "+value), err)
		}
	}
	return nil
}

// removeSteps finds them all first, so that each number is as the person saw it.
func removeSteps(d *edit.Draft, steps []string) error {
	var refs []*bundles.StepRef
	for _, text := range steps {
		step, err := d.Step(bundles.ParseStepRef(text))
		if err != nil {
			return fmt.Errorf("--remove: %w", err)
		}
		if !slices.ContainsFunc(refs, func(ref *bundles.StepRef) bool { return ref.ID == step.ID }) {
			refs = append(refs, &bundles.StepRef{ID: step.ID})
		}
	}
	for _, ref := range refs {
		if err := d.Change(bundles.Change{Remove: ref}); err != nil {
			return fmt.Errorf("--remove: %w", err)
		}
	}
	return nil
}

func answerQuestion(d *edit.Draft, id, number string) error {
	answer, _ := strconv.Atoi(number) // Anything else is no answer that the question has.
	return d.Answer(contract.Choice{Question: id, Answer: answer}, "")
}

func setTimeout(d *edit.Draft, step, text string) error {
	seconds, err := strconv.Atoi(text)
	if err != nil || seconds < 1 || seconds > bundles.MaxTimeout {
		return fmt.Errorf("the seconds are a whole number from 1 to %d", bundles.MaxTimeout)
	}
	return d.SetTimeout(bundles.ParseStepRef(step), seconds)
}

func storeParam(d *edit.Draft, name, cell string) error {
	return d.Revise(contract.Edit{Expect: &contract.Expectation{Column: cell, Value: contract.Expr{Param: name}}})
}

func allowOthers(d *edit.Draft, table, what string) error {
	entry := contract.Allowance{Table: table, Unrelated: true}
	switch what {
	case "":
		return errors.New("say what they do there: added, removed, or the columns that they change")
	case "added":
		entry.Mode = contract.AppendOnly
	case "removed":
		entry.Mode = contract.Removed
	default:
		entry.Mode = contract.Columns
		entry.Columns = strings.Split(what, ",")
	}
	return d.Revise(contract.Edit{Allow: &entry})
}

func skipTable(d *edit.Draft, table, _ string) error {
	if strings.TrimSpace(d.By.Reason) == "" {
		return errors.New("say why with --reason")
	}
	return d.Revise(contract.Edit{Allow: &contract.Allowance{Table: table, Mode: contract.Skip, Reason: d.By.Reason}})
}

func printEdited(cmd *cobra.Command, path string, asJSON bool) error {
	draft, err := edit.Open(path, contract.Agreement{})
	switch {
	case err != nil:
		return err
	case draft.Bundle != nil:
		return printSummary(cmd, draft.Bundle, asJSON)
	}
	return printContract(cmd, learned{path, draft.Contract.Placeholder(), draft.Contract.Describe()}, asJSON)
}
