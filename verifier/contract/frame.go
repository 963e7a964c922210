package contract

import (
	"cmp"
	"slices"

	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier/source"
)

// Frame says that nothing else changed. With neither Database nor Related, only the effects are checked.
type Frame struct {
	Database    *Guard      `yaml:"database" json:"database,omitempty" jsonschema:"Every change anywhere in the database must be explained."`
	Related     *Guard      `yaml:"related" json:"related,omitempty" jsonschema:"Only the target, its children and the rows it refers to are guarded."`
	Attribution Attribution `yaml:"attribution" json:"attribution,omitzero" jsonschema:"How to tell other people's writes from ours."`
	Versions    *Versions   `yaml:"versions" json:"versions,omitempty" jsonschema:"Where the target's revisions are found."`
}

// UnmarshalNode takes a bare `database:` as a frame that allows nothing, rather than as no frame.
func (f *Frame) UnmarshalNode(node ast.Node) error {
	type plain Frame
	if err := strictyaml.DecodeNode(node, (*plain)(f)); err != nil {
		return err
	}
	mapping, ok := node.(ast.MapNode)
	if !ok {
		return nil
	}
	for pair := mapping.MapRange(); pair.Next(); {
		switch key, _ := strictyaml.Scalar(pair.Key()); key {
		case "database":
			f.Database = cmp.Or(f.Database, new(Guard))
		case "related":
			f.Related = cmp.Or(f.Related, new(Guard))
		}
	}
	return nil
}

// Reach names how far the frame goes: database, related or effects.
func (f *Frame) Reach() string {
	switch {
	case f.Database != nil:
		return "database"
	case f.Related != nil:
		return "related"
	}
	return "effects"
}

// Guarded reports whether anything besides the effects is checked.
func (f *Frame) Guarded() bool { return f.Database != nil || f.Related != nil }

// ExpectsOthers reports whether a table may get rows from colleagues whom nothing names.
func (f *Frame) ExpectsOthers(table string) bool {
	theirs := func(a Allowance) bool { return a.Unrelated && a.Table == table }
	return f.Database == nil || slices.ContainsFunc(f.Allowances(), theirs)
}

// Guard is whichever of Database and Related is set. It is never nil.
func (f *Frame) Guard() *Guard { return cmp.Or(f.Database, f.Related, &Guard{}) }

func (f *Frame) profile() *Profile { return cmp.Or(f.Guard().Shared, &Profile{}) }

// Allowances lists the frame's own allowances and its profile's.
func (f *Frame) Allowances() []Allowance {
	return slices.Concat(f.Guard().AllowTables, f.profile().AllowTables)
}

// AllAttribution joins the frame's own attribution and its profile's.
func (f *Frame) AllAttribution() Attribution {
	own, shared := f.Attribution, f.profile().Attribution
	return Attribution{
		slices.Concat(own.Ours, shared.Ours),
		slices.Concat(own.Authors, shared.Authors),
		slices.Concat(own.Audit, shared.Audit),
	}
}

// Guard is the reach of a frame and the bookkeeping that it allows.
type Guard struct {
	Dialect source.Dialect `yaml:"dialect" json:"dialect,omitempty" jsonschema:"Refuses any other kind of database."`
	Schemas []string       `yaml:"schemas" json:"schemas,omitempty" jsonschema:"Schemas that must be visible."`

	Tables  []string `yaml:"tables" json:"tables,omitempty" jsonschema:"Under related, the tables to read besides the effects' own. The default is all."`
	Profile string   `yaml:"profile" json:"profile,omitempty" jsonschema:"A file of entries that an application's contracts share, relative to this one."`

	AllowTables []Allowance `yaml:"allow_tables" json:"allow_tables,omitempty" jsonschema:"The application's bookkeeping."`

	// Shared is the profile's content. Load fills it in.
	Shared *Profile `yaml:"-" json:"-"`
}

