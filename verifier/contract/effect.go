package contract

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/source"
)

// EffectKind is what an effect asks for.
type EffectKind string

// The kinds of effect.
const (
	RecordWritten EffectKind = "record_written" // Count new records match
	FieldEquals   EffectKind = "field_equals"   // exactly one record matches, and holds the values
	RecordRemoved EffectKind = "record_removed" // Count matching records are gone
	NewRecords    EffectKind = "new_records"    // exactly this set was added
	EnsureRecord  EffectKind = "ensure_record"  // one record with this identity exists, new or not
)

var effectKinds = []EffectKind{RecordWritten, FieldEquals, RecordRemoved, NewRecords, EnsureRecord}

// Effect is one thing that a write must do.
type Effect struct {
	Kind  EffectKind `yaml:"kind" json:"kind"`
	Name  string     `yaml:"name" json:"name,omitempty" jsonschema:"What later effects call this one. The default is its table."`
	Table string     `yaml:"table" json:"table,omitempty"`
	Query string     `yaml:"query" json:"query,omitempty" jsonschema:"A SELECT whose rows stand in for a table's. Parameters are written %(name)s."`
	Count int        `yaml:"count" json:"count,omitempty" jsonschema:"How many records are written or removed. The default is 1."`
	Match Match      `yaml:"match" json:"match,omitempty" jsonschema:"The values that pick out the record."`

	Field  string `yaml:"field" json:"field,omitempty"`
	Value  Expr   `yaml:"value" json:"value,omitzero"`
	Fields Match  `yaml:"fields" json:"fields,omitempty" jsonschema:"Several fields and their values."`

	Each    string  `yaml:"each" json:"each,omitempty" jsonschema:"A list parameter. The effect is expected once for each of its items."`
	Records []Match `yaml:"records" json:"records,omitempty" jsonschema:"The set that new_records expects."`

	Derived Match `yaml:"derived" json:"derived,omitempty" jsonschema:"What the application works out. It is checked in each record that the effect has found, and under ensure_record only in a new one."`

	UniqueBy     []string `yaml:"unique_by" json:"unique_by,omitempty" jsonschema:"Columns of match that are a business key. When such a record exists, nothing is entered."`
	Free         []string `yaml:"free" json:"free,omitempty" jsonschema:"Columns of the record that may take any value."`
	Optional     bool     `yaml:"optional" json:"optional,omitempty" jsonschema:"The record may be missing when all of its parameters are empty."`
	AbsentIsNull bool     `yaml:"absent_is_null" json:"absent_is_null,omitempty" jsonschema:"Lets a field that should be null be missing."`
}

// RefName is what later effects and codes call this one.
func (e *Effect) RefName() string { return cmp.Or(e.Name, e.Table) }

// DisplayName is what a message calls the effect's rows.
func (e *Effect) DisplayName() string { return cmp.Or(e.Table, e.Name, "the query's result") }

// RecordCount is how many records are written or removed.
func (e *Effect) RecordCount() int { return cmp.Or(e.Count, 1) }

// SetsFields reports whether the effect is about the values of one record, which may be there already.
func (e *Effect) SetsFields() bool { return e.Kind == FieldEquals || e.Kind == EnsureRecord }

// AllFields joins the two ways to write the values that an effect expects.
func (e *Effect) AllFields() Match {
	if e.Field == "" {
		return e.Fields
	}
	fields := Match{e.Field: e.Value}
	maps.Copy(fields, e.Fields)
	return fields
}

// Matches lists every set of expected values in the effect.
func (e *Effect) Matches() []Match {
	return append([]Match{e.Match, e.AllFields(), e.Derived}, e.Records...)
}

// Sets lists the columns of an existing record that the effect lets change.
func (e *Effect) Sets() []string {
	var columns []string
	for _, cell := range slices.Concat(e.AllFields().Columns(), e.Derived.Columns(), e.Free) {
		columns = append(columns, ColumnsOf(cell)...)
	}
	return columns
}

// Expect says what a cell of the effect's record must hold, in place of whatever was said of it.
func (e *Effect) Expect(cell string, x Expr) {
	e.Free = slices.DeleteFunc(e.Free, func(free string) bool { return free == cell })
	_, shared := e.Match[cell]
	_, derived := e.Derived[cell]
	if e.Field == cell {
		e.Field = ""
		e.Value = Expr{}
	}
	e.Fields = e.Fields.without(cell)
	e.Derived = e.Derived.without(cell)
	if !e.SetsFields() {
		e.Match = e.Match.without(cell)
	}
	for i := range e.Records {
		delete(e.Records[i], cell)
	}
	switch {
	case x.IsDerived() || x.Effects() != nil || derived && e.Kind == EnsureRecord && x.Params() == nil:
		e.Derived = e.Derived.with(cell, x)
	case e.SetsFields():
		e.Fields = e.Fields.with(cell, x)
	case e.Kind == NewRecords && !shared:
		for i := range e.Records {
			e.Records[i] = e.Records[i].with(cell, x)
		}
	default:
		e.Match = e.Match.with(cell, x)
	}
}

