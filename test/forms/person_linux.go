package forms

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig"
)

const (
	// A practised clerk's pace.
	keyInterval = 70 * time.Millisecond
	reaction    = 350 * time.Millisecond
	// patience bounds each wait for something to show.
	patience = 25 * time.Second
	// glance is how long the person waits for a key or a turn of the wheel to show, before they try another.
	glance = 2 * time.Second
	// maxTabs is how many presses of Tab may lie between two fields.
	maxTabs = 4
	// maxMoves bounds the keys, turns and clicks that one field takes.
	maxMoves = 60
	// maxIdleMoves is how many in a row may change nothing.
	maxIdleMoves = 4
)

// person fills a form in with the real mouse and keyboard, each field in a way drawn at random.
type person struct {
	t       testing.TB
	desktop *rig.Desktop
	app     *server
	toolkit Toolkit
	random  *rand.Rand
	// ways says how each field was filled in.
	ways []string
}

func (p *person) fill(form Form, record Record) {
	p.await("the form", func(v view) bool { return v.has("Save") })
	time.Sleep(time.Second)
	for i, field := range form.Fields {
		value := record[field.Label]
		if field.Kind == Dependent {
			time.Sleep(time.Second)
		}
		byKeys := p.random.IntN(2) == 0 && i > 0 && field.Kind != Paged && p.tabTo(field.Label)
		way := "mouse"
		if byKeys {
			way = "keys"
		}
		p.ways = append(p.ways, fmt.Sprint(field.Kind, " by ", way))
		p.enter(field, value, byKeys)
		if field.Kind != Spin && field.Kind != Date { // These may take their text only once they are left.
			p.await(field.Label+" to hold "+value, func(v view) bool { return v.Values[field.Label] == value })
		}
	}
	p.click("Save")
}

func (p *person) enter(field Field, value string, byKeys bool) {
	label := field.Label
	switch field.Kind {
	case Text:
		p.focus(label, byKeys)
		p.typeWithSlip(value)
	case Mask:
		p.focus(label, byKeys)
		p.press("Home")
		p.write(strings.ReplaceAll(value, "-", ""))
	case Spin:
		p.spin(label, value, byKeys)
	case Date:
		p.date(label, value, byKeys)
	case Check:
		p.activate(label, "space", byKeys)
	case Radio:
		p.radio(label, value, byKeys)
	case Search, Suggest:
		p.focus(label, byKeys)
		if byKeys && !p.app.look().has(label+"/text") {
			p.press(p.toolkit.OpenKey)
		}
		p.write(value[:3+p.random.IntN(len(value)-2)])
		p.pick(value, p.random.IntN(2) == 0)
	default:
		p.activate(label, p.toolkit.OpenKey, byKeys)
		p.pick(value, byKeys)
	}
}

// tabTo presses Tab until a field has the keyboard, and reports whether it does.
func (p *person) tabTo(label string) bool {
	for range maxTabs {
		p.press("Tab")
		if p.lookAfresh().Focus == label || p.sees(reaction, func(v view) bool { return v.Focus == label }) {
			return true
		}
	}
	return false
}

func (p *person) focus(label string, focused bool) {
	if !focused {
		p.click(label)
	}
}

func (p *person) activate(label, key string, byKeys bool) {
	if byKeys {
		p.press(key)
		return
	}
	p.click(label)
}

func (p *person) typeWithSlip(text string) {
	if p.random.IntN(3) == 0 {
		p.write(text[:2] + "x")
		p.press("BackSpace")
		text = text[2:]
	}
	p.write(text)
}

// spin types a number, or steps up to it from one.
func (p *person) spin(label, value string, byKeys bool) {
	if p.random.IntN(2) == 0 {
		p.focus(label, byKeys)
		p.press("ctrl+a")
		p.write(value)
		return
	}
	byButton := !byKeys && p.app.look().has(label+"/up")
	if byButton {
		p.point(label) // The buttons may show only under the pointer.
	} else {
		p.focus(label, byKeys)
	}
	p.repeat(func(v view) string { return v.Values[label] }, value, func() {
		if byButton {
			p.click(label + "/up")
		} else {
			p.press("Up")
		}
	})
}

