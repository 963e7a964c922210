package learn

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// conduct says how tables, rows and cells behave, by what a capture shows of them. No table's name counts.
type conduct struct {
	capture *Capture
	schema  schema
	period  source.Period
	// byTable has all that changed in each table.
	byTable map[string][]source.Change
}

func newConduct(capture *Capture) conduct {
	k := conduct{capture: capture, schema: capture.schema(), byTable: map[string][]source.Change{}}
	for _, c := range capture.changes() {
		k.byTable[c.Table] = append(k.byTable[c.Table], c)
	}
	k.period = capture.Period
	if k.period.IsZero() {
		k.period = likelyPeriod(capture.changes())
	}
	return k
}

// likelyPeriod is for a recording that does not say when it was made: the hour around the middle one of the
// moments that it wrote.
func likelyPeriod(changes []source.Change) source.Period {
	var moments []time.Time
	for _, c := range changes {
		for _, column := range c.Columns() {
			if t, ok := source.Moment(c.After[column]); ok {
				moments = append(moments, t)
			}
		}
	}
	if moments == nil {
		return source.Period{}
	}
	slices.SortFunc(moments, time.Time.Compare)
	middle := moments[(len(moments)-1)/2]
	return source.Period{From: middle.Add(-time.Hour / 2), To: middle.Add(time.Hour / 2)}
}

var (
	// packedText is the start of JSON, of what PHP serialises, of YAML or of XML.
	packedText = regexp.MustCompile(`^(\{\s*["}]|\[\s*[\[{"\]\d]|[aO]:\d+:|---\s|<\?xml)`)
	// tokenText is a long run with no space. With digits among its letters, no person wrote it.
	tokenText = regexp.MustCompile(`^[!-~]{16,}$`)
	digitRun  = regexp.MustCompile(`\d+`)
	// nameText is how a program names a kind of row or a setting.
	nameText = regexp.MustCompile(`^([a-z_][A-Za-z0-9_.:-]{0,79}|[A-Z_]{1,40})$`)
	// firstWord is the start of such a name, up to its first separator.
	firstWord = regexp.MustCompile(`^[_.:-]*[A-Za-z]+[_.:-]`)
)

// isPacked reports whether a value is for a program to read: a token, bytes or a serialised structure.
func isPacked(v source.Value) bool {
	const fewestDigitRuns = 3
	if _, isMoment := source.Moment(v); isMoment || v.Kind == source.Number || v.Kind == source.Float {
		return false
	}
	isToken := tokenText.MatchString(v.Text) && len(digitRun.FindAllString(v.Text, fewestDigitRuns)) == fewestDigitRuns
	return v == hidden || v == hiddenAndChanged || v.Kind == source.Bytes || isToken || packedText.MatchString(v.Text)
}

func isName(v source.Value) bool {
	return v.Kind == source.Text && nameText.MatchString(v.Text) && !isPacked(v)
}

// isNow reports whether a value is a moment of the demonstration.
func (k conduct) isNow(v source.Value) bool { return !k.period.IsZero() && k.period.HoldsInSomeZone(v) }

// isReferredTo reports whether another table refers to a table's rows, which makes them records.
func (k conduct) isReferredTo(table string) bool {
	if slices.ContainsFunc(k.capture.Referring[table], func(from string) bool { return from != table }) {
		return true
	}
	for name, t := range k.schema {
		refers := func(fk source.ForeignKey) bool { return fk.Table == table }
		if t != nil && name != table && slices.ContainsFunc(t.ForeignKeys, refers) {
			return true
		}
	}
	return false
}

// holdsAmount reports whether a row has a number that is neither a key, a link, a time nor a small code.
func (k conduct) holdsAmount(table string, row source.Row) bool {
	return slices.ContainsFunc(k.numbersIn(table, row), func(column string) bool { return !isSmall(row[column]) })
}

// numbersIn lists the columns in which a row has a number that is neither a key, a link nor a time.
func (k conduct) numbersIn(table string, row source.Row) []string {
	return filter(row.Columns(), func(column string) bool {
		v := row[column]
		if v.Kind != source.Number && v.Kind != source.Float {
			return false
		}
		_, isMoment := source.Moment(v)
		return !isMoment && !slices.Contains(k.schema.table(table).Key, column) && !k.schema.isLink(table, column) &&
			!linkName().MatchString(column) && column != k.accountColumn(table)
	})
}

// holdsQuantity reports whether a digit in a row is more than a code: it was entered, or earlier rows hold amounts there.
func (k conduct) holdsQuantity(c source.Change, entered []Param) bool {
	return slices.ContainsFunc(k.numbersIn(c.Table, c.Row()), func(column string) bool {
		wasEntered := func(p Param) bool { return c.Row()[column].Holds(p.Value) }
		isAmount := func(old source.Row) bool { return len(old[column].Text) > 1 }
		return slices.ContainsFunc(entered, wasEntered) || slices.ContainsFunc(k.capture.history(c.Table), isAmount)
	})
}

