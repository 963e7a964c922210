package learn

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/verifier/source"
)

// study is one action of a demonstration. It says which of the action's changes are its purpose.
type study struct {
	capture *Capture
	demo    Demonstration
	schema  schema
	tracer  tracer
	action  int
	changes []source.Change
}

func newStudy(capture *Capture, d Demonstration, action int) *study {
	changes := capture.Actions[action].Changes
	return &study{
		capture: capture,
		demo:    d,
		schema:  capture.schema(),
		tracer:  tracer{schema: capture.schema(), changes: changes, referred: capture.Referred},
		action:  action,
		changes: changes,
	}
}

func (s *study) isLog(table string) bool { return s.capture.isLog(s.demo, table) }

// changesWithValues lists the changes that wrote something entered. A log counts only when nothing else
// does, and never for an action that picks a record, whose search it may have noted.
func (s *study) changesWithValues() []int {
	var records, logs []int
	for i, c := range s.changes {
		switch {
		case !s.wroteEntered(c):
		case s.isLog(c.Table):
			logs = append(logs, i)
		default:
			records = append(records, i)
		}
	}
	if len(records) > 0 || slices.Contains(s.demo.Selects, s.action) {
		return records
	}
	return logs
}

// wroteEntered reports whether a change wrote a value that was entered.
func (s *study) wroteEntered(c source.Change) bool {
	if c.Deleted() {
		return false
	}
	ours := s.concernsPicked(c)
	params := s.demo.entered()
	if !ours && slices.ContainsFunc(params, Param.distinctive) {
		params = filter(params, Param.distinctive)
	}
	held := len(paramsIn(s.tracer.traceChange(c, params, nearestLink)))
	return held > 0
}

// concernsPicked reports whether a new row refers to the record that was picked, or an old one is named by
// the parameters.
func (s *study) concernsPicked(c source.Change) bool {
	if c.Inserted() {
		return len(s.tracer.traceChange(c, s.demo.selectors(), farthestLink)) > 0
	}
	return s.tracer.names(c, s.demo.Params)
}

// withRelated adds to some changes all that are part of the same write.
func (s *study) withRelated(chosen []int) []int {
	for grown := true; grown; {
		grown = false
		for i, c := range s.changes {
			if !slices.Contains(chosen, i) && !s.isLog(c.Table) && !s.capture.isBookkeeping(s.demo, s.action, i) && s.belongs(c, chosen) {
				chosen = append(chosen, i)
				grown = true
			}
		}
	}
	return chosen
}

// belongs reports whether a change is part of the same write: a new row tied to a new one, or a change
// of substance to the record that was picked.
func (s *study) belongs(c source.Change, chosen []int) bool {
	switch {
	case c.Deleted():
		return s.concernsPicked(c)
	case c.Updated():
		ofSubstance := func(column string) bool { return s.isConstant(c.Table, column, c.After[column]) }
		return s.concernsPicked(c) && slices.ContainsFunc(c.Columns(), ofSubstance)
	case s.concernsPicked(c):
		return true
	}
	return slices.ContainsFunc(chosen, func(i int) bool {
		other := s.changes[i]
		return other.Inserted() && s.schema.refers(c, other) || s.schema.refers(other, c)
	})
}

// stateWord is a value that reads like the name of a state, such as "draft".
var stateWord = pattern.Lazy(`^[\pL_ -]{0,24}$`)

// isConstant reports whether a value is likely the same in every run. Numbers, dates and anything made
// from a parameter are not: they are ids, totals, due dates and the like.
func (s *study) isConstant(table, column string, v source.Value) bool {
	switch {
	case s.schema.isAutomatic(table, column) || strings.HasPrefix(column, "meta."):
		return false
	case v.IsNull():
		return true
	case s.schema.isLink(table, column):
		return false
	case v.Kind == source.Bool || s.isFHIRCode(column):
		return true
	case v.Kind == source.Text:
		return stateWord().MatchString(v.Text) && !s.isDerived(v)
	}
	return v.Kind == source.Number && s.schema.isDefault(table, column, v)
}

// isFHIRCode reports whether a path of a FHIR resource says what kind of thing it is, as a LOINC code does.
func (s *study) isFHIRCode(path string) bool {
	return s.capture.Dialect == source.FHIR && (strings.HasSuffix(path, ".system") || strings.HasSuffix(path, ".code"))
}

// isDerived reports whether a value is part of a parameter, or has one in it.
func (s *study) isDerived(v source.Value) bool {
	text := strings.ToLower(v.Text)
	return text != "" && slices.ContainsFunc(slices.Concat(s.demo.Params, s.demo.fields()), func(p Param) bool {
		given := strings.ToLower(p.Value.Text)
		return given != "" && (strings.Contains(given, text) || strings.Contains(text, given))
	})
}

// guessSelectors marks the parameters that name a record which was there before.
func (s *study) guessSelectors() {
	for _, c := range s.changes {
		if !c.Inserted() {
			s.guessSelectorOf(c.Table, c.Before)
		}
		for _, fk := range s.schema.table(c.Table).ForeignKeys {
			if v := c.Row()[fk.Columns[0]]; !v.IsNull() && !s.schema.isAutomatic(c.Table, fk.Columns[0]) {
				s.guessSelectorOf(fk.Table, s.tracer.earlier(fk, v))
			}
		}
	}
}

// guessSelectorOf marks the one parameter that best names a row. The others that it holds may be fields
// that were given the value they had.
func (s *study) guessSelectorOf(table string, row source.Row) {
	added := func(c source.Change) bool { return c.Table == table && c.Inserted() && maps.Equal(c.After, row) }
	if s.isLog(table) || slices.ContainsFunc(s.changes, added) {
		return
	}
	best := -1
	bestScore := noSelector
	for i, p := range s.demo.Params {
		for _, column := range row.Columns() {
			if score := s.selectorScore(table, column, row[column], p); score > bestScore {
				best = i
				bestScore = score
			}
		}
	}
	if best >= 0 {
		s.demo.Params[best].Selects = true
	}
}

// The scores of a column as what names a record. A constraint outweighs a likely name.
const (
	noSelector      = -1
	identifierScore = 1
	uniqueScore     = 2
)

var identifier = lexicon.Pattern(`(^|_){identifier-column}$`)

func (s *study) selectorScore(table, column string, v source.Value, p Param) int {
	if _, ok := holds(v, p); !ok || p.Choice || s.schema.isLink(table, column) || datePrefix.MatchString(v.Text) {
		return noSelector
	}
	unique := s.schema.isUnique(table, column)
	if !p.distinctive() && (!unique || !namedLike(column, p)) {
		return noSelector
	}
	score := 0
	if unique {
		score += uniqueScore
	}
	if identifier().MatchString(column) {
		score += identifierScore
	}
	return score
}
