package verifier

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/reprise/reprise/internal/strictyaml"
)

// addTo writes the excuse into a contract's file, and leaves every character that was there.
func (e *Excuse) addTo(ctx context.Context, file keptContract, effects string) error {
	path := file.path
	c, data, err := file.load(ctx)
	if err != nil {
		return err
	}
	if c.effectsDigest() != effects {
		return fmt.Errorf("the effects in %s have been edited since this write", path)
	}
	text, marked := strings.CutPrefix(string(data), "\ufeff")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, a := range e.Allow {
		if g := c.Frame.guard(); !slices.ContainsFunc(
			c.Frame.allowances(),
			func(o Allowance) bool { return o.String() == a.String() },
		) {
			g.AllowTables = slices.Insert(g.AllowTables, 0, a)
			text = prepend(text, "$.frame", c.Frame.scope(), "allow_tables", strictyaml.Inline(a))
		}
	}
	for _, f := range e.Free {
		for _, column := range f.Columns {
			if effect := &c.Effects[f.Effect]; !slices.Contains(effect.Free, column) {
				effect.Free = slices.Insert(effect.Free, 0, column)
				text = prepend(text, fmt.Sprintf("$.effects[%d]", f.Effect), "", "free", strictyaml.Quote(column))
			}
		}
	}
	for _, coding := range e.Codes {
		known := c.codings(coding.Column, c.codedColumns()[coding.Column])
		if i := slices.IndexFunc(known, coding.contradicts); i >= 0 {
			return fmt.Errorf(
				"%s says by now that %s, so this write stored the wrong choice; put the record right, and then settle the write",
				path,
				known[i],
			)
		}
		if !slices.ContainsFunc(known, func(o Coding) bool { return o.Choice == coding.Choice }) {
			c.Codes = slices.Insert(c.Codes, 0, coding)
			text = prepend(text, "$", "", "codes", strictyaml.Inline(coding))
		}
	}
	if again, err := file.parse(ctx, []byte(text)); err != nil || again.Digest() != c.Digest() {
		return fmt.Errorf(
			"%s is laid out in a way that cannot be edited; edit it by hand to %s, and then settle the write",
			path,
			e,
		)
	}
	if strings.Contains(string(data), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if marked {
		text = "\ufeff" + text
	}
	return file.KeepFile(ctx, path, data, []byte(text))
}

// prepend puts an item at the head of a list, which it starts if need be. The list is under key in the
// mapping at path or, when inner is not empty, in that mapping's value for inner. The caller checks the
// result, so a layout that is not foreseen here only has to do no harm.
func prepend(text, path, inner, key, item string) string {
	file, err := parser.ParseBytes([]byte(text), 0)
	where, err2 := yaml.PathString(path)
	if err != nil || err2 != nil {
		return text
	}
	node, _ := where.FilterFile(file)
	lines := strings.Split(text, "\n")
	after := func(t *token.Token, more string) string {
		line := []rune(lines[t.Position.Line-1])
		at := min(t.Position.Column, len(line))
		lines[t.Position.Line-1] = string(line[:at]) + more + string(line[at:])
		return strings.Join(lines, "\n")
	}
	below := func(t *token.Token, column int, more string) string {
		return strings.Join(slices.Insert(lines, t.Position.Line, strings.Repeat(" ", column-1)+more), "\n")
	}
	comma := func(others int) string { return strings.Repeat(", ", min(others, 1)) }
	if outer := pairAt(node, inner); outer != nil {
		node = outer.Value
		if node.Type() == ast.NullType {
			return below(outer.Key.GetToken(), outer.Key.GetToken().Position.Column+2, key+": ["+item+"]")
		}
	}
	mapping, ok := node.(*ast.MappingNode)
	pair := pairAt(node, key)
	switch {
	case !ok:
		return text
	case pair == nil && mapping.IsFlowStyle:
		return after(mapping.Start, key+": ["+item+"]"+comma(len(mapping.Values)))
	case pair == nil && path == "$":
		return strings.TrimSuffix(text, "\n") + "\n" + key + ":\n  - " + item + "\n"
	case pair == nil: // It goes before the first key, which moves down a line.
		first := *mapping.Values[0].Key.GetToken().Position
		first.Column--
		return after(&token.Token{Position: &first}, key+": ["+item+"]\n"+strings.Repeat(" ", first.Column))
	}
	switch list, ok := pair.Value.(*ast.SequenceNode); {
	case !ok:
		return below(pair.Key.GetToken(), pair.Key.GetToken().Position.Column+2, "- "+item)
	case list.IsFlowStyle:
		return after(list.Start, item+comma(len(list.Values)))
	default:
		return below(pair.Key.GetToken(), list.Start.Position.Column, "- "+item)
	}
}

func pairAt(node ast.Node, key string) *ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, pair := range mapping.Values {
			if name, _ := strictyaml.Scalar(pair.Key); name == key {
				return pair
			}
		}
	}
	return nil
}
