package learn

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// study is one action of a demonstration, with the database as it met it.
type study struct {
	*finder
	demo    Demonstration
	changes []source.Change
	period  source.Period
	// unsifted is the capture with other people's changes still in it.
	unsifted *Capture
}

func newStudy(capture *Capture, d Demonstration, action int) *study {
	return &study{
		finder:  newFinder(newWorld(capture, action)),
		demo:    d,
		changes: capture.Actions[action].Changes,
		period:  newConduct(capture).period,

		unsifted: capture,
	}
}

// addedTo lists the rows that anyone added to a table during the demonstration.
func (s *study) addedTo(table string) []source.Row {
	var rows []source.Row
	for _, c := range s.unsifted.changes() {
		if c.Table == table && c.Inserted() {
			rows = append(rows, c.After)
		}
	}
	return rows
}

// isStamp reports whether a value is a moment of the demonstration. In another zone it must be so to the minute, or
// most times of day would be.
func (s *study) isStamp(v source.Value) bool {
	t, isMoment := source.Moment(v)
	if !isMoment || s.period.IsZero() || s.isEnteredDay(t) {
		return false
	}
	if s.period.Holds(v) {
		return true
	}
	inset := source.ClockSlack - time.Minute
	exact := source.Period{From: s.period.From.Add(inset), To: s.period.To.Add(-inset)}
	onTheMinute := t.Second() == 0 && t.Nanosecond() == 0 || t.Minute() == 59 && t.Second() == 59
	return exact.HoldsInSomeZone(v) && !onTheMinute
}

// isEnteredDay reports whether a moment is a full hour of a date that was entered. Applications store a date at
// midnight or noon, and the task may be shown at just that time.
func (s *study) isEnteredDay(t time.Time) bool {
	entered := func(p Param) bool { return p.Value.Kind == source.Date && p.Value.Text == t.Format(time.DateOnly) }
	return t.Equal(t.Truncate(time.Hour)) && slices.ContainsFunc(s.demo.Params, entered)
}

// enteredIn lists the entered values that a change wrote. One that is common counts only in the record that was
// picked, or when all are common.
func (s *study) enteredIn(c source.Change) []string {
	params := filter(s.demo.entered(), func(p Param) bool { return !p.Fixed })
	picked := Demonstration{Params: s.demo.selectors()}
	if slices.ContainsFunc(params, Param.distinctive) && paramsHeld(s.finder, picked, c) == nil {
		params = filter(params, Param.distinctive)
	}
	var names []string
	for _, p := range params {
		if wrote(s.finder, c, p) {
			names = append(names, p.Name)
		}
	}
	return names
}

// lines gives the changed rows that are the action's purpose: all but the application's bookkeeping, unless that is
// where one of some parameters is kept.
func (s *study) lines(homeless []string) []*line {
	var places []int
	for i, c := range s.changes {
		keeps := func(name string) bool { return slices.Contains(homeless, name) }
		if !s.capture.isBookkeeping(s.action, i) || homeless != nil && slices.ContainsFunc(s.enteredIn(c), keeps) {
			places = append(places, i)
		}
	}
	var lines []*line
	for _, r := range bookkeeping.Rewrites(&source.Catalog{Tables: s.schema}, s.changes, places) {
		lines = append(lines, newLine(r.Change, s.demo.all(), r.Came, r.Gone))
		places = slices.DeleteFunc(places, func(i int) bool { return i == r.Came || i == r.Gone })
	}
	for _, i := range places {
		lines = append(lines, newLine(s.changes[i], s.demo.all(), i))
	}
	return lines
}

// guessSelectors marks the parameters that name a record which was there before, for a write with no screen.
func (s *study) guessSelectors() {
	for _, c := range s.changes[:min(len(s.changes), mostGathered)] {
		if !c.Inserted() {
			s.guessSelectorOf(c.Table, c.Before, c)
		}
		for _, column := range c.Row().Columns() {
			if fk, row := s.target(c.Table, c.Row(), column); row != nil && !s.schema.isAutomatic(c.Table, column) {
				s.guessSelectorOf(fk.Table, row, c)
			}
		}
	}
}

var identifier = lexicon.Pattern(`(^|_){identifier-column}$`)

// guessSelectorOf marks the one parameter that best names a row. The others that it holds may be fields that were
// given the value they had. A constraint outweighs a likely name.
func (s *study) guessSelectorOf(table string, row source.Row, by source.Change) {
	best := -1
	most := 0
	for i, p := range s.demo.Params {
		for _, column := range row.Columns() {
			_, isDate := source.Day(row[column])
			unique := s.schema.isUnique(table, column)
			if s.forms(row[column], p) == nil || p.Choice || isDate || s.schema.isLink(table, column) ||
				!p.distinctive() && (!unique || !namedLike(column, p) && !namedLike(table, p)) {
				continue
			}
			merit := 0
			if row[column].Kind == source.Text || table == by.Table && !by.Inserted() {
				merit++
			}
			if unique {
				merit += 4
			}
			if identifier().MatchString(column) {
				merit += 2
			}
			if merit > most {
				best = i
				most = merit
			}
		}
	}
	if best >= 0 {
		s.demo.Params[best].Selects = true
	}
}