// Profile is what all of an application's contracts have in common.
type Profile struct {
	Version     int         `yaml:"version" json:"version"`
	AllowTables []Allowance `yaml:"allow_tables" json:"allow_tables,omitempty"`
	Attribution Attribution `yaml:"attribution" json:"attribution,omitzero"`
}

// Attribution says how the store records who wrote what.
type Attribution struct {
	Ours    []Expr   `yaml:"ours" json:"ours,omitempty" jsonschema:"Every way that our account is written: its id, its login."`
	Authors []Author `yaml:"authors" json:"authors,omitempty"`
	Audit   []Audit  `yaml:"audit" json:"audit,omitempty"`
}

// Author names the columns in which rows say who wrote them.
type Author struct {
	Table     string `yaml:"table" json:"table,omitempty" jsonschema:"The default is every table that has the columns."`
	CreatedBy string `yaml:"created_by" json:"created_by,omitempty"`
	ChangedBy string `yaml:"changed_by" json:"changed_by,omitempty"`
	ChangedAt string `yaml:"changed_at" json:"changed_at,omitempty" jsonschema:"A column only ever written together with changed_by. It shows a second change by the same person."`
}

// Named gives the account in the column for a change of this kind. After an update, that may still be an
// earlier writer's. It is null for a removal.
func (a Author) Named(c source.Change) source.Value {
	if c.Inserted() {
		return c.After[a.CreatedBy]
	}
	return c.After[a.ChangedBy]
}

// Wrote gives the account that made a change: the one that the row names, if that was written with the
// change. It is null when the row does not say.
func (a Author) Wrote(c source.Change) source.Value {
	if a.Table != "" && a.Table != c.Table {
		return source.Value{}
	}
	signed := c.Before[a.ChangedBy] != c.After[a.ChangedBy] || c.Before[a.ChangedAt] != c.After[a.ChangedAt]
	if c.Updated() && !signed {
		return source.Value{}
	}
	return a.Named(c)
}

// Audit names a log whose new rows say who changed which row.
type Audit struct {
	Table       string `yaml:"table" json:"table"`
	Author      string `yaml:"author" json:"author" jsonschema:"The column that names the account."`
	Row         string `yaml:"row" json:"row,omitempty" jsonschema:"The column that holds the changed row's key."`
	About       string `yaml:"about" json:"about,omitempty" jsonschema:"The table that the log is about."`
	TableColumn string `yaml:"table_column" json:"table_column,omitempty" jsonschema:"Or the column that names that table."`

	Owner string `yaml:"owner" json:"owner,omitempty" jsonschema:"In place of row, the column that holds the key of the record that the changed rows belong to."`

	Reads map[string][]string `yaml:"reads" json:"reads,omitempty" jsonschema:"For a column, the values by which an entry says that nothing was written."`
}

// IsRead reports whether an entry of the log says that its author only looked.
func (a Audit) IsRead(entry source.Row) bool {
	for column, values := range a.Reads {
		if slices.Contains(values, entry[column].Text) {
			return true
		}
	}
	return false
}

// Versions says where a target's revisions are found: in a counter, or in a history table.
type Versions struct {
	Table   string `yaml:"table" json:"table,omitempty" jsonschema:"The target's table. The default is every target."`
	Counter string `yaml:"counter" json:"counter,omitempty" jsonschema:"A column of the target that counts its revisions. For FHIR, meta.versionId."`
	History string `yaml:"history" json:"history,omitempty" jsonschema:"A table with a row for each revision."`
	Row     string `yaml:"row" json:"row,omitempty" jsonschema:"The history's column that holds the target's key."`
	Author  string `yaml:"author" json:"author,omitempty" jsonschema:"The column, beside the counter or in the history, that names who made a revision."`
	PerSave int    `yaml:"per_save" json:"per_save,omitempty" jsonschema:"How many revisions one save makes. The default is 1."`
}

// Covers reports whether a table's revisions are counted.
func (v *Versions) Covers(table string) bool { return v.Table == "" || v.Table == table }
