package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// reviser makes edits to what a contract means.
type reviser struct{ *Contract }

// ContradictionError says that a contract already gives another code for a choice, or the code for another choice.
type ContradictionError struct{ Known Coding }

func (e *ContradictionError) Error() string { return "the contract says that " + e.Known.String() }

func (r reviser) apply(e Edit) error {
	switch {
	case e.Expect != nil:
		return r.expect(*e.Expect)
	case e.Free != "":
		return r.free(e.Free)
	case e.Optional != "":
		return r.makeOptional(e.Optional)
	case e.Drop != "":
		return r.drop(e.Drop)
	case e.Waive != "":
		return r.waive(e.Waive)
	case e.Allow != nil:
		return r.allow(*e.Allow)
	case e.Code != nil:
		return r.addCode(*e.Code)
	case e.Guard:
		r.guard()
		return nil
	case e.Param != nil:
		return e.Param.apply(r.Contract)
	case e.Agree:
		return nil
	}
	return errors.New("an edit says nothing")
}

func (r reviser) effect(name string) (int, error) {
	i := slices.IndexFunc(r.Effects, func(e Effect) bool { return e.RefName() == name })
	if i < 0 {
		return 0, fmt.Errorf("the contract has no effect named %q", name)
	}
	return i, nil
}

// cell finds the effect and the column in NAME.COLUMN. Either may hold dots, so the longest name wins.
func (r reviser) cell(path string) (effect *Effect, column string, err error) {
	for i := range r.Effects {
		rest, ok := strings.CutPrefix(path, r.Effects[i].RefName()+".")
		if ok && (effect == nil || len(rest) < len(column)) {
			effect = &r.Effects[i]
			column = rest
		}
	}
	if effect == nil {
		return nil, "", fmt.Errorf("%q is no column of an effect; write it as NAME.COLUMN, such as visit.fee", path)
	}
	return effect, column, nil
}

func (r reviser) expect(x Expectation) error {
	e, column, err := r.cell(x.Column)
	if err != nil {
		return err
	}
	e.Expect(column, x.Value)
	return nil
}

func (r reviser) free(path string) error {
	e, column, err := r.cell(path)
	if err == nil && !slices.Contains(e.Free, column) {
		e.Free = slices.Insert(e.Free, 0, column)
	}
	return err
}

func (r reviser) makeOptional(name string) error {
	i, err := r.effect(name)
	if err == nil {
		r.Effects[i].Optional = true
	}
	return err
}

func (r reviser) drop(name string) error {
	i, err := r.effect(name)
	if err != nil {
		return err
	}
	r.Effects = slices.Delete(r.Effects, i, i+1)
	return nil
}

// keepTrackOf makes sure that a parameter which an edit took out of the effects is unplaced, and not forgotten.
func (r reviser) keepTrackOf(params []string) {
	for _, param := range params {
		if !slices.Contains(slices.Concat(r.Params(), r.Unmapped, r.Waived), param) {
			r.Unmapped = append(r.Unmapped, param)
		}
	}
}

func (r reviser) waive(param string) error {
	if slices.Contains(r.Waived, param) {
		return nil
	}
	if !slices.Contains(r.Untraced(), param) {
		return fmt.Errorf("%q is not a parameter that the contract has yet to place", param)
	}
	r.Unmapped = orNil(slices.DeleteFunc(r.Unmapped, func(name string) bool { return name == param }))
	r.Waived = append(r.Waived, param)
	return nil
}

func (r reviser) allow(a Allowance) error {
	if !r.Frame.Guarded() {
		return errors.New("the contract has no frame to add an entry to")
	}
	covered := func(e Effect) bool { return source.PatternCovers(a.Table, e.Table) }
	if a.Mode == Skip && slices.ContainsFunc(r.Effects, covered) {
		return fmt.Errorf("the save writes to %s, so that must be read", a.Table)
	}
	guard := r.Frame.Guard()
	bounded := func(o Allowance) bool { return o.AtMost > 0 && o.SameRows(a) }
	switch i := slices.IndexFunc(guard.AllowTables, bounded); {
	case i >= 0 && a.AtMost > 0: // It is for rows beyond those that the entry lets by.
		guard.AllowTables[i].AtMost += a.AtMost
	case !slices.ContainsFunc(r.Frame.Allowances(), a.SameAs):
		guard.AllowTables = slices.Insert(guard.AllowTables, 0, a)
	}
	return nil
}

