package bundles

import (
	"cmp"
	"fmt"
	"strconv"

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
	Declare  *Declare `yaml:"declare" json:"declare,omitempty"`
	Decide   *Decide  `yaml:"decide" json:"decide,omitempty"`
}

// Declare changes how a parameter's values are taken. The keys that it lacks stay as they are.
type Declare struct {
	Param       string  `yaml:"param" json:"param"`
	Default     *string `yaml:"default" json:"default,omitempty"`
	NoDefault   bool    `yaml:"no_default" json:"no_default,omitempty"`
	BlankClears *bool   `yaml:"blank_clears" json:"blank_clears,omitempty"`
	Skippable   *bool   `yaml:"skippable" json:"skippable,omitempty"`
	// Map is added to the parameter's. A word that is mapped to nothing is taken out.
	Map map[string]string `yaml:"map" json:"map,omitempty"`
}

// Decide gives a case another condition.
type Decide struct {
	Case string    `yaml:"case" json:"case"`
	When Condition `yaml:"when" json:"when"`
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

// StepRef names one of a flow's steps, by its id. With none it is the step with that number, or where edits have moved
// it, the nearest one that Is describes.
type StepRef struct {
	// Number counts from 1.
	Number int    `yaml:"number" json:"number,omitempty"`
	Is     string `yaml:"is" json:"is,omitempty"`
	ID     StepID `yaml:"id" json:"id,omitempty"`
}

// ParseStepRef reads a step's number or its id.
func ParseStepRef(text string) *StepRef {
	if number, err := strconv.Atoi(text); err == nil {
		return &StepRef{Number: number}
	}
	return &StepRef{ID: StepID(text)}
}

// nearestStep gives the position of the step that a reference names by its number and its words, or -1.
func nearestStep(steps []Step, ref *StepRef) int {
	best := -1
	distance := func(i int) int { return max(i+1-ref.Number, ref.Number-i-1) }
	for i, s := range steps {
		fits := ref.Is == s.String() || ref.Is == "" && distance(i) == 0
		if fits && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	return best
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