// MayFree reports whether a cell can be set free: it takes no parameter, and does not pick the record out.
func (e *Effect) MayFree(cell string) bool {
	_, picks := e.Match[cell]
	entered := func(m Match) bool { return len(m[cell].Params()) > 0 }
	return !slices.ContainsFunc(e.Matches(), entered) && (!picks || e.Kind == RecordWritten || e.Kind == NewRecords)
}

// Checked leaves out the cells that a person has since set free.
func (e *Effect) Checked(m Match) Match {
	kept := Match{}
	for column, x := range m {
		if !slices.Contains(e.Free, column) || !e.MayFree(column) {
			kept[column] = x
		}
	}
	return kept
}

// OverwritesMatch reports whether the write changes a value that picks its record out.
func (e *Effect) OverwritesMatch() bool {
	for column := range e.AllFields() {
		if _, picks := e.Match[column]; picks {
			return true
		}
	}
	return false
}

// Params lists the parameters that the effect needs. A list is named, and its items' fields are not.
func (e *Effect) Params() []string {
	params := queryParams(e.Query)
	if e.Kind == NewRecords {
		params = append(params, e.Match.Params()...)
	}
	if e.Each != "" {
		return append(params, e.Each)
	}
	for _, m := range e.Matches() {
		params = append(params, m.Params()...)
	}
	return params
}

// keyedBy reports whether a parameter picks out a record, or is an argument of the query.
func (e *Effect) keyedBy(param string) bool {
	if slices.Contains(queryParams(e.Query), param) {
		return true
	}
	if e.Kind == EnsureRecord && !e.Optional && slices.Contains(e.Match.Params(), param) {
		return true
	}
	for _, m := range e.Matches() {
		for _, x := range m {
			if x.Empty == "" && slices.Contains(x.Where.Params(), param) {
				return true
			}
		}
	}
	return slices.ContainsFunc(e.UniqueBy, func(column string) bool { return e.Match[column].Param == param })
}

// admitsItems refuses a list whose items lack a field, which would otherwise be taken for a null.
func (e *Effect) admitsItems(params Params) error {
	for _, record := range e.Matches() {
		for _, name := range record.Params() {
			if _, shared := params.Values[name]; shared {
				continue
			}
			for i, item := range params.Lists[e.Each] {
				if _, ok := item[name]; !ok {
					return fmt.Errorf("item %d of %s has no %s", i+1, e.Each, name)
				}
			}
		}
	}
	return nil
}

func (e *Effect) fitsCatalog(catalog *source.Catalog) error {
	table := catalog.Tables[e.Table]
	if table == nil && e.Table != "" && len(catalog.Tables) > 0 {
		nearest := words.Nearest(e.Table, slices.Sorted(maps.Keys(catalog.Tables)))
		return fmt.Errorf("the database has no table %q; the nearest is %q", e.Table, nearest)
	}
	if table == nil || len(table.Columns) == 0 || e.AbsentIsNull {
		return nil
	}
	for _, m := range e.Matches() {
		for _, cell := range m.Columns() {
			if _, ok := table.Column(cell); ok {
				continue
			}
			for _, column := range ColumnsOf(cell) {
				if _, ok := table.Column(column); !ok {
					return fmt.Errorf("the table %s has no column %q", e.Table, column)
				}
			}
		}
	}
	return nil
}

func (e *Effect) String() string {
	text := e.demand()
	switch derived := e.Checked(e.Derived).String(); {
	case derived == "":
		return text
	case strings.HasSuffix(text, " has "):
		return text + derived
	case e.Kind == EnsureRecord:
		return text + "; if new, it has " + derived
	default:
		return text + "; it also has " + derived
	}
}

// demand words all of the effect but what is derived.
func (e *Effect) demand() string {
	match := e.Checked(e.Match).String()
	switch e.Kind {
	case FieldEquals:
		text := fmt.Sprintf("the one row of %s with %s", e.DisplayName(), match)
		if e.Each != "" {
			text = "for each of {" + e.Each + "}, " + text
		}
		return fmt.Sprintf("%s has %s", strings.TrimSuffix(text, " with "), e.Checked(e.AllFields()))
	case EnsureRecord:
		text := fmt.Sprintf("one row of %s, new or not, with %s has %s", e.DisplayName(), match, e.AllFields())
		return strings.TrimSuffix(text, " has ")
	case RecordRemoved:
		return fmt.Sprintf("%s gone from %s, with %s", words.Count(e.RecordCount(), "row"), e.DisplayName(), match)
	case NewRecords:
		var records []string
		for _, record := range e.Records {
			records = append(records, "("+e.Checked(record).String()+")")
		}
		text := fmt.Sprintf("exactly these new rows in %s: %s", e.DisplayName(), words.List(records))
		if e.Each != "" {
			text += " for each of {" + e.Each + "}"
		}
		return strings.TrimSuffix(text+", with "+match, ", with ")
	}
	text := fmt.Sprintf("%s in %s, with %s", words.Count(e.RecordCount(), "new row"), e.DisplayName(), match)
	return strings.TrimSuffix(text, ", with ")
}

var placeholder = regexp.MustCompile(`%%|%\((\w+)\)s`)

func queryParams(query string) []string {
	var params []string
	for _, m := range placeholder.FindAllStringSubmatch(query, -1) {
		if m[1] != "" {
			params = append(params, m[1])
		}
	}
	return params
}
