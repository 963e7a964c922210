package edit

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier/contract"
)

// Draft is a bundle or a contract's file with the changes that are not yet saved.
type Draft struct {
	// By is who decides. Contracts record it beside whatever they come to leave out.
	By contract.Agreement
	// Admit, when not nil, may refuse each change to a bundle.
	Admit func(before, after *bundles.Bundle) error
	path  string
	// Bundle is nil for a contract on its own, and Contract for a bundle.
	Bundle   *bundles.Bundle
	Contract *contract.Contract
	// text is that contract's file, and saved is what the disk had last.
	text  []byte
	saved bundles.Files
}

// Open reads a bundle's folder or a contract's file.
func Open(path string, by contract.Agreement) (*Draft, error) {
	d := &Draft{By: by, path: path}
	var err error
	if info, statErr := os.Stat(path); statErr != nil || info.IsDir() {
		d.Bundle, err = bundles.Load(path)
	} else if d.text, err = strictyaml.ReadFile(path); err == nil {
		d.Contract, err = d.parse(d.text)
	}
	if err != nil {
		return nil, err
	}
	d.saved = d.files()
	return d, nil
}

func (d *Draft) parse(text []byte) (*contract.Contract, error) { return contract.Parse(d.path, text) }

func (d *Draft) files() bundles.Files {
	if d.Bundle != nil {
		return d.Bundle.Files
	}
	return bundles.Files{d.path: d.text}
}

// Questions lists the open questions.
func (d *Draft) Questions() []contract.Asked {
	if d.Bundle != nil {
		return bundles.OpenQuestions(d.Bundle)
	}
	return d.Contract.Describe().Questions
}

// Answer answers a question. Text is for an answer that asks for some, with a [*bundles.TextNeededError].
func (d *Draft) Answer(choice contract.Choice, text string) error {
	if d.Bundle == nil {
		return d.reviseAlone(contract.Revision{Choice: &choice, By: d.By})
	}
	return d.take(bundles.Answered(d.Bundle, choice, text, d.By))
}

// Change changes the flow.
func (d *Draft) Change(change bundles.Change) error {
	if err := d.needFlow(); err != nil {
		return err
	}
	return d.take(bundles.Changed(d.Bundle, change))
}

func (d *Draft) needFlow() error {
	if d.Bundle == nil {
		return fmt.Errorf("%s is a contract, which has no steps; name the bundle's folder", d.path)
	}
	return nil
}

// Step gives a copy of one of the flow's steps.
func (d *Draft) Step(ref *bundles.StepRef) (bundles.Step, error) {
	if err := d.needFlow(); err != nil {
		return bundles.Step{}, err
	}
	way, i, err := d.Bundle.Flow.Find(ref)
	if err != nil {
		return bundles.Step{}, err
	}
	return way.Steps[i], nil
}

// SetTimeout says how many seconds a step may wait.
func (d *Draft) SetTimeout(ref *bundles.StepRef, seconds int) error {
	step, err := d.Step(ref)
	if err != nil {
		return err
	}
	step.Timeout = seconds
	return d.Change(bundles.Change{Replace: &bundles.Replace{Step: ref, With: step}})
}

// Declare changes how a parameter's values are taken.
func (d *Draft) Declare(declare bundles.Declare) error {
	return d.Change(bundles.Change{Declare: &declare})
}

// Map has one of a parameter's words entered in place of another, as GIVEN=ENTERED. With nothing after the sign, the
// word is entered as it is given.
func (d *Draft) Map(param, pair string) error {
	given, entered, ok := strings.Cut(pair, "=")
	given = strings.TrimSpace(given)
	if !ok || given == "" {
		return errors.New("write the word that runs are given, then =, then the one to enter")
	}
	return d.Declare(bundles.Declare{Param: param, Map: map[string]string{given: strings.TrimSpace(entered)}})
}

// Restore goes back to an earlier state of the bundle.
func (d *Draft) Restore(earlier *bundles.Bundle) error { return d.take(earlier, nil) }

// Revise makes an edit to each contract that it fits. It is an error if it fits none.
func (d *Draft) Revise(e contract.Edit) error {
	revision := contract.Revision{Edits: []contract.Edit{e}, By: d.By}
	if d.Bundle == nil {
		return d.reviseAlone(revision)
	}
	names := bundles.ContractNames(d.Bundle)
	var refusals []error
	for _, name := range names {
		if err := d.take(bundles.Revised(d.Bundle, name, revision)); err != nil {
			refusals = append(refusals, err)
		}
	}
	switch {
	case names == nil:
		return errors.New("the bundle has no contract; one is learned when the task is recorded with --db")
	case len(refusals) == len(names):
		return refusals[0]
	}
	return nil
}

func (d *Draft) take(b *bundles.Bundle, err error) error {
	if err == nil && d.Admit != nil {
		err = d.Admit(d.Bundle, b)
	}
	if err == nil {
		d.Bundle = b
	}
	return err
}

func (d *Draft) reviseAlone(revision contract.Revision) error {
	text, err := contract.Revise(d.text, revision, d.parse)
	if err != nil {
		return err
	}
	d.text = text
	d.Contract, err = d.parse(text)
	return err
}

// Save writes the files that changed. It refuses if somebody else has changed any since they were read.
func (d *Draft) Save() error {
	now := d.files()
	changed := maps.Clone(now)
	maps.DeleteFunc(changed, func(name string, text []byte) bool { return slices.Equal(text, d.saved[name]) })
	if len(changed) == 0 {
		return nil
	}
	onDisk, err := Open(d.path, d.By)
	switch {
	case err != nil:
		return err
	case onDisk.saved.Digest() != d.saved.Digest():
		return fmt.Errorf("%s has been changed meanwhile, so nothing was saved; run this again", d.path)
	case d.Bundle == nil:
		err = atomicfile.Write(d.path, d.text, 0o644)
	default:
		changed[bundles.FlowFile] = now[bundles.FlowFile]
		err = changed.Write(d.path)
	}
	d.saved = now
	return err
}
