package reading

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier"
)

// Part is an object in a database, or a piece of one such as "column note".
type Part struct{ Object, Piece string }

// Structure is everything about a database but its rows.
type Structure struct {
	verifier.Catalog
	// Schemas are the visible ones.
	Schemas []string
	// Parts holds text that changes when a part's definition does.
	Parts map[Part]string
	// Unreadable says why a table or a sequence cannot be read exactly.
	Unreadable map[string]string
	// DefaultSchema is the one whose tables have bare names.
	DefaultSchema string
}

// NewStructure returns an empty structure.
func NewStructure(defaultSchema string) *Structure {
	return &Structure{
		Catalog: verifier.Catalog{Tables: map[string]*verifier.Table{}},
		Parts:   map[Part]string{}, Unreadable: map[string]string{}, DefaultSchema: defaultSchema,
	}
}

// Name spells an object's name as contracts do. A dot inside a name is quoted,
// so that the table "a.b" is not the table b of the schema a.
func (s *Structure) Name(schema, name string) string {
	dotless := func(name string) string {
		if strings.ContainsAny(name, `."`) {
			return Quote(name)
		}
		return name
	}
	if schema == s.DefaultSchema {
		return dotless(name)
	}
	return dotless(schema) + "." + dotless(name)
}

// Quote quotes a name in standard SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Table finds a table that can be read exactly and has the columns of where.
func (s *Structure) Table(name string, where verifier.Row) (*verifier.Table, error) {
	table := s.Tables[name]
	if reason, unreadable := s.Unreadable[name]; unreadable {
		return nil, fmt.Errorf("%s cannot be read exactly: %s", name, reason)
	} else if table == nil {
		return nil, fmt.Errorf("the database has no table %s", name)
	}
	for column := range where {
		if _, ok := table.Column(column); !ok {
			return nil, fmt.Errorf("%s has no column %s", name, column)
		}
	}
	return table, nil
}

// Admit fails when something in scope cannot be read exactly.
func (s *Structure) Admit(scope verifier.Scope) error {
	for _, schema := range scope.Schemas {
		if !slices.Contains(s.Schemas, schema) {
			return fmt.Errorf("the schema %s does not exist or this account cannot see it", schema)
		}
	}
	return Refuse(scope, s.Unreadable)
}

// Refuse names the unreadable parts that are in scope, if there are any.
func Refuse(scope verifier.Scope, unreadable map[string]string) error {
	const shown = 5
	names := slices.DeleteFunc(
		slices.Sorted(maps.Keys(unreadable)),
		func(name string) bool { return !scope.Covers(name) },
	)
	if len(names) == 0 {
		return nil
	}
	var parts []string
	for _, name := range names[:min(len(names), shown)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", name, unreadable[name]))
	}
	if len(names) > shown {
		parts = append(parts, fmt.Sprintf("%d more", len(names)-shown))
	}
	return fmt.Errorf(
		"cannot read %s exactly; fix that, or skip it with {table: %s, mode: skip, reason: ...}",
		words.List(parts),
		names[0],
	)
}

// Since lists the changes of structure in scope.
func (s *Structure) Since(earlier *Structure, scope verifier.Scope) (changes []verifier.SchemaChange) {
	if s == earlier {
		return nil
	}
	note := func(other *Structure, part Part, whole, piece string) {
		_, inOther := other.Parts[Part{Object: part.Object}]
		_, inEarlier := earlier.Parts[Part{Object: part.Object}]
		_, inLater := s.Parts[Part{Object: part.Object}]
		switch {
		case !scope.Covers(part.Object):
		case part.Piece == "":
			changes = append(changes, verifier.SchemaChange{Object: part.Object, What: whole})
		case inOther || !inEarlier && !inLater: // the pieces of a new or dropped object go unsaid
			changes = append(changes, verifier.SchemaChange{Object: part.Object, What: piece + " the " + part.Piece})
		}
	}
	for part, now := range s.Parts {
		if then, existed := earlier.Parts[part]; !existed {
			note(earlier, part, "was created", "gained")
		} else if then != now {
			note(earlier, part, "was altered", "changed")
		}
	}
	for part := range earlier.Parts {
		if _, exists := s.Parts[part]; !exists {
			note(s, part, "was dropped", "lost")
		}
	}
	slices.SortFunc(changes, func(a, b verifier.SchemaChange) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.What, b.What))
	})
	return changes
}

// Comparable lists, by name, the tables in scope that have the same columns as
// before. Since reports each of the others.
func (s *Structure) Comparable(earlier *Structure, scope verifier.Scope) (tables []*verifier.Table) {
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		now, then := s.Tables[name], earlier.Tables[name]
		same := func(a, b verifier.Column) bool { return a.Name == b.Name && a.Kind == b.Kind }
		if scope.Covers(name) && then != nil && slices.EqualFunc(now.Columns, then.Columns, same) {
			tables = append(tables, now)
		}
	}
	return tables
}

// Rewritten is the change that hides a table's rows from an earlier snapshot.
func Rewritten(table string) verifier.SchemaChange {
	return verifier.SchemaChange{Object: table, What: "was truncated or rewritten"}
}
