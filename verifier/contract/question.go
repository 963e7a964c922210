package contract

import (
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
}

// Expectation is the value that a column of an effect's record must hold.
type Expectation struct {
	Column string `yaml:"column" json:"column" jsonschema:"NAME.COLUMN, where NAME is the effect's name or else its table."`
	Value  Expr   `yaml:"value" json:"value"`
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
