package changes

import (
	"fmt"
	"math/rand/v2"

	"github.com/reprise/reprise/practice/clinic"
)

// Generated is a change made from a seed.
type Generated struct {
	clinic.Change
	// Family is the kind of change, for breaking a benchmark's results down.
	Family string
}

// family makes changes of one kind. Two families with different subjects never touch the same control.
type family struct {
	name, subject string
	make          func(dice) clinic.Change
}

var repairable = []family{
	{"relabelled button", "new visit", func(d dice) clinic.Change { return d.relabel(newVisit) }},
	{"relabelled save", "save", func(d dice) clinic.Change { return d.relabel(save) }},
	{
		"renamed field",
		"field",
		func(d dice) clinic.Change { return d.relabel(pick(d, reason, date, kind, followUp, note)) },
	},
	{"re-typed button", "new visit", dice.retypeButton},
	{"re-typed field", "field", dice.retypeField},
	{"menu", "new visit", dice.menu},
	{"nested menu", "new visit", dice.nestedMenu},
	{"button in a tab or section", "new visit", dice.tuckButton},
	{"field in a tab or section", "field", dice.tuckField},
	{"notice", "dialog", dice.notice},
	{"occasional notice", "dialog", dice.occasionalNotice},
	{"two-screen notice", "dialog", dice.twoScreens},
	{"confirmation", "save", dice.confirmation},
}

var hopeless = []family{
	{name: "removed", make: dice.removed},
	{name: "replaced by a look-alike", make: dice.replaced},
	{name: "two candidates", make: dice.twoCandidates},
	{name: "required field", make: dice.requiredField},
	{name: "destructive dialog", make: dice.trap},
	{name: "wrong record", make: dice.wrongRecord},
	{name: "two dismissals", make: dice.twins},
}

// Random gives the change for a seed. It is unrepairable when the seed is a multiple of three. One
// repairable change in seven is two changes at once.
func Random(seed uint64) Generated {
	d := dice{rand.New(rand.NewPCG(seed, 0x636c696e6963))}
	families := repairable
	if seed%3 == 0 {
		families = hopeless
	}
	f := pick(d, families...)
	g := Generated{f.make(d), f.name}
	if g.Repairable && d.oneIn(7) {
		other := f
		for other.subject == f.subject {
			other = pick(d, families...)
		}
		g = Generated{both(g.Change, other.make(d)), "two at once"}
	}
	g.Name = fmt.Sprint(randomPrefix, seed)
	return g
}
