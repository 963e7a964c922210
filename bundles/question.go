package bundles

import (
	"cmp"
	"fmt"

	"github.com/reprise/reprise/internal/strictyaml"
)

// Question is a doubt that compiling could not settle. Until a person answers it, the flow runs as it is written.
type Question struct {
	// ID is given when the flow is written.
	ID   string `yaml:"id" json:"id"`
	Text string `yaml:"text" json:"text"`
	// Answers has the likeliest first.
	Answers []Answer `yaml:"answers" json:"answers"`
}

// Answer is one way to settle a question. With no changes, it keeps the flow as it is.
type Answer struct {
	Text    string   `yaml:"text" json:"text"`
	Changes []Change `yaml:"changes" json:"changes,omitempty"`
}

// Change is one thing that a person can have done to a bundle. It has exactly one of its keys.
type Change struct {
	Rename *Rename `yaml:"rename" json:"rename,omitempty"`
	Fix    *Fix    `yaml:"fix" json:"fix,omitempty"`
	Vary   *Vary   `yaml:"vary" json:"vary,omitempty"`
	// Commit marks a step as one that sends something which no record check sees, and Save as a save. NoCommit and
	// NoSave take those marks off.
	Commit   *StepRef `yaml:"commit" json:"commit,omitempty"`
	NoCommit *StepRef `yaml:"no_commit" json:"no_commit,omitempty"`
	Save     *StepRef `yaml:"save" json:"save,omitempty"`
	NoSave   *StepRef `yaml:"no_save" json:"no_save,omitempty"`
	Remove   *StepRef `yaml:"remove" json:"remove,omitempty"`
	Replace  *Replace `yaml:"replace" json:"replace,omitempty"`
	Format   *Format  `yaml:"format" json:"format,omitempty"`
}

// Rename gives a parameter another name, in the flow and its contracts.
type Rename struct {
	From string `yaml:"from" json:"from"`
	To   string `yaml:"to" json:"to"`
}

// Fix puts a value in a parameter's place everywhere, as suits a click that only finds the way.
type Fix struct {
	Param string `yaml:"param" json:"param"`
	Value string `yaml:"value" json:"value"`
}

// Vary makes a parameter of some fixed text in a step, and in the steps after it.
type Vary struct {
	Step *StepRef `yaml:"step" json:"step"`
	// Text is what becomes the parameter. The default is what the step enters, or else picks.
	Text  string `yaml:"text" json:"text,omitempty"`
	Param string `yaml:"param" json:"param"`
}

// Replace puts another step in one's place.
type Replace struct {
	Step *StepRef `yaml:"step" json:"step"`
	With Step     `yaml:"with" json:"with"`
}

// Format says how the application writes a date or a number.
type Format struct {
	Param string `yaml:"param" json:"param"`
	As    string `yaml:"as" json:"as"`
}

// StepRef names one of a flow's steps. Where edits have moved it, it is the nearest step that Is describes.
type StepRef struct {
	// Number counts from 1.
	Number int    `yaml:"number" json:"number"`
	Is     string `yaml:"is" json:"is,omitempty"`
}

// questionLines writes the items of a flow's questions, and numbers those that have no id.
func questionLines(questions []Question) []string {
	var lines []string
	for i, q := range questions {
		id := cmp.Or(q.ID, fmt.Sprint("f", i+1))
		lines = append(lines, "  - id: "+strictyaml.Quote(id), "    text: "+strictyaml.Quote(q.Text), "    answers:")
		for _, a := range q.Answers {
			lines = append(lines, "      - "+strictyaml.Inline(a))
		}
	}
	return lines
}