// linkName is a column that holds the key of a row in some table or other, as a log's does.
var linkName = lexicon.Pattern(`(?i)(^|_)({identifier-column}|.?id|pk|key|row|record)$`)

// accountColumn gives the column in which a table's new rows name an account, or "".
func (k conduct) accountColumn(table string) string { return k.schema.actor(table).CreatedBy }

// mayBeLog reports whether a table behaves as a log must: rows are only added, nothing refers to them, and
// they hold no amounts.
func (k conduct) mayBeLog(table string) bool {
	unlike := func(c source.Change) bool { return !c.Inserted() || k.holdsAmount(table, c.After) }
	return !k.isReferredTo(table) && !slices.ContainsFunc(k.byTable[table], unlike)
}

// columnNaming gives the column in which a row holds some name, or "".
func columnNaming(row source.Row, name string) string {
	for _, column := range row.Columns() {
		if row[column].Kind == source.Text && row[column].Text == name {
			return column
		}
	}
	return ""
}

// namesTable reports whether a row names another table that changed, as an audit entry does.
func (k conduct) namesTable(c source.Change) bool {
	for table := range k.byTable {
		if table != c.Table && columnNaming(c.Row(), table) != "" {
			return true
		}
	}
	return false
}

// namesColumn reports whether a row names a column that changed in an old row of another table.
func (k conduct) namesColumn(c source.Change) bool {
	for table, changes := range k.byTable {
		for _, other := range changes {
			named := func(column string) bool { return columnNaming(c.Row(), column) != "" }
			if table != c.Table && other.Updated() && slices.ContainsFunc(other.Columns(), named) {
				return true
			}
		}
	}
	return false
}

// notesEdit reports whether a row names a column that changed in an old row of another table, and holds what that
// was or became. An application adds such a row for each field that a save happens to change.
func (k conduct) notesEdit(c source.Change) bool {
	holds := func(v source.Value) bool { return v.Text != "" && columnNaming(c.Row(), v.Text) != "" }
	for table, changes := range k.byTable {
		for _, edit := range changes {
			noted := func(column string) bool {
				return columnNaming(c.Row(), column) != "" && (holds(edit.Before[column]) || holds(edit.After[column]))
			}
			if table != c.Table && edit.Updated() && slices.ContainsFunc(edit.Columns(), noted) {
				return true
			}
		}
	}
	return false
}

// isDated reports whether a row holds a moment of the demonstration.
func (k conduct) isDated(row source.Row) bool {
	return slices.ContainsFunc(row.Columns(), func(column string) bool { return k.isNow(row[column]) })
}

// fewestLogged is how many old rows it takes to see that a table keeps a diary.
const fewestLogged = 10

// keepsDiary reports whether a table's old rows each say when they were added, and follow in that order.
func (k conduct) keepsDiary(c source.Change) bool {
	rows := k.capture.history(c.Table)
	return len(rows) >= fewestLogged && slices.ContainsFunc(c.After.Columns(), func(column string) bool {
		var moments []time.Time
		for _, row := range slices.Backward(rows) {
			if t, ok := source.Moment(row[column]); ok {
				moments = append(moments, t)
			}
		}
		return k.isNow(c.After[column]) && len(moments) == len(rows) && slices.IsSortedFunc(moments, time.Time.Compare)
	})
}

// isMachinery reports whether a row is one that a program keeps for itself, as a session, a job or a cached
// value is: it holds something packed or a time to expire, no amount, and nothing refers to it.
func (k conduct) isMachinery(table string, row source.Row) bool {
	if k.isReferredTo(table) || k.holdsAmount(table, row) {
		return false
	}
	for column, v := range row {
		isRandomKey := slices.Contains(k.schema.table(table).Key, column) && uuid.MatchString(v.Text)
		if isPacked(v) && !isRandomKey && !k.schema.isLink(table, column) {
			return true
		}
	}
	return false
}

// isPassing reports whether such a row shows that it will not stay: it is a credential, has a time to expire, or
// is an entry in a table of names and values or in one that loses its rows.
func (k conduct) isPassing(c source.Change) bool {
	for column, v := range c.Row() {
		t, isMoment := source.Moment(v)
		expires := isMoment && t.After(k.period.To) && !k.isNow(v)
		isEntry := lexicon.ValueColumn.Within(column) && k.rowsLike(c).NamesRows()
		if v == hidden || expires || isEntry {
			return k.isMachinery(c.Table, c.Row())
		}
	}
	return k.losesRows(c) && k.isMachinery(c.Table, c.Row())
}

// losesRows reports whether most of the rows that a table ever had are gone, as a queue's are.
func (k conduct) losesRows(c source.Change) bool {
	const fewestEver = 10
	key := k.schema.table(c.Table).Key
	sample := k.capture.History[c.Table]
	if len(key) != 1 || sample == nil || !sample.Whole {
		return false
	}
	ever, err := strconv.Atoi(c.Row()[key[0]].Text)
	return err == nil && ever >= fewestEver && 4*len(sample.Rows) < ever
}

