package reading

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/source"
)

// Part is an object in a database, or a piece of one such as "column note".
type Part struct{ Object, Piece string }

// Structure is everything about a database but its rows.
type Structure struct {
	source.Catalog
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
		Catalog: source.Catalog{Tables: map[string]*source.Table{}},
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
func (s *Structure) Table(name string, where source.Row) (*source.Table, error) {
	if reason, unreadable := s.Unreadable[name]; unreadable {
		return nil, fmt.Errorf("%s cannot be read exactly: %s", name, reason)
	}
	table := s.Tables[name]
	if table == nil {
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
func (s *Structure) Admit(scope source.Scope) error {
	for _, schema := range scope.Schemas {
		if !slices.Contains(s.Schemas, schema) {
			return fmt.Errorf("the schema %s does not exist or this account cannot see it", schema)
		}
	}
	return Refuse(scope, s.Unreadable)
}

// Refuse names the unreadable parts that are in scope, if there are any.
func Refuse(scope source.Scope, unreadable map[string]string) error {
	const shown = 5
	const advice = "fix that, or skip it with {table: %s, mode: skip, reason: ...}"
	names := slices.Sorted(maps.Keys(unreadable))
	names = slices.DeleteFunc(names, func(name string) bool { return !scope.Covers(name) })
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
	return fmt.Errorf("cannot read %s exactly; "+advice, words.List(parts), names[0])
}

// Since lists the changes of structure in scope.
func (s *Structure) Since(earlier *Structure, scope source.Scope) (changes []source.SchemaChange) {
	if s == earlier {
		return nil
	}
	note := func(other *Structure, part Part, ofObject, ofPiece string) {
		// The pieces of an object that was created or dropped go unsaid. Some pieces have no object on either side.
		standalone := !earlier.has(part.Object) && !s.has(part.Object)
		switch {
		case !scope.Covers(part.Object):
		case part.Piece == "":
			changes = append(changes, source.SchemaChange{Object: part.Object, What: ofObject})
		case other.has(part.Object) || standalone:
			changes = append(changes, source.SchemaChange{Object: part.Object, What: ofPiece + " the " + part.Piece})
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
	slices.SortFunc(changes, func(a, b source.SchemaChange) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.What, b.What))
	})
	return changes
}

func (s *Structure) has(object string) bool {
	_, ok := s.Parts[Part{Object: object}]
	return ok
}

// Comparable lists, by name, the tables in scope that have the same columns as
// before. Since reports each of the others.
func (s *Structure) Comparable(earlier *Structure, scope source.Scope) (tables []*source.Table) {
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		now, then := s.Tables[name], earlier.Tables[name]
		same := func(a, b source.Column) bool { return a.Name == b.Name && a.Kind == b.Kind }
		if scope.Covers(name) && then != nil && slices.EqualFunc(now.Columns, then.Columns, same) {
			tables = append(tables, now)
		}
	}
	return tables
}

// Rewritten is the change that hides a table's rows from an earlier snapshot.
func Rewritten(table string) source.SchemaChange {
	return source.SchemaChange{Object: table, What: "was truncated or rewritten"}
}

// Extend adds a column to the last of some keys, or starts a new key with it.
func Extend(keys [][]string, first bool, column string) [][]string {
	if first {
		keys = append(keys, nil)
	}
	keys[len(keys)-1] = append(keys[len(keys)-1], column)
	return keys
}

// ExtendForeignKey is Extend for a table's foreign keys.
func ExtendForeignKey(table *source.Table, first bool, column, parent, reference string) {
	if first {
		table.ForeignKeys = append(table.ForeignKeys, source.ForeignKey{Table: parent})
	}
	key := &table.ForeignKeys[len(table.ForeignKeys)-1]
	key.Columns = append(key.Columns, column)
	key.References = append(key.References, reference)
}

// DropExpressionKeys removes the unique keys that are over an expression, which is listed as a column with no name.
func DropExpressionKeys(table *source.Table) {
	table.Unique = slices.DeleteFunc(table.Unique, func(columns []string) bool { return slices.Contains(columns, "") })
}