func (p *person) radio(label, value string, byKeys bool) {
	if !byKeys {
		p.click(label + "/" + value)
		return
	}
	places := p.app.look().Places
	key := "Down"
	if at := places[label+"/"+value]; at[0] != places[label][0] && at[1] == places[label][1] {
		key = "Right" // In GTK an arrow moves only its own way.
	}
	p.repeat(func(v view) string { return v.Values[label] }, value, func() { p.press(key) })
}

func (p *person) date(label, value string, byKeys bool) {
	day, err := time.Parse(time.DateOnly, value)
	rig.Check(p.t, err)
	if byKeys && p.toolkit.DateKeys != "" {
		p.write(day.Format(p.toolkit.DateKeys))
		if p.toolkit.DateEnd != "" {
			p.press(p.toolkit.DateEnd)
		}
		return
	}
	if !p.lookAfresh().has("next") {
		p.click(label + "/open")
	}
	p.await("the calendar", func(v view) bool { return v.Month != "" })
	month := day.Format("2006-01")
	p.repeat(func(v view) string { return v.Month }, month, func() {
		p.await("the month", func(v view) bool { return v.Month != "" })
		if p.app.look().Month < month {
			p.click("next")
		} else {
			p.click("previous")
		}
	})
	p.click("day/" + strconv.Itoa(day.Day()))
	p.await("the calendar to close", func(v view) bool { return v.Month == "" })
}

// pick picks from a list that is opening.
func (p *person) pick(value string, byKeys bool) {
	p.await("the list", func(v view) bool { return v.has("list") })
	time.Sleep(reaction)
	// Some lists lose the keyboard as they load, and then only the mouse is left.
	if byKeys && p.reaches(func(v view) string { return v.Active }, value, func() { p.press("Down") }) {
		p.press("Return")
	} else {
		p.repeat(func(v view) string { return v.sight(value) }, value, p.turn)
		p.click("option/" + value)
	}
	p.await("the list to close", func(v view) bool { return !v.has("list") })
}

// turn brings more of a list into view.
func (p *person) turn() {
	if p.app.look().has("more") {
		p.click("more")
		return
	}
	p.point("list")
	p.desktop.Xdotool("click", "5")
}

func (p *person) repeat(part func(view) string, want string, move func()) {
	if !p.reaches(part, want, move) {
		p.t.Fatalf("the person did not get to %q after %v: %+v", want, p.ways, p.app.look())
	}
}

// reaches makes a move until a part of the view is as wanted, and looks after each.
func (p *person) reaches(part func(view) string, want string, move func()) bool {
	for moves, idle := 0, 0; moves < maxMoves && idle < maxIdleMoves; moves++ {
		before := part(p.lookAfresh())
		if before == want {
			return true
		}
		move()
		idle++
		if p.sees(glance, func(v view) bool { return part(v) != before }) {
			idle = 0
		}
	}
	return false
}

// lookAfresh gives a view that the form has drawn since now. The next to come may be on its way already.
func (p *person) lookAfresh() view {
	next := p.app.viewCount() + 1
	within(patience, func() bool { return p.app.viewCount() > next })
	return p.app.look()
}

func (p *person) click(place string) {
	p.point(place)
	time.Sleep(reaction)
	p.desktop.Xdotool("click", "1")
}

// point moves the pointer to something, once that holds still.
func (p *person) point(place string) {
	var at [2]int
	p.await(place, func(v view) bool {
		at = v.Places[place]
		return v.has(place) && p.lookAfresh().Places[place] == at
	})
	p.desktop.Xdotool("mousemove", strconv.Itoa(at[0]), strconv.Itoa(at[1]))
}

func (p *person) press(chord string) {
	time.Sleep(reaction / 2)
	p.desktop.Key(chord)
}

func (p *person) write(text string) {
	p.lookAfresh()
	p.desktop.Xdotool("type", "--delay", fmt.Sprint(keyInterval.Milliseconds()), "--", text)
}

func (p *person) await(what string, holds func(view) bool) {
	if !p.sees(patience, holds) {
		p.t.Fatalf("the person gave up waiting for %s after %v: %+v", what, p.ways, p.app.look())
	}
}

func (p *person) sees(limit time.Duration, holds func(view) bool) bool {
	return within(limit, func() bool { return holds(p.app.look()) })
}

func within(limit time.Duration, holds func() bool) bool {
	const poll = 30 * time.Millisecond
	for end := time.Now().Add(limit); !holds(); time.Sleep(poll) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}