func (r reviser) addCode(coding Coding) error {
	known := r.Codings(coding.Column, r.codedColumns()[coding.Column])
	if i := slices.IndexFunc(known, coding.Contradicts); i >= 0 {
		return &ContradictionError{known[i]}
	}
	if !slices.ContainsFunc(known, func(o Coding) bool { return o.Choice == coding.Choice }) {
		r.Codes = slices.Insert(r.Codes, 0, coding)
	}
	return nil
}

func (r reviser) guard() {
	guard := r.Frame.Guard()
	guard.Tables = nil
	r.Frame.Database = guard
	r.Frame.Related = nil
}

// keys names what the contract leaves out or lets by.
func (r reviser) keys() []string {
	var keys []string
	for _, w := range weakenings(r.Contract, nil) {
		keys = append(keys, w.key)
	}
	return keys
}

// agree records a person's agreement to those of some things that nobody has agreed to before.
func (r reviser) agree(consent Agreement, keys []string) {
	for _, earlier := range r.Agreed {
		keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(earlier.To, key) })
	}
	if len(keys) > 0 {
		consent.To = keys
		r.Agreed = append(r.Agreed, consent)
	}
}

// answer takes a question out, and gives the edits of one of its answers.
func (r reviser) answer(choice Choice) ([]Edit, error) {
	isChosen := func(q Question) bool { return q.ID == choice.Question }
	open := openQuestions(r.Contract)
	i := slices.IndexFunc(open, isChosen)
	if i < 0 {
		return nil, fmt.Errorf("there is no open question %q", choice.Question)
	}
	answers := open[i].Answers
	if choice.Answer < 1 || choice.Answer > len(answers) {
		return nil, fmt.Errorf("question %s has the answers 1 to %d", choice.Question, len(answers))
	}
	r.Questions = slices.DeleteFunc(r.Questions, isChosen)
	return answers[choice.Answer-1].Edits, nil
}

// dropMootQuestions takes out the questions about an effect that is gone, or a parameter that has been placed.
func (r reviser) dropMootQuestions() {
	isMoot := func(e Edit) bool {
		var err error
		switch {
		case e.Expect != nil:
			_, _, err = r.cell(e.Expect.Column)
		case e.Free != "":
			_, _, err = r.cell(e.Free)
		case e.Optional != "" || e.Drop != "":
			_, err = r.effect(e.Optional + e.Drop)
		case e.Waive != "":
			return !slices.Contains(r.Untraced(), e.Waive)
		}
		return err != nil
	}
	r.Questions = orNil(slices.DeleteFunc(r.Questions, func(q Question) bool { return q.offers(isMoot) }))
}

// Revision is what a person decides about a contract at one time.
type Revision struct {
	// Choice, when not nil, answers a question.
	Choice *Choice
	Edits  []Edit
	// By is who decides. The contract records it beside whatever the revision leaves out.
	By Agreement
}

// Choice picks an answer to a question, counting from 1.
type Choice struct {
	Question string
	Answer   int
}

// revise makes a revision, and calls made after each of its edits that changed something.
func (r reviser) revise(revision Revision, made func(Edit)) error {
	edits := revision.Edits
	if revision.Choice != nil {
		answer, err := r.answer(*revision.Choice)
		if err != nil {
			return err
		}
		edits = slices.Concat(answer, edits)
	}
	var earlier []string
	if !slices.ContainsFunc(edits, func(e Edit) bool { return e.Agree }) {
		earlier = r.keys()
	}
	for _, e := range edits {
		before := r.Digest()
		placed := r.Params()
		if err := r.apply(e); err != nil {
			return err
		}
		if e.Param == nil {
			r.keepTrackOf(placed)
		}
		if r.Digest() != before {
			made(e)
		}
	}
	if !slices.ContainsFunc(edits, func(e Edit) bool { return e.Param != nil }) {
		r.agree(
			revision.By,
			slices.DeleteFunc(r.keys(), func(key string) bool { return slices.Contains(earlier, key) }),
		)
	}
	r.dropMootQuestions()
	if f := contractFlaw(r.Contract); f != nil {
		return fmt.Errorf("the contract's %s: %s", f.path, f.message)
	}
	return nil
}
