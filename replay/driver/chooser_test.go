package driver_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/test/rig/driving"
	"github.com/reprise/reprise/test/rig/sketch"
)

// listKind is how a drawn list gives access to its entries.
type listKind string

const (
	wholeList    listKind = "whole"
	pagedList    listKind = "paged"
	growingList  listKind = "growing"
	searchedList listKind = "searched"
)

const entriesAtOnce = 5

// drawnList is a list in a page, which answers each input after a delay.
type drawnList struct {
	sketch.Backend
	kind    listKind
	options []string
	// role is that of its entries.
	role  backends.Role
	delay time.Duration

	open bool
	// pages is how many it has turned or loaded, and due when the next comes.
	pages int
	due   time.Time
	picks []string
}

func (l *drawnList) entries() []string {
	if !l.due.IsZero() && !time.Now().Before(l.due) {
		l.pages++
		l.due = time.Time{}
	}
	end := min((l.pages+1)*entriesAtOnce, len(l.options))
	switch l.kind {
	case pagedList:
		return l.options[l.pages*entriesAtOnce : end]
	case growingList:
		return l.options[:end]
	case searchedList:
		found := slices.DeleteFunc(slices.Clone(l.options), func(option string) bool {
			return !strings.Contains(option, l.Values["query"])
		})
		return found[:min(len(found), 2*entriesAtOnce)]
	}
	return l.options
}

func (l *drawnList) more() bool { return (l.pages+1)*entriesAtOnce < len(l.options) }

func (l *drawnList) draw() string {
	outline := fmt.Sprintf("window \"Orders\"\n  combobox label=\"Depot\" value=%q", strings.Join(l.picks, "+"))
	if !l.open {
		return outline
	}
	if l.kind == searchedList {
		outline += "\n  textbox ref=\"query\""
	}
	outline += "\n  scroll"
	for i, entry := range l.entries() {
		outline += fmt.Sprintf("\n    %s %q", l.role, entry)
		if l.kind == growingList && i == entriesAtOnce-1 && l.due.IsZero() && l.pages == 0 && l.more() {
			outline += " offscreen"
		}
	}
	if l.kind == pagedList && l.more() {
		outline += "\n  button \"Next\""
	}
	return outline
}

func (l *drawnList) click(n backends.Node) error {
	switch n.Role {
	case backends.RoleCombobox:
		l.open = !l.open
	case backends.RoleButton:
		l.due = time.Now().Add(l.delay)
	default:
		l.picks = append(l.picks, n.Name)
		l.open = false
	}
	return nil
}

func (l *drawnList) press(chord backends.Chord) error {
	l.open = l.open && chord.Key != backends.Escape
	return nil
}

func (l *drawnList) Reveal(context.Context, backends.Ref, int) error {
	if l.kind == growingList && l.more() && l.due.IsZero() {
		l.due = time.Now().Add(l.delay)
	}
	return nil
}

// depots makes distinct names, of which some begin with the whole of another.
func depots(random *rand.Rand) []string {
	var names []string
	for _, n := range random.Perm(40)[:1+random.IntN(18)] {
		names = append(names, fmt.Sprint("Depot ", n))
	}
	return names
}

func causeOf(err error) driver.Cause {
	stop := &driver.Stop{}
	errors.As(err, &stop)
	return stop.Cause
}

func TestAListGivesExactlyTheValueOrNothing(t *testing.T) {
	for _, kind := range []listKind{wholeList, pagedList, growingList, searchedList} {
		for seed := range uint64(25) {
			random := rand.New(rand.NewPCG(seed, 0))
			l := &drawnList{kind: kind, options: depots(random), role: backends.RoleOption}
			l.delay = time.Duration(random.IntN(1500)) * time.Millisecond
			if random.IntN(2) == 0 {
				l.role = backends.RoleLabel
			}
			l.Draw = l.draw
			l.Clicked = l.click
			l.Pressed = l.press
			value := l.options[random.IntN(len(l.options))]
			if random.IntN(3) == 0 {
				value = value[:len(value)-1]
			}
			var want []string
			wantCause := driver.NoRecord
			if slices.Contains(l.options, value) {
				want = []string{value}
				wantCause = ""
			}
			synctest.Test(t, func(t *testing.T) {
				err := driving.New(t, l).Try(fmt.Sprintf("{choose: %q, into: {role: combobox, label: Depot}}", value))
				if !slices.Equal(l.picks, want) || causeOf(err) != wantCause || l.open {
					t.Errorf("%s, seed %d: %q among %q picked %q, left it open: %v, and gave %v",
						kind, seed, value, l.options, l.picks, l.open, err)
				}
			})
		}
	}
}

func TestAnEntryThatComesTwiceIsNotPicked(t *testing.T) {
	for _, kind := range []listKind{wholeList, pagedList, searchedList} {
		l := &drawnList{kind: kind, options: []string{"Leeds", "York", "Leeds"}, role: backends.RoleOption}
		l.Draw = l.draw
		l.Clicked = l.click
		l.Pressed = l.press
		synctest.Test(t, func(t *testing.T) {
			err := driving.New(t, l).Try("{choose: Leeds, into: {role: combobox, label: Depot}}")
			if len(l.picks) > 0 || causeOf(err) != driver.NoRecord {
				t.Errorf("%s: picked %q, and gave %v", kind, l.picks, err)
			}
		})
	}
}

// drawnCalendar is a date that can only be picked. Its grid also shows days of the months before and after.
type drawnCalendar struct {
	sketch.Backend
	// arrows are the names of its buttons, and moves how many months each goes.
	arrows []string
	moves  []int
	month  time.Time
	open   bool
	picked string
}

