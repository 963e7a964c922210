package bundles

import (
	"errors"
	"fmt"
	"maps"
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

// List returns the list of steps that a place is in.
func (f *Flow) List(p Place) []Step {
	if p.Setup {
		return f.Setup
	}
	return f.Steps
}

// Edit changes one step. With no Old it inserts New before the place, and with no New it removes Old.
type Edit struct {
	Place
	Old *Step `json:"old,omitempty"`
	New *Step `json:"new,omitempty"`
}

// Equal reports whether two steps say the same.
func (s *Step) Equal(o *Step) bool { return slices.Equal(s.Lines(""), o.Lines("")) }

// Equal reports whether two targets say the same. Either may be nil.
func (t *Target) Equal(o *Target) bool {
	return t == o || t != nil && o != nil && strictyaml.Inline(t) == strictyaml.Inline(o)
}

// Edited returns the bundle with edits made to its flow. Only the lines concerned change, so comments
// and layout stay. The edits are in the flow's order, and their places are those before any edit.
func (b *Bundle) Edited(edits []Edit) (*Bundle, error) {
	edited := b
	for _, e := range slices.Backward(edits) {
		text, err := edited.edit(e)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be edited at %s: %w", FlowFile, e.Place, err)
		}
		if edited, err = edited.With(Files{FlowFile: []byte(text)}); err != nil {
			return nil, err
		}
		if steps := edited.Flow.List(e.Place); e.New != nil && (e.Index >= len(steps) || !steps[e.Index].Equal(e.New)) {
			return nil, fmt.Errorf("%s cannot be edited at %s: %w", FlowFile, e.Place, errLayout)
		}
	}
	return edited, nil
}

// With returns the bundle with some of its files replaced.
func (b *Bundle) With(changed Files) (*Bundle, error) {
	files := maps.Clone(b.Files)
	maps.Copy(files, changed)
	return Parse(b.Dir, files)
}

var (
	errLayout = errors.New("its steps must be a list with a dash at the start of each")
	dash      = pattern.Lazy(`^ *- +`)
	remark    = pattern.Lazy(`\s+#\s[^"'}\]]*$`)
)

func (b *Bundle) edit(e Edit) (string, error) {
	text := string(b.Files[FlowFile])
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	lines := strings.Split(strings.TrimSuffix(text, newline), newline)
	path := "steps"
	if e.Setup {
		path = "setup"
	}
	list, ok := b.doc.Node(path).(*ast.SequenceNode)
	if !ok || list.IsFlowStyle || e.Index > len(list.Values) || e.Old != nil && e.Index == len(list.Values) {
		return "", errLayout
	}
	item := list.Values[min(e.Index, len(list.Values)-1)]
	start := item.GetToken().Position.Line - 1
	for start > 0 && !dash().MatchString(lines[start]) {
		start--
	}
	indent := indentOf(lines[start])
	end := blockEnd(lines, start, indent)
	var with []string
	if e.New != nil {
		with = e.New.Lines(strings.Repeat(" ", indent))
	}
	switch {
	case e.Old == nil && e.Index == len(list.Values):
		start = end
	case e.Old == nil:
		for start > 0 && isRemark(lines[start-1]) { // They are about the step below them.
			start--
		}
		end = start
	case e.New != nil:
		with = rewrite(lines[start:end], e.Old.Lines(strings.Repeat(" ", indent)), with)
	}
	return strings.Join(slices.Replace(lines, start, end, with...), newline) + newline, nil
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

// Declaring returns the bundle with further parameters, each on a line of its own.
func (b *Bundle) Declaring(params map[string]Param) (*Bundle, error) {
	if len(params) == 0 {
		return b, nil
	}
	text := string(b.Files[FlowFile])
	if len(b.Flow.Params) > 0 && !paramsLine().MatchString(text) {
		return nil, fmt.Errorf("%s cannot be edited: its params must each be on a line of their own", FlowFile)
	}
	var at int
	newline, indent := "\n", "  "
	if m := paramsLine().FindStringSubmatchIndex(text); m != nil {
		at = m[5]
		newline = text[m[4]:m[5]]
		indent = text[m[6]:m[7]]
	} else {
		text = strings.TrimSuffix(text, "\n") + "\nparams:\n"
		at = len(text)
	}
	var lines string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		lines += indent + strictyaml.Quote(name) + ": " + strictyaml.Inline(params[name]) + newline
	}
	return b.With(Files{FlowFile: []byte(text[:at] + lines + text[at:])})
}
