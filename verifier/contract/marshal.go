package contract

import (
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
)

// These functions lay a contract out as lines of YAML.

func effectLines(effects []Effect) []string {
	var all []string
	for _, e := range effects {
		lines := strictyaml.Pairs(e)
		unfold(lines, "match", strictyaml.Pairs(e.Match))
		unfold(lines, "fields", strictyaml.Pairs(e.Fields))
		unfold(lines, "derived", strictyaml.Pairs(e.Derived))
		unfold(lines, "records", items(e.Records))
		all = append(all, "- "+strings.TrimPrefix(indent(lines), "  "))
	}
	return all
}

func frameLines(f *Frame) []string {
	var all []string
	if f.Guarded() {
		lines := strictyaml.Pairs(*f.Guard())
		unfold(lines, "allow_tables", items(f.Guard().AllowTables))
		all = append(all, nest(f.Reach(), lines))
	}
	if a := f.Attribution; len(a.Ours) > 0 {
		lines := strictyaml.Pairs(a)
		unfold(lines, "authors", items(a.Authors))
		unfold(lines, "audit", items(a.Audit))
		all = append(all, nest("attribution", lines))
	}
	if f.Versions != nil {
		all = append(all, "versions: "+strictyaml.Inline(f.Versions))
	}
	return all
}

// unfold spreads one key's value over several lines, in place.
func unfold(pairs []string, key string, lines []string) {
	for i, pair := range pairs {
		if strings.HasPrefix(pair, key+": ") && len(lines) > 0 {
			pairs[i] = nest(key, lines)
		}
	}
}

func nest(key string, lines []string) string {
	if len(lines) == 0 {
		return key + ": {}"
	}
	return key + ":\n" + indent(lines)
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
