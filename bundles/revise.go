package bundles

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier/contract"
)

// Changed returns a bundle with a change made to its flow, and to its contracts where they name the same
// parameters. What does not change keeps its layout, and all comments stay.
func Changed(b *Bundle, change Change) (*Bundle, error) {
	return changed(b, func(c *changer) error { return c.apply(change) })
}

// Revised returns a bundle with one of its contracts revised.
func Revised(b *Bundle, name string, revision contract.Revision) (*Bundle, error) {
	text, err := reviseContract(b, name, b.Files[name], revision)
	if err != nil {
		return nil, err
	}
	return b.With(Files{name: text})
}

// ContractNames lists a bundle's contracts in the order of its saves.
func ContractNames(b *Bundle) []string {
	var names []string
	for _, s := range b.Flow.Work() {
		if b.Contracts[s.Saves] != nil && !slices.Contains(names, s.Saves) {
			names = append(names, s.Saves)
		}
	}
	return names
}

// OpenQuestions lists a bundle's open questions, the flow's first.
func OpenQuestions(b *Bundle) []contract.Asked {
	var all []contract.Asked
	for _, q := range b.Flow.Questions {
		one := contract.Asked{ID: q.ID, Text: q.Text}
		for _, a := range q.Answers {
			one.Answers = append(one.Answers, a.Text)
		}
		all = append(all, one)
	}
	for n, name := range ContractNames(b) {
		for _, q := range b.Contracts[name].Describe().Questions {
			q.ID = questionPrefix(n) + q.ID
			all = append(all, q)
		}
	}
	return all
}

// questionPrefix tells the questions of a later save from the first one's.
func questionPrefix(save int) string {
	if save == 0 {
		return ""
	}
	return fmt.Sprint("save", save+1, ".")
}

// Answered returns a bundle with one of its open questions answered. Text is for an answer that asks for some,
// which it does with a [*TextNeededError].
func Answered(b *Bundle, choice contract.Choice, text string, by contract.Agreement) (*Bundle, error) {
	if i := slices.IndexFunc(b.Flow.Questions, func(q Question) bool { return q.ID == choice.Question }); i >= 0 {
		return changed(b, func(c *changer) error { return answerFlow(c, i, choice.Answer, text) })
	}
	for n, name := range slices.Backward(ContractNames(b)) {
		if id, ok := strings.CutPrefix(choice.Question, questionPrefix(n)); ok {
			return Revised(
				b,
				name,
				contract.Revision{Choice: &contract.Choice{Question: id, Answer: choice.Answer}, By: by},
			)
		}
	}
	return nil, fmt.Errorf("there is no open question %q", choice.Question)
}

func answerFlow(c *changer, question, answer int, text string) error {
	q := c.flow.Questions[question]
	if answer < 1 || answer > len(q.Answers) {
		return fmt.Errorf("question %s has the answers 1 to %d", q.ID, len(q.Answers))
	}
	c.flow.Questions = slices.Delete(c.flow.Questions, question, question+1)
	for _, change := range q.Answers[answer-1].Changes {
		if change.Fix != nil && change.Fix.Value == "" {
			change.Fix.Value = text
		}
		if err := c.apply(change); err != nil {
			return err
		}
	}
	return nil
}

func changed(b *Bundle, change func(*changer) error) (*Bundle, error) {
	c := &changer{flow: b.CopyOfFlow()}
	if err := change(c); err != nil {
		return nil, err
	}
	files, err := followChanges(b, c)
	if err != nil {
		return nil, err
	}
	result, err := Rewritten(b, c.flow, files)
	if err != nil {
		return nil, err
	}
	return result, checkStillArmed(b, result)
}

// Rewritten returns a bundle with another flow, and with some more or other files. What stays the same in the flow
// keeps its layout, and all comments stay.
func Rewritten(b *Bundle, flow *Flow, more Files) (result *Bundle, err error) {
	files := Files{}
	maps.Copy(files, more)
	meant := flow.Marshal()
	written := splitFlow(b.Files[FlowFile])
	for _, text := range strictyaml.Rewrites(strings.Join(written.lines, "\n"), string(b.Flow.Marshal()), string(meant)) {
		files[FlowFile] = []byte(strings.ReplaceAll(text, "\n", written.newline))
		if result, err = b.With(files); err == nil && bytes.Equal(result.Flow.Marshal(), meant) {
			break
		}
	}
	return result, err
}

// followChanges gives the contracts' files once they follow the changes to a flow's parameters. A new parameter
// goes into the contract of the save that it leads to.
func followChanges(b *Bundle, c *changer) (Files, error) {
	files := Files{}
	for _, way := range c.flow.Ways() {
		for _, save := range way.Saves() {
			edits := editsFor(way, save, c.follows)
			if b.Contracts[save.Contract] == nil || edits == nil {
				continue
			}
			text, err := reviseContract(b, save.Contract, b.Files[save.Contract], contract.Revision{Edits: edits})
			if err != nil {
				return nil, err
			}
			files[save.Contract] = text
		}
	}
	return files, nil
}

func editsFor(way Way, save Save, follows []contractEdit) []contract.Edit {
	var edits []contract.Edit
	for _, follow := range follows {
		if at := way.Index(follow.step); follow.Was == nil || save.Start <= at && at <= save.Last {
			edits = append(edits, contract.Edit{Param: &follow.ParamEdit})
		}
	}
	return edits
}

func reviseContract(b *Bundle, name string, text []byte, revision contract.Revision) ([]byte, error) {
	return contract.Revise(text, revision, func(data []byte) (*contract.Contract, error) {
		return contract.ParseWith(filepath.Join(b.Dir, name), data, b.readIncluded)
	})
}

// checkStillArmed refuses a change after which a checked save could go to another record than the one picked.
func checkStillArmed(before, after *Bundle) error {
	unarmed := func(b *Bundle) error {
		for _, way := range b.Flow.Ways() {
			for _, save := range way.Saves() {
				if err := way.straight().Armed(save); err != nil && save.Contract != Unchecked {
					return err
				}
			}
		}
		return nil
	}
	if err := unarmed(after); err != nil && unarmed(before) == nil {
		return fmt.Errorf("after that change %w; name the value with --param in `reprise compile` instead", err)
	}
	return nil
}