func (c *drawnCalendar) draw() string {
	outline := fmt.Sprintf("window \"Orders\"\n  combobox label=\"Due\" value=%q at=0,0,280,30", c.picked)
	if !c.open {
		return outline
	}
	outline += fmt.Sprintf("\n  label %q at=0,40,100,30", c.month.Format("January 2006"))
	for i, name := range c.arrows {
		outline += fmt.Sprintf("\n  button %q ref=\"%d\" at=%d,40,30,30", name, i, 110+40*i)
	}
	first := c.month.AddDate(0, 0, -int(c.month.Weekday()))
	for i := range 42 {
		day := first.AddDate(0, 0, i)
		outline += fmt.Sprintf("\n  button \"%d\" ref=%q at=%d,%d,36,30",
			day.Day(), day.Format(time.DateOnly), 40*(i%7), 80+34*(i/7))
	}
	return outline
}

func (c *drawnCalendar) click(n backends.Node) error {
	arrow, err := strconv.Atoi(string(n.Ref))
	switch {
	case n.Role == backends.RoleCombobox:
		c.open = true
	case err == nil:
		c.month = c.month.AddDate(0, c.moves[arrow], 0)
	default:
		c.picked = string(n.Ref)
		c.open = false
	}
	return nil
}

func TestACalendarIsTurnedToAnyDate(t *testing.T) {
	opening := time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)
	step := &bundles.Step{
		Choose: &bundles.Value{Param: "due"},
		Into:   &bundles.Target{Role: backends.RoleCombobox, Label: "Due"},
	}
	for name, header := range map[string]struct {
		arrows []string
		moves  []int
	}{
		"named":               {[]string{"Previous month", "Next month"}, []int{-1, 1}},
		"in German":           {[]string{"Zurück", "Weiter"}, []int{-1, 1}},
		"nameless":            {[]string{"", "", "", ""}, []int{-12, -1, 1, 12}},
		"nameless and paired": {[]string{"", "", "", ""}, []int{-1, 1, -12, 12}},
		"right to left":       {[]string{"", ""}, []int{1, -1}},
	} {
		random := rand.New(rand.NewPCG(1, 0))
		for range 10 {
			want := opening.AddDate(0, 0, random.IntN(2000)-1000).Format(time.DateOnly)
			c := &drawnCalendar{arrows: header.arrows, moves: header.moves, month: opening}
			c.Draw = c.draw
			c.Clicked = c.click
			values := bundles.NewValues(
				map[string]bundles.Param{"due": {Type: bundles.Date}},
				map[string]string{"due": want},
			)
			synctest.Test(t, func(t *testing.T) {
				err := driver.New(driver.Config{Backend: c, Values: values}).Do(t.Context(), step)
				if err != nil || c.picked != want {
					t.Errorf("%s: picked %q for %s: %v", name, c.picked, want, err)
				}
			})
		}
	}
}

func TestARadioButtonIsChosenInItsOwnGroup(t *testing.T) {
	const step = "{choose: %s, into: {role: radio, beside: Insured}}"
	for value, want := range map[string]string{"No": "insured-No", "Later": "", "Ye": ""} {
		checked := ""
		b := &sketch.Backend{Clicked: func(n backends.Node) error {
			checked = string(n.Ref)
			return nil
		}}
		b.Draw = func() string {
			const outline = `window "Orders"
			  label "Insured" at=0,0,90,30
			  radio "Yes" ref="insured-Yes" at=100,0,60,30
			  radio "No" ref="insured-No" at=170,0,60,30
			  label "Fragile" at=0,40,90,30
			  radio "No" ref="fragile-No" at=100,40,60,30
			  radio "Later" ref="fragile-Later" at=170,40,60,30`
			ref := fmt.Sprintf("ref=%q", checked)
			return strings.Replace(outline, ref, ref+" checked", 1)
		}
		synctest.Test(t, func(t *testing.T) {
			err := driving.New(t, b).Try(fmt.Sprintf(step, strconv.Quote(value)))
			if checked != want || (err == nil) != (want != "") {
				t.Errorf("%s: checked %q, and gave %v", value, checked, err)
			}
		})
	}
}

func TestADependentListIsPickedFromOnlyOnceItIsFilledAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var branch, team, open string
		var refill time.Time
		teams := []string{"Joinery", "Office"}
		b := &sketch.Backend{}
		b.Draw = func() string {
			if !refill.IsZero() && time.Now().After(refill) {
				teams = []string{"Gardens", "Office"}
				team = teams[0]
				refill = time.Time{}
			}
			outline := fmt.Sprintf("window \"Tickets\"\n  combobox label=\"Branch\" value=%q"+
				"\n  combobox label=\"Team\" value=%q", branch, team)
			switch open {
			case "Branch":
				outline += "\nmenu\n  option \"Hillside\""
			case "Team":
				outline += fmt.Sprintf("\nmenu\n  option %q\n  option %q", teams[0], teams[1])
			}
			return outline
		}
		b.Clicked = func(n backends.Node) error {
			switch open {
			case "Branch":
				branch = n.Name
				refill = time.Now().Add(time.Second)
			case "Team":
				team = n.Name
			}
			open = n.Label
			return nil
		}
		driving.New(t, b).Do("{choose: Hillside, into: {role: combobox, label: Branch}}",
			"{choose: Office, into: {role: combobox, label: Team}, dependent: true}")
		time.Sleep(time.Minute)
		b.Draw()
		if team != "Office" {
			t.Errorf("the team is %q", team)
		}
	})
}
