package bundles

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/strictyaml"
)

// recovery checks the steps that bring the application back to the flow's start.
func (v *validator) recovery() {
	for i, s := range v.flow.Rejections {
		path := fmt.Sprintf("rejections[%d]", i)
		telling := s.If != nil && (s.If.Mentioning != nil || s.If.Showing != nil)
		v.require(
			telling && s.If.Role == backends.RoleDialog,
			path,
			"a rejection needs `if: {role: dialog, mentioning: TEXT}`, with words that only a refusal says",
		)
		v.require(s.Click != nil || s.Press != nil, path, "a rejection closes its dialog with click or press")
	}
	for i, s := range v.flow.Steps {
		v.require(
			s.HandOver == nil || s.Saves == "",
			fmt.Sprintf("steps[%d].saves", i),
			"hand_over sends nothing, so it cannot save",
		)
	}
}

// SetupOnly reports whether a parameter serves only to sign in, and so says nothing of what is written.
func (f *Flow) SetupOnly(name string) bool {
	uses := func(s Step) bool { return slices.Contains(s.Params(), name) }
	return slices.ContainsFunc(f.Setup, uses) && !slices.ContainsFunc(f.Steps, uses)
}

// WithPart returns the bundle with other steps under a key of its flow, and with those of the
// parameters that it lacks. The rest of the file stays as it is written.
func (b *Bundle) WithPart(key string, steps []Step, params map[string]Param) (*Bundle, error) {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(string(b.Files[FlowFile]), "\r\n", "\n"), "\n"), "\n")
	block := func(key string) (start, end int) {
		start = slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, key+":") })
		if start < 0 {
			lines = append(lines, key+":")
			return len(lines), len(lines)
		}
		for end = blockEnd(lines, start, 0); end < len(lines) && dash().MatchString(lines[end]); {
			end = blockEnd(lines, end, 0)
		}
		return start + 1, end
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if old, have := b.Flow.Params[name]; have && old.Type != params[name].Type {
			return nil, fmt.Errorf("the flow has another parameter called %s; name this one with --param", name)
		} else if !have {
			start, end := block("params")
			indent := 2
			if start < end {
				indent = indentOf(lines[start])
			}
			lines = slices.Insert(
				lines,
				end,
				strings.Repeat(" ", indent)+strictyaml.Quote(name)+": "+strictyaml.Inline(params[name]),
			)
		}
	}
	var with []string
	for _, s := range steps {
		with = append(with, s.Lines("  ")...)
	}
	start, end := block(key)
	lines[start-1] = key + ":"
	return b.With(Files{FlowFile: []byte(strings.Join(slices.Replace(lines, start, end, with...), "\n") + "\n")})
}
