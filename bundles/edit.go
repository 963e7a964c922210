package bundles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/internal/strictyaml"
)

// Place is a position in one of a flow's lists of steps, from zero.
type Place struct {
	Setup bool `json:"setup,omitempty"`
	Index int  `json:"index"`
}

func (p Place) String() string {
	if p.Setup {
		return fmt.Sprint("setup step ", p.Index+1)
	}
	return fmt.Sprint("step ", p.Index+1)
}

// Edit changes one step. With no Old it inserts New before the place, and with no New it removes Old.
type Edit struct {
	Place
	Old *Step `json:"old,omitempty"`
	New *Step `json:"new,omitempty"`
}

func layoutError(at Place) error {
	return fmt.Errorf("%s cannot be edited at %s: its steps must be a list with a dash at the start of each",
		FlowFile, at)
}

var (
	dash   = pattern.Lazy(`^ *- +`)
	remark = pattern.Lazy(`\s+#\s[^"'}\]]*$`)
)

// flowText is a flow's file as lines, for edits that leave a person's comments and layout alone.
type flowText struct {
	lines   []string
	newline string
}

func splitFlow(data []byte) *flowText {
	text := string(data)
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	return &flowText{lines: strings.Split(strings.TrimSuffix(text, newline), newline), newline: newline}
}

func (f *flowText) bytes() []byte { return []byte(strings.Join(f.lines, f.newline) + f.newline) }

// apply makes one edit to a list in the file's parsed form. It reports false when the layout does not allow it.
func (f *flowText) apply(e Edit, in ast.Node) bool {
	list, ok := in.(*ast.SequenceNode)
	if !ok || list.IsFlowStyle || e.Index > len(list.Values) || e.Old != nil && e.Index == len(list.Values) {
		return false
	}
	item := list.Values[min(e.Index, len(list.Values)-1)]
	start := item.GetToken().Position.Line - 1
	for start > 0 && !dash().MatchString(f.lines[start]) {
		start--
	}
	indent := indentOf(f.lines[start])
	end := blockEnd(f.lines, start, indent)
	var with []string
	if e.New != nil {
		with = e.New.Lines(strings.Repeat(" ", indent))
	}
	switch {
	case e.Old == nil && e.Index == len(list.Values):
		start = end
	case e.Old == nil:
		for start > 0 && isRemark(f.lines[start-1]) { // They are about the step below them.
			start--
		}
		end = start
	case e.New != nil:
		with = rewrite(f.lines[start:end], e.Old.Lines(strings.Repeat(" ", indent)), with)
	}
	f.lines = slices.Replace(f.lines, start, end, with...)
	return true
}

// paramLine writes a parameter's declaration, with no indent.
func paramLine(name string, p Param) string {
	return strictyaml.Quote(name) + ": " + strictyaml.Inline(p)
}

func indentOf(line string) int  { return len(line) - len(strings.TrimLeft(line, " ")) }
func isRemark(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// blockEnd is the line after the last one that is indented further than the first.
func blockEnd(lines []string, start, indent int) int {
	end := start + 1
	for i := end; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "" || isRemark(lines[i]) {
			continue
		}
		if indentOf(lines[i]) <= indent && !strings.ContainsAny(lines[i][indentOf(lines[i]):][:1], "}]") {
			break
		}
		end = i + 1
	}
	return end
}

// rewrite gives a step's new lines, with the comments that its written lines had. Old and fresh have a
// line for each key.
func rewrite(written, old, fresh []string) []string {
	key := func(line string) string {
		name, _, _ := strings.Cut(strings.TrimLeft(line, " -"), ":")
		return name
	}
	var above, loose []string
	for _, line := range written {
		i := slices.IndexFunc(fresh, func(f string) bool { return key(f) == key(line) })
		switch comment := remark().FindString(line); {
		case isRemark(line):
			loose = append(loose, line)
		case comment == "":
		case i >= 0 && slices.ContainsFunc(old, func(o string) bool { return key(o) == key(line) }):
			fresh[i] += comment
		default:
			above = append(above, strings.Repeat(" ", indentOf(fresh[0]))+strings.TrimSpace(comment))
		}
	}
	return slices.Concat(above, fresh[:1], loose, fresh[1:])
}

var paramsLine = pattern.Lazy(`(?m)^params: *(#.*)?(\r?\n)(?: *(?:#.*)?\r?\n)*( +)`)
