package driver

import (
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/replay/choice"
)

const (
	// maxTurns is how many presses of a calendar's arrows one date may take: a century, month by month.
	maxTurns = 1200
	// turnsBeforeTyping is how many are quicker than typing the date, where the field takes text.
	turnsBeforeTyping = 18
)

// errFarDate asks for a date to be typed, since the calendar has no quick way to it.
var errFarDate = errors.New("the date is far from the calendar's month")

// calendarSearch turns a calendar to a date's month, and clicks its day.
type calendarSearch struct {
	*dropDown
	// moves is how many months each arrow was seen to move, by its place among them.
	moves map[int]int
}

func (c *calendarSearch) pick(ctx context.Context) error {
	date, err := time.Parse(time.DateOnly, c.item.values.Public()[c.step.Choose.Param])
	if err != nil {
		return c.lacksDate()
	}
	c.moves = map[int]int{}
	calendar := calendarOf(c.panel(c.view.screen))
	for turns := 0; calendar.MonthsTo(date) != 0; turns++ {
		arrow, presses := c.bestArrow(calendar, calendar.MonthsTo(date))
		switch {
		case c.takesText() && (arrow < 0 || presses > turnsBeforeTyping):
			return errFarDate
		case arrow < 0 || turns == maxTurns:
			return c.lacksDate()
		}
		if calendar, err = c.turn(ctx, calendar, arrow); err != nil {
			return err
		}
	}
	if date.Day() > len(calendar.Days) { // The edge of the screen cuts the month short.
		_ = c.finder.reveal(ctx, c.view.screen.Nodes[calendar.Days[len(calendar.Days)-1]].Ref, 0) // The day may show.
	}
	err = c.clickValue(ctx, func(p *choice.Panel) int {
		now := p.Calendar()
		if now == nil || now.MonthsTo(date) != 0 || date.Day() > len(now.Days) {
			return -1
		}
		return now.Days[date.Day()-1]
	})
	if hasCause(err, Disabled) {
		return c.lacksDate()
	}
	return err
}

func (c *calendarSearch) lacksDate() error {
	return Stopf(NoRecord, entryTarget(c.step), "The calendar does not offer %q.", c.value.Text)
}

func calendarOf(p *choice.Panel) *choice.Calendar {
	if p == nil {
		return nil
	}
	return p.Calendar()
}

// bestArrow gives the arrow that leads nearest to a month so far away, or -1, and how often it would be pressed.
func (c *calendarSearch) bestArrow(calendar *choice.Calendar, months int) (best, presses int) {
	abs := func(n int) int { return max(n, -n) }
	best = -1
	least := abs(months)
	for k, arrow := range calendar.Arrows {
		move, seen := c.moves[k]
		if !seen {
			move = arrow.Months
		}
		if left := abs(months - move); left < least {
			best = k
			least = left
			presses = abs(months / move)
		}
	}
	if best < 0 {
		return c.doubtedArrow(calendar), 1
	}
	return best, presses
}

// doubtedArrow gives an arrow that was never pressed, once another has moved otherwise than was likely, or -1.
func (c *calendarSearch) doubtedArrow(calendar *choice.Calendar) int {
	untried := -1
	surprised := false
	for k, arrow := range calendar.Arrows {
		move, seen := c.moves[k]
		surprised = surprised || move != 0 && move != arrow.Months
		if !seen {
			untried = k
		}
	}
	if !surprised {
		return -1
	}
	return untried
}

// turn presses an arrow, and notes how far it moved.
func (c *calendarSearch) turn(ctx context.Context, from *choice.Calendar, arrow int) (*choice.Calendar, error) {
	_, err := c.click(ctx, func(p *choice.Panel) int {
		if now := p.Calendar(); now != nil && len(now.Arrows) == len(from.Arrows) {
			return now.Arrows[arrow].Node
		}
		return -1
	})
	if hasCause(err, Disabled) {
		c.moves[arrow] = 0
		return from, nil
	}
	if err != nil {
		return nil, err
	}
	now := calendarOf(c.await(ctx, SettleTime, func(p *choice.Panel) bool {
		now := calendarOf(p)
		return now != nil && !now.Month.Equal(from.Month)
	}))
	if now == nil {
		return nil, disturbed{Stopf(Unexpected, c.step.Into, "The calendar closed on the way to %q.", c.value.Text)}
	}
	c.moves[arrow] = from.MonthsTo(now.Month)
	return now, nil
}
