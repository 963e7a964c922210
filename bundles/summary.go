package bundles

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
)

// Summary is a bundle in words.
type Summary struct {
	Bundle     string         `json:"bundle"`
	Digest     Digest         `json:"digest"`
	Window     string         `json:"window"`
	Launch     string         `json:"launch,omitempty"`
	Params     []ParamSummary `json:"params"`
	Setup      []string       `json:"setup,omitempty"`
	Steps      []string       `json:"steps"`
	Reset      []string       `json:"reset,omitempty"`
	Rejections []string       `json:"rejections,omitempty"`
	Saves      []SaveSummary  `json:"saves"`
	// Provable is set when a run can end verified.
	Provable   bool     `json:"provable"`
	NotCovered []string `json:"not_covered"`
	// Questions are those that a person has yet to answer.
	Questions []contract.Asked `json:"questions,omitempty"`
}

// ParamSummary is one parameter.
type ParamSummary struct {
	Name string    `json:"name"`
	Type ParamType `json:"type"`
	// Note says how to give it, where that is not plain.
	Note string `json:"note,omitempty"`
}

// SaveSummary is one save.
type SaveSummary struct {
	Step     int      `json:"step"`
	Identity []string `json:"identity"`
	Checks   []string `json:"checks"`
	Allows   []string `json:"allows"`
}

func spellAll[T fmt.Stringer](items []T) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return texts
}

func (s Summary) String() string {
	var b strings.Builder
	section := func(title string, lines []string, numbered bool) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "\n%s\n", title)
		}
		for i, line := range lines {
			if numbered {
				line = fmt.Sprintf("%2d. %s", i+1, line)
			}
			fmt.Fprintf(&b, "  %s\n", line)
		}
	}
	fmt.Fprintf(&b, "%s: %s in %q\n", s.Bundle, words.Count(len(s.Steps), "step"), s.Window)
	if s.Launch != "" {
		fmt.Fprintf(&b, "When that is not running, it runs this command: %s\n", s.Launch)
	}
	var params []string
	for _, p := range s.Params {
		params = append(params, strings.TrimSpace(fmt.Sprintf("%-16s %-8s %s", p.Name, p.Type, p.Note)))
	}
	section("Parameters", params, false)
	section("Setup, when the application asks for it", s.Setup, true)
	section("Steps", s.Steps, true)
	section("Reset, after a stop", s.Reset, true)
	section("The application has refused the record, and the run will", s.Rejections, false)
	for _, save := range s.Saves {
		section(fmt.Sprintf("Step %d saves, and only while the screen has", save.Step), save.Identity, false)
		section("The database must then show", save.Checks, false)
		section("Nothing else may change, apart from", save.Allows, false)
	}
	section("Not covered", s.NotCovered, false)
	section("Open questions, which `reprise edit` asks", spellAll(s.Questions), false)
	return b.String()
}
