package compile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

// trace is what a database says of a text on screen. Each says more for a record than the one before.
type trace int

const (
	// absent is a text that no row holds, whole or in parts.
	absent trace = iota
	// unrelated is one that was not found in a database too large to search, and that the save had nothing to do with.
	unrelated
	// unknown is one of which nothing is known, as when no database was watched.
	unknown
	// held is one in a row that the save neither changed nor refers to.
	held
	// concerned is one in a row that the save changed or refers to.
	concerned
)

// maxTitle is the length in bytes of the longest stored text that a title may repeat.
const maxTitle = 120

// database answers questions on texts from a recording's capture, which may be nil.
type database struct {
	capture *learn.Capture
	// touched has the texts of the rows that were there, and were changed or referred to.
	touched []string
	// keys gives for each value of those rows the numbers and codes in its row.
	keys    map[string][]string
	changes []source.Change
	traces  map[string]trace
}

func newDatabase(capture *learn.Capture) *database {
	db := &database{capture: capture, keys: map[string][]string{}, traces: map[string]trace{}}
	if capture == nil {
		return db
	}
	rows := slices.Concat(slices.Collect(maps.Values(capture.Referred))...)
	for _, diff := range capture.Actions {
		for _, change := range diff.Changes {
			db.changes = append(db.changes, change)
			rows = append(rows, change.Before)
		}
	}
	for _, row := range rows {
		keys := keysOf(row)
		for _, v := range row {
			if v.Kind != source.Bytes && strings.ContainsFunc(v.Text, unicode.IsLetter) {
				db.touched = append(db.touched, v.Text)
			}
			if len(v.Text) <= maxTitle && keys != nil {
				db.keys[v.Text] = keys
			}
		}
	}
	slices.Sort(db.touched)
	db.touched = slices.Compact(db.touched)
	return db
}

// keysOf lists a row's numbers and codes that are long enough to be known in a text.
func keysOf(row source.Row) []string {
	var keys []string
	for _, column := range row.Columns() {
		if text := row[column].Text; len(text) <= maxTitle && hasDigit(text) && target.Distinctive(text) {
			keys = append(keys, text)
		}
	}
	return keys
}

// names lists the texts of several words in the touched rows, which a heading may repeat although no list shows them.
func (db *database) names() []string {
	return slices.DeleteFunc(slices.Clone(db.touched), func(text string) bool {
		return len(text) > maxTitle || len(strings.Fields(text)) < 2
	})
}

// partsOf lists the texts of the touched rows that are a part of a control's text, longest first.
func (db *database) partsOf(text string) []string {
	var parts []string
	for _, part := range slices.Concat(db.touched, slices.Sorted(maps.Keys(db.keys))) {
		if len(part) >= len(text) || !hasLetter(part) && !target.Distinctive(part) || !strings.Contains(text, part) {
			continue
		}
		if rest, held := target.Without(text, part); held && rest != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	slices.SortStableFunc(parts, func(a, b string) int { return len(b) - len(a) })
	return parts
}

// holders lists the cells that hold a text whole, those in rows that the save concerns first.
func (db *database) holders(text string) []learn.Place {
	if db.capture == nil {
		return nil
	}
	var concerned, others []learn.Place
	for _, p := range db.capture.Holders(strings.TrimSpace(text)) {
		if db.capture.Concerns(p) {
			concerned = append(concerned, p)
		} else {
			others = append(others, p)
		}
	}
	return append(concerned, others...)
}

// earlierHolders is holders without the cells that the demonstration filled, as it does a log of the pages visited.
func (db *database) earlierHolders(text string) []learn.Place {
	return slices.DeleteFunc(db.holders(text), func(p learn.Place) bool {
		return slices.ContainsFunc(db.changes, func(c source.Change) bool {
			return c.Table == p.Table && c.Before[p.Column] != p.Row[p.Column] && maps.Equal(c.After, p.Row)
		})
	})
}

// traceOf gives the strongest trace of any of some texts.
func (db *database) traceOf(texts ...string) trace {
	strongest := absent
	for _, text := range texts {
		found, ok := db.traces[text]
		if !ok {
			found = db.search(strings.TrimSpace(text))
			db.traces[text] = found
		}
		strongest = max(strongest, found)
	}
	return strongest
}

func (db *database) search(text string) trace {
	if db.capture == nil {
		return unknown
	}
	places := db.earlierHolders(text)
	parts := record.Parts(text)
	switch {
	case slices.ContainsFunc(places, db.plainlyConcerns):
		return concerned
	// Some number in a changed row is the key of many rows, and one of those may hold any common word.
	case len(parts) > 1 && (slices.ContainsFunc(places, db.capture.Concerns) || db.spreadOverRow(parts)):
		return concerned
	case len(places) > 0, db.insideTouched(text):
		return held
	case strings.ContainsFunc(text, unicode.IsDigit):
		return unknown // A number or a date is seldom shown as it is stored.
	case len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return len(db.earlierHolders(part)) == 0 }):
		return held
	case db.capture.Searched(text):
		return absent
	case len(db.changes) > 0:
		return unrelated
	}
	return unknown
}

// plainlyConcerns reports whether a place's row was changed, or is referred to by a key that is declared or so named.
func (db *database) plainlyConcerns(p learn.Place) bool {
	table := cmp.Or(db.capture.Tables[p.Table], &source.Table{})
	same := func(row source.Row) bool { return table.SameRow(row, p.Row) }
	changes := func(c source.Change) bool { return c.Table == p.Table && same(c.Row()) }
	return slices.ContainsFunc(db.capture.Referred[p.Table], same) || slices.ContainsFunc(db.changes, changes)
}

// spreadOverRow reports whether two words of a text are values of their own in a row that the save concerns, as the
// parts of "Reyes, Alma" are.
func (db *database) spreadOverRow(parts []string) bool {
	rows := map[string]string{}
	for _, part := range parts {
		for _, p := range db.earlierHolders(part) {
			row := p.Table + p.Row.Key(nil)
			if other, ok := rows[row]; ok && other != part && db.capture.Concerns(p) {
				return true
			}
			rows[row] = part
		}
	}
	return false
}

// insideTouched reports whether a touched row has a text as a whole string in a document.
func (db *database) insideTouched(text string) bool {
	return slices.ContainsFunc(db.touched, func(value string) bool {
		return strings.Contains(value, `"`+text+`"`) || strings.Contains(value, ">"+text+"<")
	})
}

// columnOf is the one column in which the save stored a text, or which holds it in a row that the save concerns.
func (db *database) columnOf(text string) (learn.Place, bool) {
	places := slices.DeleteFunc(db.holders(text), func(p learn.Place) bool { return !db.capture.Concerns(p) })
	if len(places) == 0 {
		return learn.Place{}, false
	}
	elsewhere := func(p learn.Place) bool { return p.Table != places[0].Table }
	return places[0], !slices.ContainsFunc(places, elsewhere)
}

// ownWords lists the texts of lists that a screen's titles repeat and that are no record's, such as "Add". Where the
// database is too large to tell, they are those that stand in several cells and have nothing to do with the save.
func (db *database) ownWords(screen *target.Screen) []string {
	cells := record.CellsInTitles(screen)
	var own []string
	for i, text := range cells {
		found := db.traceOf(text)
		if found == absent || found == unrelated && slices.Contains(cells[:i], text) {
			own = append(own, text)
		}
	}
	return own
}
