package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
)

// Question is a doubt that learning could not settle. Until a person answers it, the contract holds as it is
// written, which is the strict reading.
type Question struct {
	ID      string   `yaml:"id" json:"id"`
	Text    string   `yaml:"text" json:"text"`
	Answers []Answer `yaml:"answers" json:"answers" jsonschema:"The likeliest comes first."`
}

// Answer is one way to settle a question. With no edits, it keeps the contract as it is.
type Answer struct {
	Text  string `yaml:"text" json:"text"`
	Edits []Edit `yaml:"edits" json:"edits,omitempty"`
}

// Edit is one change to a contract. It has exactly one of its keys.
type Edit struct {
	Expect   *Expectation `yaml:"expect" json:"expect,omitempty" jsonschema:"Checks a column against another value."`
	Free     string       `yaml:"free" json:"free,omitempty" jsonschema:"NAME.COLUMN of an effect, to leave unchecked."`
	Optional string       `yaml:"optional" json:"optional,omitempty" jsonschema:"The effect to make optional."`
	Drop     string       `yaml:"drop" json:"drop,omitempty" jsonschema:"The effect to take out."`
	Waive    string       `yaml:"waive" json:"waive,omitempty" jsonschema:"The parameter to leave unchecked."`
	Allow    *Allowance   `yaml:"allow" json:"allow,omitempty" jsonschema:"An entry for the frame."`
	Code     *Coding      `yaml:"code" json:"code,omitempty" jsonschema:"The stored code of a choice."`
	Guard    bool         `yaml:"guard" json:"guard,omitempty" jsonschema:"Makes the frame cover the whole database."`

	// These are no answers to a learned question, so no file holds them.

	// Agree agrees to all that the contract leaves out.
	Agree bool `yaml:"-" json:"-"`
	// Param changes what is a parameter, as the flow does at the same time.
	Param *ParamEdit `yaml:"-" json:"-"`
}

// Expectation is the value that a column of an effect's record must hold.
type Expectation struct {
	Column string `yaml:"column" json:"column" jsonschema:"NAME.COLUMN, where NAME is the effect's name or else its table."`
	Value  Expr   `yaml:"value" json:"value"`
}

// The ids of the questions that a contract raises by what it lacks.
const (
	AgreeQuestion = "agree"
	FrameQuestion = "frame"
)

// openQuestions lists a contract's own questions, after those that it raises by what it lacks.
func openQuestions(c *Contract) []Question {
	var all []Question
	if unagreed, ok := errors.AsType[*UnagreedError](c.CheckAgreed(nil)); ok {
		text := "An earlier release learned this contract, and with nobody asked it left out " + unagreed.list() +
			". Is that acceptable?"
		all = append(all, Question{AgreeQuestion, text, []Answer{
			{Text: "Yes: a save counts as proved without that", Edits: []Edit{{Agree: true}}},
			{Text: "No: refuse new writes until it is learned again, by `reprise compile` or `reprise record`"},
		}})
	}
	if !c.Frame.Guarded() {
		const text = "The contract has no frame, so damage to other rows goes unnoticed. Should it guard them?"
		all = append(all, Question{FrameQuestion, text, []Answer{
			{Text: "Yes: any other change in the database stops a run", Edits: []Edit{{Guard: true}}},
			{Text: "No: leave it unfit for the standard profile"},
		}})
	}
	for _, param := range c.Untraced() {
		waives := func(e Edit) bool { return e.Waive == param }
		if !slices.ContainsFunc(c.Questions, func(q Question) bool { return q.offers(waives) }) {
			text := "Nothing in the database was found to hold {" + param + "}. May it go unchecked?"
			all = append(all, Question{"place-" + param, text, []Answer{
				{Text: "Yes: the application does not store it", Edits: []Edit{{Waive: param}}},
				{Text: "No: refuse runs until `reprise edit --store` names its column"},
			}})
		}
	}
	for _, q := range c.Questions {
		if len(q.Answers) == 1 { // A person must be able to say no.
			q.Answers = append(slices.Clip(q.Answers), Answer{Text: "none of these: see `reprise edit --help`"})
		}
		all = append(all, q)
	}
	return all
}

// offers reports whether an answer makes an edit of some kind.
func (q Question) offers(kind func(Edit) bool) bool {
	return slices.ContainsFunc(q.Answers, func(a Answer) bool { return slices.ContainsFunc(a.Edits, kind) })
}

// Asked is an open question as a person sees it, whether a contract's or a flow's.
type Asked struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Answers has the likeliest first. People count them from 1.
	Answers []string `json:"answers"`
}

func (a Asked) String() string {
	text := a.ID + ": " + a.Text
	for i, answer := range a.Answers {
		text += fmt.Sprintf("\n    %d. %s", i+1, answer)
	}
	return text
}

func asked(questions []Question) []Asked {
	var all []Asked
	for _, q := range questions {
		one := Asked{ID: q.ID, Text: q.Text}
		for _, a := range q.Answers {
			one.Answers = append(one.Answers, a.Text)
		}
		all = append(all, one)
	}
	return all
}

func questionLines(questions []Question) []string {
	var all []string
	for _, q := range questions {
		lines := strictyaml.Pairs(q)
		unfold(lines, "answers", items(q.Answers))
		all = append(all, "- "+strings.TrimPrefix(indent(lines), "  "))
	}
	return all
}
