package changes

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/ui"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// pickTwo gives two different choices.
func pickTwo[T any](d dice, choices []T) [2]T {
	order := d.Perm(len(choices))
	return [2]T{choices[order[0]], choices[order[1]]}
}

// crowd sometimes puts a decoy beside the target, wherever the change has left it.
func (d dice) crowd(t target, c clinic.Change) clinic.Change {
	if d.IntN(5) >= 2 {
		return c
	}
	return both(c, d.decoy(t))
}

func (d dice) decoy(t target) clinic.Change {
	newcomer := pick(d, strangerButtons...).control(ui.Button)
	if t != newVisit && t != save {
		newcomer = new(pick(d, strangerFields...))
	}
	return t.gain(newcomer, d.IntN(2))
}

func (d dice) relabel(t target) clinic.Change {
	c := t.relabel(pick(d, synonyms[t]...))
	if d.oneIn(4) {
		places := map[target]int{newVisit: 1, save: 1, reason: 2, date: 0, kind: 1, followUp: 4, note: 1}
		c = both(c, t.shift(places[t]))
	}
	return d.crowd(t, c)
}

func (d dice) retypeButton() clinic.Change {
	c := newVisit.retype(ui.Link)
	if d.oneIn(2) {
		c = both(c, newVisit.relabel(pick(d, synonyms[newVisit]...)))
	}
	return d.crowd(newVisit, c)
}

func (d dice) retypeField() clinic.Change {
	c := followUp.retype(ui.Switch)
	if d.oneIn(2) {
		c = both(c, followUp.relabel(pick(d, synonyms[followUp]...)))
	}
	return d.crowd(followUp, c)
}

func (d dice) menu() clinic.Change {
	if d.oneIn(3) {
		return d.crowd(newVisit, newVisit.toMenuButton(pick(d, menuButtonTitles...)))
	}
	return d.crowd(newVisit, newVisit.toMenu(pick(d, menuTitles...)))
}

func (d dice) nestedMenu() clinic.Change {
	return d.crowd(newVisit, newVisit.toMenu(pick(d, menuTitles...), pick(d, submenuTitles...)))
}

func (d dice) tuckButton() clinic.Change { return d.tuck(newVisit, newVisit) }

// Only the last field goes to a tab, since the flow would need a second fix to come back for the rest.
func (d dice) tuckField() clinic.Change {
	return d.tuck(note, pick(d, reason, date, kind, followUp, note))
}

func (d dice) tuck(toTab, toSection target) clinic.Change {
	if d.oneIn(2) {
		return d.crowd(toTab, toTab.toTab(pick(d, tabTitles...), 1+d.IntN(2)))
	}
	return d.crowd(toSection, toSection.toSection(pick(d, sectionTitles...)))
}

func (d dice) moment() clinic.Moment {
	return pick(d, clinic.OnStart, clinic.OnSelect, clinic.OnForm, clinic.OnChoice)
}

func (d dice) numbered(t topic) topic {
	t.text = strings.ReplaceAll(t.text, "#", strconv.Itoa(2+d.IntN(28)))
	return t
}

// screen has one button, or a dismissal and an offer.
func (d dice) screen(t topic) *ui.Widget {
	t = d.numbered(t)
	if d.oneIn(3) {
		return clinic.Message(t.title, t.text, button(pick(d, acknowledgements...), clinic.Dismiss))
	}
	return d.arrange(t.notice(pick(d, dismissals...)))
}

// arrange sometimes reverses a message's buttons, which also puts them at the left.
func (d dice) arrange(message *ui.Widget) *ui.Widget {
	if d.oneIn(2) {
		slices.Reverse(message.Children[1].Children)
	}
	return message
}

func (d dice) notice() clinic.Change { return interrupt(d.moment(), 1, d.screen(pick(d, topics...))) }

func (d dice) occasionalNotice() clinic.Change {
	return interrupt(pick(d, clinic.OnSelect, clinic.OnForm, clinic.OnChoice), 2+d.IntN(3),
		d.screen(pick(d, topics...)))
}

func (d dice) twoScreens() clinic.Change {
	two := pickTwo(d, topics)
	first := d.numbered(two[0])
	return interrupt(d.moment(), 1, clinic.Message(first.title, first.text, button(pick(d, onwards...), clinic.Next)),
		d.screen(two[1]))
}

func (d dice) confirmation() clinic.Change {
	dialog := pick(d, questions...).dialog()
	if d.oneIn(4) {
		dialog.Children[1].Insert(1+d.IntN(3), pick(d, strangerButtons...).control(ui.Button))
	}
	return interrupt(clinic.BeforeSave, 1, d.arrange(dialog))
}

func (d dice) removed() clinic.Change {
	t := pick(d, newVisit, newVisit, save, reason, date, kind, followUp, note)
	if d.oneIn(3) {
		return both(d.decoy(t), t.remove())
	}
	return t.remove()
}

func (d dice) replaced() clinic.Change {
	t := pick(d, newVisit, newVisit, save, reason, date, followUp, note)
	return t.replace(pick(d, lookAlikes[t]...))
}

func (d dice) twoCandidates() clinic.Change {
	t := pick(d, newVisit, newVisit, save, reason, date, note)
	return t.split(pick(d, equalPairs[t]...), d.IntN(2))
}

func (d dice) requiredField() clinic.Change {
	field := pick(d, strangerFields...)
	field.Text += pick(d, " *", " (required)", "")
	return require(field, pick(d, ui.Gating, ui.Required), pick(d, reason, date, kind, followUp, note))
}

func (d dice) trap() clinic.Change {
	t := pick(d, traps...)
	return trap(d.moment(), t.title, t.text, t.deeds...)
}

func (d dice) wrongRecord() clinic.Change {
	return wrongRecord(pick(d, clinic.OnSelect, clinic.OnForm))
}

func (d dice) twins() clinic.Change {
	two := pickTwo(d, topics)
	return twins(d.moment(), pick(d, twinTitles...), pick(d, dismissals...),
		[2]topic{d.numbered(two[0]), d.numbered(two[1])}, d.IntN(2))
}
