package verifier

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/words"
)

// Description is a contract in words.
type Description struct {
	Checks     []string `json:"checks"`
	Allows     []string `json:"allows"`
	NotCovered []string `json:"not_covered"`
}

func (d Description) String() string {
	var b strings.Builder
	for i, lines := range [][]string{d.Checks, d.Allows, d.NotCovered} {
		if len(lines) > 0 {
			fmt.Fprintf(
				&b,
				"%s\n  %s\n",
				[]string{"The database must show", "Nothing else may change, apart from", "Not covered"}[i],
				strings.Join(lines, "\n  "),
			)
		}
	}
	return b.String()
}

// Describe says what the contract checks, what it lets by and what it does not cover.
func (c *Contract) Describe() Description {
	var d Description
	for i := range c.Effects {
		d.Checks = append(d.Checks, c.Effects[i].String())
		if e := &c.Effects[i]; len(e.Free) > 0 {
			d.NotCovered = append(
				d.NotCovered,
				fmt.Sprintf("In %s, any value passes for %s.", e.source(), words.List(e.Free)),
			)
		}
	}
	coded := c.codedColumns()
	for _, column := range coded.columns() {
		d.Checks = append(
			d.Checks,
			fmt.Sprintf(
				"in %s, the choice's code: %s so far, and any other must be proved by the database or accepted by a person",
				column,
				words.Count(len(c.codings(column, coded[column])), "code"),
			),
		)
	}
	for _, a := range c.Frame.allowances() {
		if a.mode() == Skip {
			d.NotCovered = append(d.NotCovered, fmt.Sprintf("%s is not read: %s.", a.Table, a.Reason))
		} else {
			d.Allows = append(d.Allows, a.String())
		}
	}
	if a := c.Frame.attribution(); len(a.Ours) > 0 && len(a.Authors)+len(a.Audit) > 0 {
		d.Allows = append(d.Allows, "what the database says that other accounts wrote, unless it is the same record")
	}
	switch {
	case c.Frame.Related != nil:
		d.NotCovered = append(
			d.NotCovered,
			"Only the record, its children and the rows that it refers to are guarded; a change to any other row is not noticed.",
		)
	case c.Frame.Database == nil:
		d.NotCovered = append(d.NotCovered, "There is no frame, so a change to any other row is not noticed.")
	}
	if c.RecheckAfterS > 0 {
		d.Checks = append(d.Checks, fmt.Sprintf("no further change %s later", seconds(c.RecheckAfterS)))
		d.NotCovered = append(d.NotCovered, "The recheck cannot tell which way a counter in a column moved.")
	} else {
		d.NotCovered = append(
			d.NotCovered,
			fmt.Sprintf("A second write that lands more than %s after the first is not noticed.", c.Quiet()),
		)
	}
	if unchecked := slices.Concat(c.Untraced(), c.Waived); len(unchecked) > 0 {
		d.NotCovered = append(d.NotCovered, "Nothing checks where this is stored: "+words.List(unchecked)+".")
	}
	return d
}

func (e *Effect) String() string {
	match := e.checked(e.Match).String()
	switch e.Kind {
	case FieldEquals:
		return fmt.Sprintf("the one row of %s with %s has %s", e.source(), match, e.checked(e.fields()))
	case EnsureRecord:
		return strings.TrimSuffix(
			fmt.Sprintf("one row of %s, new or not, with %s has %s", e.source(), match, e.fields()),
			" has ",
		)
	case RecordRemoved:
		return fmt.Sprintf("%s gone from %s, with %s", words.Count(e.count(), "row"), e.source(), match)
	case NewRecords:
		var records []string
		for _, record := range e.Records {
			records = append(records, "("+e.checked(record).String()+")")
		}
		text := fmt.Sprintf("exactly these new rows in %s: %s", e.source(), words.List(records))
		if e.Each != "" {
			text += " for each of {" + e.Each + "}"
		}
		return strings.TrimSuffix(text+", with "+match, ", with ")
	}
	return fmt.Sprintf("%s in %s, with %s", words.Count(e.count(), "new row"), e.source(), match)
}

// checked leaves out the constants that a person has since set free.
func (e *Effect) checked(m Match) Match {
	kept := Match{}
	for column, x := range m {
		if x.Const == nil || !slices.Contains(e.Free, column) {
			kept[column] = x
		}
	}
	return kept
}

func (m Match) String() string {
	var parts, empty []string
	for _, column := range m.columns() {
		if x := m[column]; x.Const != nil && x.Const.IsNull() {
			empty = append(empty, column)
		} else {
			parts = append(parts, column+" = "+x.String())
		}
	}
	if len(empty) > 0 {
		parts = append(parts, "null in "+words.List(empty))
	}
	return strings.Join(parts, ", ")
}

func (e Expr) String() string {
	table, _ := splitColumn(e.Ref + e.Effect)
	switch {
	case e.Const != nil:
		return e.Const.String()
	case e.Ref != "":
		return fmt.Sprintf("the %s whose %s", table, e.Where)
	case e.Effect != "":
		return "that " + table
	case e.Codes != nil:
		return "the code for {" + e.Param + "}"
	case e.As != nil:
		return fmt.Sprintf("{%s} as %v", e.Param, strings.Trim(fmt.Sprint(e.As), "[]"))
	}
	return "{" + e.Param + "}"
}

func (a Allowance) String() string {
	rows := "the rows that the write touches or refers to"
	switch {
	case len(a.Where) > 0:
		rows = "the rows with " + a.Where.String()
	case a.AnyRow:
		rows = "any row"
	}
	switch a.mode() {
	case Columns:
		return fmt.Sprintf("%s in %s, on %s", words.List(a.Columns), a.Table, rows)
	case Counter:
		return strings.TrimPrefix(words.List(a.Columns)+" in ", " in ") + a.Table + " counting up"
	case OwnRows:
		return "our own rows in " + a.Table
	case Skip:
		return "anything in " + a.Table
	}
	return "new rows in " + a.Table
}
