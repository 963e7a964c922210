package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Summary is the fix in one line.
func (p *Proposal) Summary() string { return strings.Join(p.Changes, "; ") }

// Diff is the fix as lines of flow.yaml, marked with - and +.
func (p *Proposal) Diff() []string {
	var lines []string
	for _, e := range p.Edits {
		var old []string
		lines = append(lines, "@ "+e.String())
		if e.Old != nil {
			old = e.Old.Lines("")
		}
		fresh := e.New.Lines("")
		for _, line := range old {
			if !slices.Contains(fresh, line) {
				lines = append(lines, "- "+line)
			}
		}
		for _, line := range fresh {
			if slices.Contains(old, line) {
				lines = append(lines, "  "+line)
			} else {
				lines = append(lines, "+ "+line)
			}
		}
	}
	for name, content := range p.Additions.Contracts {
		lines = append(lines, "@ "+name)
		for line := range strings.Lines(string(content)) {
			if p.Evidence != nil && !strings.Contains(string(p.Evidence.Files[name]), line) {
				lines = append(lines, "+ "+strings.TrimSuffix(line, "\n"))
			}
		}
	}
	return lines
}

// inWords describes the fix for a person.
func (p *Proposal) inWords() []string {
	var lines, expectations []string
	for _, e := range p.Edits {
		switch s := e.New; {
		case e.Old == nil && s.Saves != "":
			lines = append(lines, fmt.Sprintf("confirm the save with %q when the %s shows", s.Click.Name, s.If))
		case e.Old == nil && s.If != nil && s.Click != nil:
			lines = append(lines, fmt.Sprintf("click %q when the %s shows", s.Click.Name, s.If))
		case e.Old == nil:
			lines = append(lines, fmt.Sprintf("%s before %s", s, e.Place))
		case !s.Target().Equal(e.Old.Target()):
			line := fmt.Sprintf("at %s, use %s in place of %s", e.Place, s.Target(), e.Old.Target())
			if p.Guess {
				line += " (a guess from its place: check that it means the same)"
			}
			lines = append(lines, line)
		case s.Expect != nil:
			expectations = append(expectations, fmt.Sprintf("after %s, expect %s", e.Place, s.Expect))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Additions.Params)) {
		lines = append(lines, fmt.Sprintf("take the new parameter %s (%s)", name, p.Additions.Params[name].Type))
	}
	if len(p.Additions.Contracts) > 0 {
		lines = append(lines, "check in the database that it is stored")
	}
	return append(lines, expectations...)
}
