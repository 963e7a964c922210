package learn

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// longestTerm is the most days, either way, by which one date is taken to follow from another with no history.
const longestTerm = 400

// dateForms are how a date that is worked out may be stored.
var dateForms = [][]contract.Transform{
	nil,
	{contract.Digits},
	{contract.AnyTime},
	{contract.ToDMY},
	{contract.ToMDY},
	{contract.DayNumber},
}

var today = contract.Expr{Generated: contract.Today}

// proposeTimes explains the time of the write, a date that follows from another, and the parts of a date.
func proposeTimes(at *site) []proposal {
	switch {
	case at.isStamp(at.value) && at.period.Holds(at.value):
		return generated(contract.Now, overriding)
	case at.isStamp(at.value):
		return generated(contract.NowInAnyZone, overriding)
	case at.period.IsZero():
		return nil
	}
	days := daysIn(at.value)
	if days == nil {
		return proposeDateParts(at)
	}
	var all []proposal
	for _, day := range days {
		all = append(all, proposeTerms(at, day)...)
	}
	return all
}

// daysIn lists the dates that a value may state. One that is written 04/05/2027 has two.
func daysIn(v source.Value) []time.Time {
	var days []time.Time
	for _, form := range [][]contract.Transform{nil, {contract.FromDMY}, {contract.FromMDY}} {
		for _, date := range contract.Stored(v, form) {
			if day, ok := source.Day(date); ok && !slices.ContainsFunc(days, day.Equal) {
				days = append(days, day)
			}
		}
	}
	return days
}

// proposeTerms explains a date as some days from another.
func proposeTerms(at *site, day time.Time) []proposal {
	var all []proposal
	for _, from := range datesFor(at) {
		start, _ := source.Day(from.value)
		for _, p := range termsFrom(at, from, int(math.Round(day.Sub(start).Hours()/24))) {
			all = append(all, inDateForm(at, p))
		}
	}
	return all
}

// datesFor lists the dates that a cell may follow from. Today's is tried on the history as its row's own stamp.
func datesFor(at *site) []operand {
	dates := filter(at.operands, func(o operand) bool {
		_, isDate := source.Day(o.value)
		return isDate && !at.isStamp(o.value)
	})
	now := at.period.Days()[0].Format(time.DateOnly)
	return append(dates, operand{expr: today, origin: bareParam, value: source.Value{Kind: source.Date, Text: now}})
}

func termsFrom(at *site, from operand, days int) []proposal {
	isToday := from.expr.Generated != ""
	term := func(by *contract.Expr, prior int) proposal {
		p := proposal{expr: from.expr, prior: prior}
		p.expr.PlusDays = by
		if by == nil && !isToday && len(from.value.Text) > len(time.DateOnly) {
			p.expr.As = []contract.Transform{contract.DayOf}
		}
		stamp := slices.IndexFunc(at.operands, func(o operand) bool {
			return o.origin == ownCell && at.isStamp(o.value)
		})
		if isToday && stamp >= 0 {
			p.probe = &contract.Expr{
				Column:   at.operands[stamp].column,
				PlusDays: by,
				As:       []contract.Transform{contract.DayOf},
			}
		}
		return p
	}
	nearness := 0
	switch {
	case from.origin == linkedRow:
		nearness = -usualValue
	case from.entered:
		nearness = 2
	case isToday:
		nearness = 1
	}
	if days == 0 && isToday {
		p := term(nil, telling+usualValue)
		p.sure = true
		return []proposal{p}
	}
	if days == 0 {
		return []proposal{term(nil, telling+nearness)}
	}
	prior := farFetched
	if days > 0 && days <= longestTerm {
		prior = plausible + nearness
	}
	all := []proposal{term(new(number(strconv.Itoa(days))), prior)}
	for _, o := range at.operands {
		if o.isNumber && o.number == float64(days) {
			all = append(all, term(&o.expr, prior+usualValue))
		}
	}
	return all
}

// inDateForm gives a proposal the form in which the cell stores a date.
func inDateForm(at *site, p proposal) proposal {
	plain := p.expr
	for _, form := range dateForms {
		p.expr.As = slices.Concat(plain.As, form)
		if at.fits(at.record, at.cell, p.expr) {
			if p.probe != nil {
				p.probe.As = slices.Concat(p.probe.As, form)
			}
			break
		}
	}
	return p
}

// dateParts says, for each part of a date, what its column may be called. A year is telling under any name.
var dateParts = []struct {
	part contract.Transform
	name lexicon.Meaning
}{
	{contract.Year, ""}, {contract.Month, lexicon.MonthColumn}, {contract.Week, lexicon.WeekColumn},
	{contract.Day, lexicon.DayColumn},
}

func proposeDateParts(at *site) []proposal {
	if !integer.MatchString(at.value.Text) || at.schema.isLink(at.record.table.Name, at.cell) {
		return nil
	}
	var all []proposal
	for _, from := range datesFor(at) {
		for _, of := range dateParts {
			p := proposal{expr: from.expr, prior: farFetched}
			p.expr.As = []contract.Transform{of.part}
			if from.origin != linkedRow && (of.part == contract.Year || of.name.Within(at.cell)) {
				p.prior = telling + onlyValue - int(from.origin) // A year that every row holds still ends.
				p.sure = true
			}
			all = append(all, p)
		}
	}
	return all
}
