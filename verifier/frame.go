package verifier

import (
	"cmp"
	"slices"
)

// Frame says that nothing else changed. With neither Database nor Related, only the effects are checked.
type Frame struct {
	Database    *Guard      `yaml:"database" json:"database,omitempty" jsonschema:"Every change anywhere in the database must be explained."`
	Related     *Guard      `yaml:"related" json:"related,omitempty" jsonschema:"Only the target, its children and the rows it refers to are guarded."`
	Attribution Attribution `yaml:"attribution" json:"attribution,omitzero" jsonschema:"How to tell other people's writes from ours."`
	Versions    *Versions   `yaml:"versions" json:"versions,omitempty" jsonschema:"Where the target's revisions are found."`
}

// Guard is the reach of a frame and the bookkeeping that it allows.
type Guard struct {
	Dialect     Dialect     `yaml:"dialect" json:"dialect,omitempty" jsonschema:"Refuses any other kind of database."`
	Schemas     []string    `yaml:"schemas" json:"schemas,omitempty" jsonschema:"Schemas that must be visible."`
	Tables      []string    `yaml:"tables" json:"tables,omitempty" jsonschema:"Under related, the tables to read besides the effects' own. The default is all."`
	Profile     string      `yaml:"profile" json:"profile,omitempty" jsonschema:"A file of entries that an application's contracts share, relative to this one."`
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

// Mode is the kind of change that an Allowance lets by.
type Mode string

// The modes.
const (
	AppendOnly Mode = "append_only" // new rows; the default
	Columns    Mode = "columns"     // these columns, on the rows that the write touches or refers to
	Counter    Mode = "counter"     // these columns of any row, or this sequence, may only rise
	OwnRows    Mode = "own_rows"    // any change to rows that belong to our account
	Skip       Mode = "skip"        // not read at all
)

// Allowance is one piece of bookkeeping.
type Allowance struct {
	Table   string   `yaml:"table" json:"table" jsonschema:"A table or a sequence. With skip, SCHEMA.* too."`
	Mode    Mode     `yaml:"mode" json:"mode,omitempty"`
	Columns []string `yaml:"columns" json:"columns,omitempty"`
	Where   Match    `yaml:"where" json:"where,omitempty" jsonschema:"Constants that pick the rows instead."`
	AnyRow  bool     `yaml:"any_row" json:"any_row,omitempty" jsonschema:"Lets the columns change on every row."`
	Owner   string   `yaml:"owner" json:"owner,omitempty" jsonschema:"With own_rows, the column that names a row's account."`
	Reason  string   `yaml:"reason" json:"reason,omitempty"`
}

func (a Allowance) mode() Mode { return cmp.Or(a.Mode, AppendOnly) }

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

// Audit names a log whose new rows say who changed which row.
type Audit struct {
	Table       string `yaml:"table" json:"table"`
	Author      string `yaml:"author" json:"author" jsonschema:"The column that names the account."`
	Row         string `yaml:"row" json:"row" jsonschema:"The column that holds the changed row's key."`
	About       string `yaml:"about" json:"about,omitempty" jsonschema:"The table that the log is about."`
	TableColumn string `yaml:"table_column" json:"table_column,omitempty" jsonschema:"Or the column that names that table."`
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

func (f *Frame) guarded() bool { return f.Database != nil || f.Related != nil }

// guard is never nil.
func (f *Frame) guard() *Guard { return cmp.Or(f.Database, f.Related, &Guard{}) }

func (f *Frame) profile() *Profile { return cmp.Or(f.guard().Shared, &Profile{}) }

func (f *Frame) allowances() []Allowance {
	return slices.Concat(f.guard().AllowTables, f.profile().AllowTables)
}

func (f *Frame) attribution() Attribution {
	own, shared := f.Attribution, f.profile().Attribution
	return Attribution{
		slices.Concat(own.Ours, shared.Ours),
		slices.Concat(own.Authors, shared.Authors),
		slices.Concat(own.Audit, shared.Audit),
	}
}
