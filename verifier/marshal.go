package verifier

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
)

// InlineYAML spells the expression on one line.
func (e Expr) InlineYAML() string {
	if e.Const == nil {
		return strictyaml.Inline(exprMapping(e))
	}
	if scalar := string(canonical(e)); scalar[0] != '"' {
		return scalar
	}
	return strictyaml.Quote(e.Const.Text)
}

// Marshal writes the contract as a person would, with a line for each column and each allowance.
func (c *Contract) Marshal() []byte {
	var frame []string
	if c.Frame.guarded() {
		g := c.Frame.guard()
		frame = nest(c.Frame.scope(), unfold(strictyaml.Pairs(*g), "allow_tables", items(g.AllowTables)))
	}
	if a := c.Frame.Attribution; len(a.Ours) > 0 {
		lines := unfold(strictyaml.Pairs(a), "authors", items(a.Authors))
		frame = append(frame, nest("attribution", unfold(lines, "audit", items(a.Audit)))...)
	}
	if v := c.Frame.Versions; v != nil {
		frame = append(frame, "versions: "+strictyaml.Inline(v))
	}
	var effects []string
	for _, e := range c.Effects {
		lines := unfold(strictyaml.Pairs(e), "match", strictyaml.Pairs(e.Match))
		lines = unfold(unfold(lines, "fields", strictyaml.Pairs(e.Fields)), "records", items(e.Records))
		effects = append(effects, "- "+strings.TrimPrefix(indent(lines), "  "))
	}
	lines := unfold(unfold(strictyaml.Pairs(*c), "effects", effects), "frame", frame)
	return fmt.Appendln(nil, strings.Join(unfold(lines, "codes", items(c.Codes)), "\n"))
}

// unfold spreads one key's value over several lines.
func unfold(pairs []string, key string, lines []string) []string {
	for i, pair := range pairs {
		if strings.HasPrefix(pair, key+": ") && len(lines) > 0 {
			pairs[i] = nest(key, lines)[0]
		}
	}
	return pairs
}

func nest(key string, lines []string) []string {
	if len(lines) == 0 {
		return []string{key + ": {}"}
	}
	return []string{key + ":\n" + indent(lines)}
}

func indent(lines []string) string {
	return "  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ")
}

func items[T any](list []T) []string {
	lines := make([]string, len(list))
	for i, item := range list {
		lines[i] = "- " + strictyaml.Inline(item)
	}
	return lines
}
