package bundles

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
)

// Case is one of the ways in which a task goes on at a branch. It leads to the end of its application's steps, so
// each way through a flow is one that was shown whole.
type Case struct {
	Name   string    `yaml:"case" json:"case"`
	When   Condition `yaml:"when" json:"when"`
	Steps  []Step    `yaml:"steps" json:"steps,omitempty"`
	Branch []Case    `yaml:"branch" json:"branch,omitempty"`
}

// Condition says when a case is taken. It has one of its keys, or Param and Is.
type Condition struct {
	// Finds holds when that step's target is on screen, and Lacks when it is not.
	Finds StepID `yaml:"finds" json:"finds,omitempty"`
	Lacks StepID `yaml:"lacks" json:"lacks,omitempty"`
	// Given holds when that parameter has a value, and Blank when it has none.
	Given string `yaml:"given" json:"given,omitempty"`
	Blank string `yaml:"blank" json:"blank,omitempty"`
	// Param holds when that parameter has one of the values in Is.
	Param string   `yaml:"param" json:"param,omitempty"`
	Is    []string `yaml:"is" json:"is,omitempty"`
}

// Step is the step whose target the condition looks for. It is empty for a condition on a parameter.
func (c Condition) Step() StepID { return c.Finds + c.Lacks }

// On is the parameter that the condition tests. It is empty for a condition on the screen.
func (c Condition) On() string { return c.Given + c.Blank + c.Param }

// Holds tests a condition on a parameter.
func (c Condition) Holds(values Values) bool {
	value := values.standard(Value{Param: c.On()})
	if c.Param == "" {
		return (value == "") == (c.Blank != "")
	}
	return slices.ContainsFunc(c.Is, func(listed string) bool {
		standard, err := values.params[c.Param].Parse(listed)
		return err == nil && strings.EqualFold(standard, value)
	})
}

// Words says when the condition holds in a flow.
func (c Condition) Words(f *Flow) string {
	switch {
	case c.Finds != "":
		return fmt.Sprint("the screen has the ", f.Step(c.Finds).Target())
	case c.Lacks != "":
		return fmt.Sprint("the screen has no ", f.Step(c.Lacks).Target())
	case c.Given != "":
		return "{" + c.Given + "} is given"
	case c.Blank != "":
		return "{" + c.Blank + "} is blank"
	}
	quoted := make([]string, len(c.Is))
	for i, value := range c.Is {
		quoted[i] = strconv.Quote(value)
	}
	return "{" + c.Param + "} is " + strings.Join(quoted, " or ")
}

// blockLines writes some steps and the branch that follows them.
func blockLines(steps []Step, branch []Case, withIDs bool) []string {
	lines := stepLines("steps", steps, withIDs)
	if len(branch) > 0 {
		lines = append(lines, "branch:")
	}
	for _, c := range branch {
		head := []string{"case: " + strictyaml.Quote(c.Name), "when: " + strictyaml.Inline(c.When)}
		lines = append(lines, listItem("  ", append(head, blockLines(c.Steps, c.Branch, withIDs)...))...)
	}
	return lines
}

// stepLines writes a key with its steps, or nothing when there are none.
func stepLines(key string, steps []Step, withIDs bool) []string {
	if len(steps) == 0 {
		return nil
	}
	lines := []string{key + ":"}
	for _, s := range steps {
		if !withIDs {
			s.ID = ""
		}
		lines = append(lines, s.Lines("  ")...)
	}
	return lines
}

// listItem makes some lines an item of a YAML list.
func listItem(indent string, lines []string) []string {
	for i := range lines {
		mark := "  "
		if i == 0 {
			mark = "- "
		}
		lines[i] = indent + mark + lines[i]
	}
	return lines
}
