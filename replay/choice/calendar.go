package choice

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

const (
	// fewestDays is how many days in a row make a calendar. The edge of the screen may cut off the rest.
	fewestDays = 14
	// MonthsPerYear is how far the arrow for a year moves.
	MonthsPerYear = 12
)

// Calendar is a panel that shows the days of a month.
type Calendar struct {
	// Month is the first day of that month.
	Month time.Time
	// Days are the elements of its days, from the first.
	Days []int
	// Arrows lead to other months, and are in reading order.
	Arrows []Arrow

	screen *target.Screen
	// numbered are all its days, with those of the months before and after.
	numbered []int
}

// Arrow is a button above a calendar's days.
type Arrow struct {
	Node int
	// Months is how far it is likely to move, by its name or else its place. Only pressing it tells.
	Months int
}

func readCalendar(p *Panel) *Calendar {
	c := &Calendar{screen: p.Screen}
	c.findDays(p.nodes)
	if len(c.Days) < fewestDays {
		return nil
	}
	top := p.Screen.Nodes[c.Days[0]].Bounds.Y
	header := slices.DeleteFunc(slices.Clone(p.nodes), func(i int) bool {
		n := &p.Screen.Nodes[i]
		return n.Bounds.Empty() || n.Bounds.Center().Y >= top || n.Role == backends.RoleHeader
	})
	InReadingOrder(p.Screen, header)
	month, known := monthOf(p.Screen, header)
	if !known {
		return nil
	}
	c.Month = month
	c.Days = c.Days[:min(len(c.Days), c.Month.AddDate(0, 1, -1).Day())]
	c.findArrows(header)
	return c
}

// findDays finds the numbers that count up from one. The number of a week stands first on its line, and may
// happen to fit the count.
func (c *Calendar) findDays(nodes []int) {
	const longestMonth = 31
	end := 0
	for _, i := range nodes {
		n := &c.screen.Nodes[i]
		day := numberOn(n)
		if i < end || day < 1 || day > longestMonth || n.Bounds.Empty() {
			continue
		}
		end = c.screen.End(i)
		c.numbered = append(c.numbered, i)
		switch count := len(c.Days); {
		case day == count+1:
			c.Days = append(c.Days, i)
		case day == count && level(n.Bounds, c.screen.Nodes[c.Days[count-1]].Bounds):
			c.Days[count-1] = i
		}
	}
}

// numberOn is the number that an element shows, or zero.
func numberOn(n *backends.Node) int {
	if n.Role == backends.RoleHeader || n.Role == backends.RoleTextbox || n.Role == backends.RoleCombobox {
		return 0
	}
	for _, text := range []string{n.Value, n.Name} {
		if number, err := strconv.Atoi(text); err == nil {
			return number
		}
	}
	return 0
}

var (
	yearPattern = regexp.MustCompile(`(?:^|\D)([12]\d{3})(?:\D|$)`)
	// numberedMonth is as in "2027-03", "03/2027" and "3月".
	numberedMonth = regexp.MustCompile(`^\d{4}\D{1,3}(\d\d?)\D*$|^(\d\d?)\D{1,3}\d{4}$|^(\d\d?)\pL$`)
	letters       = regexp.MustCompile(`\pL+`)
)

// monthOf reads the first month and the first year that some elements name.
func monthOf(s *target.Screen, header []int) (time.Time, bool) {
	var year, month int
	for _, i := range header {
		for _, text := range []string{s.Nodes[i].Value, s.Nodes[i].Name} {
			if year == 0 {
				year = yearIn(text)
			}
			if month == 0 {
				month = monthIn(text)
			}
		}
	}
	return time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC), year > 0 && month > 0
}

func yearIn(text string) int { return firstNumber(yearPattern.FindStringSubmatch(text)) }

func monthIn(text string) int {
	for _, word := range target.Words(text) {
		if line := lexicon.Month.Line(letters.FindString(word)); line >= 0 {
			return line%MonthsPerYear + 1
		}
	}
	if month := firstNumber(numberedMonth.FindStringSubmatch(text)); month <= MonthsPerYear {
		return month
	}
	return 0
}

// firstNumber gives the first of a match's groups that is a number, or zero.
func firstNumber(match []string) int {
	for i := 1; i < len(match); i++ {
		if number, err := strconv.Atoi(match[i]); err == nil {
			return number
		}
	}
	return 0
}

// findArrows takes the elements that are named for a direction. Where none is, it takes the wordless buttons:
// those on the left go back, and the outer ones go by years.
func (c *Calendar) findArrows(header []int) {
	var wordless []int
	for _, i := range header {
		n := &c.screen.Nodes[i]
		inner := slices.ContainsFunc(c.Arrows, func(a Arrow) bool { return c.screen.Inside(i, a.Node) })
		months := monthsBy(n.Name)
		switch {
		case inner:
		case months != 0:
			c.Arrows = append(c.Arrows, Arrow{Node: i, Months: months})
		case (n.Role == backends.RoleButton || n.Role == backends.RoleLink) && isOrnament(n.Name+n.Value):
			wordless = append(wordless, i)
		}
	}
	if len(c.Arrows) > 0 {
		return
	}
	var guesses []int
	switch len(wordless) {
	case 2:
		guesses = []int{-1, 1}
	case 4:
		guesses = []int{-MonthsPerYear, -1, 1, MonthsPerYear}
	}
	for k, months := range guesses {
		c.Arrows = append(c.Arrows, Arrow{Node: wordless[k], Months: months})
	}
}

// monthsBy is how far a button says that it moves, or zero.
func monthsBy(name string) int {
	words := append(target.Words(name), name)
	months := 1
	if lexicon.Year.HasAny(words) || name == "«" || name == "»" {
		months = MonthsPerYear
	}
	switch {
	case lexicon.Backward.HasAny(words):
		return -months
	case lexicon.Forward.HasAny(words):
		return months
	}
	return 0
}

// MonthsTo is how many months lie between the calendar's and a date's.
func (c *Calendar) MonthsTo(date time.Time) int {
	return (date.Year()-c.Month.Year())*MonthsPerYear + int(date.Month()-c.Month.Month())
}

// DateAt gives the date of the day at a point, which may be in the month before or after.
func (c *Calendar) DateAt(at backends.Point) (time.Time, bool) {
	const padding = 10 // between a day's number and the edge of its square
	spot := backends.Rect{X: at.X, Y: at.Y, W: 1, H: 1}
	for _, distance := range []int{-1, padding} {
		for _, i := range c.numbered {
			r := c.screen.Nodes[i].Bounds
			if !r.Contains(at) && (distance < 0 || !Near(r, spot, distance)) {
				continue
			}
			month := c.Month
			if i < c.Days[0] {
				month = month.AddDate(0, -1, 0)
			} else if i > c.Days[len(c.Days)-1] {
				month = month.AddDate(0, 1, 0)
			}
			return month.AddDate(0, 0, numberOn(&c.screen.Nodes[i])-1), true
		}
	}
	return time.Time{}, false
}