// isQueued reports whether a new row only marks a new record, and none of the earlier records has such a mark left.
func (k conduct) isQueued(c source.Change) bool {
	const fewestRecords = 3
	t := k.schema.table(c.Table)
	sample := k.capture.History[c.Table]
	cells := filter(c.After.Columns(), func(column string) bool { return !slices.Contains(t.Key, column) })
	if !c.Inserted() || len(cells) != 1 || sample == nil || !sample.Whole || len(sample.Rows) > 0 {
		return false
	}
	link, isLink := k.schema.foreignKey(c.Table, cells[0])
	isMarked := func(record source.Change) bool { return record.Inserted() && k.schema.refers(c, record) }
	return isLink && len(k.capture.history(link.Table)) >= fewestRecords &&
		slices.ContainsFunc(k.byTable[link.Table], isMarked)
}

// cellKind is what an update did to one column.
type cellKind int

const (
	plainCell   cellKind = iota // anything that a person might mean
	movedStamp                  // from an earlier moment to now
	setStamp                    // to now, from nothing or in another zone
	signedCell                  // the author of the change
	packedCell                  // packed, or a time to expire
	countedCell                 // a whole number that rose
)

func (k conduct) cellKind(c source.Change, column string) cellKind {
	after := c.After[column]
	t, isMoment := source.Moment(after)
	_, wasMoment := source.Moment(c.Before[column])
	switch {
	case bookkeeping.MovesStamp(c, column, k.period):
		return movedStamp
	case k.isNow(after):
		return setStamp
	case column == k.schema.author(c.Table).ChangedBy:
		return signedCell
	case isPacked(after), isMoment && wasMoment && t.After(k.period.To) && k.isMachinery(c.Table, c.After):
		return packedCell
	case !isMoment && bookkeeping.Rise(c, column) > 0 && !k.schema.isLink(c.Table, column):
		return countedCell
	}
	return plainCell
}

// changesOnly reports whether each column that an update changed is of one of some kinds.
func (k conduct) changesOnly(c source.Change, kinds ...cellKind) bool {
	other := func(column string) bool { return !slices.Contains(kinds, k.cellKind(c, column)) }
	return c.Updated() && !slices.ContainsFunc(c.Columns(), other)
}

// onlyTouches reports whether an update says no more than when the row was last written, and by whom.
func (k conduct) onlyTouches(c source.Change) bool {
	editTime := k.schema.author(c.Table).ChangedAt
	for _, column := range c.Columns() {
		_, wasMoment := source.Moment(c.Before[column])
		if k.cellKind(c, column) == setStamp && !wasMoment && column != editTime {
			return false // A first moment is how a record is closed, paid or deleted.
		}
	}
	return k.changesOnly(c, movedStamp, setStamp, signedCell) && !k.changesOnly(c, signedCell)
}

// mostKindColumns is how many constants an entry picks its rows by. More would fit one example too closely.
const mostKindColumns = 2

// rowsLike gives an entry that picks the rows of the same kind as a change's: by the name in a key/value row
// or the start that it shares with others, or else by the codes that it holds.
func (k conduct) rowsLike(c source.Change) contract.Allowance {
	entry := contract.Allowance{Table: c.Table}
	row := c.Row()
	for _, column := range row.Columns() {
		v := row[column]
		changed := c.Updated() && c.Before[column] != v
		if !isName(v) || changed || column == k.accountColumn(c.Table) || lexicon.ValueColumn.Within(column) {
			continue
		}
		picked := contract.Match{column: contract.Constant(v)}
		switch {
		case k.schema.isUnique(c.Table, column):
			if start := k.family(c.Table, column, v.Text); start != "" && !c.Updated() {
				return contract.Allowance{Table: c.Table, Starting: map[string]string{column: start}}
			}
			return contract.Allowance{Table: c.Table, Where: picked}
		case entry.Where == nil:
			entry.Where = picked
		case len(entry.Where) < mostKindColumns:
			entry.Where[column] = picked[column]
		}
	}
	return entry
}

// family gives the first word of a name, if other rows that came or went in the demonstration start with it too.
func (k conduct) family(table, column, name string) string {
	start := firstWord.FindString(name)
	isKin := func(c source.Change) bool {
		other := c.Row()[column].Text
		return !c.Updated() && other != name && strings.HasPrefix(other, start)
	}
	if start == "" || !slices.ContainsFunc(k.byTable[table], isKin) {
		return ""
	}
	return start
}

// sameRow reports whether two changes are to one row.
func (k conduct) sameRow(a, b source.Change) bool {
	return a.Table == b.Table && k.schema.table(a.Table).SameRow(a.Row(), b.Row())
}
