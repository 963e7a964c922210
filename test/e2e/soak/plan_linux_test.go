package soak

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
)

// A round is a few items. They are run under each of its troubles in turn, and then in peace.
type round struct {
	number   int
	visits   []judge.Visit
	troubles []trouble
}

// trouble is what goes wrong in one pass. The zero value is peace.
type trouble struct {
	lie clinic.Fault
	fault
	// The fault strikes once so many items have ended and this share of an item's time has gone by.
	after int
	share float64
	// atSave has it strike around the save instead. Only an item that runs by itself says when that is.
	atSave bool
	// lasts is how long the fault stays, unless the run ends first.
	lasts time.Duration
}

func (t trouble) String() string {
	return fmt.Sprintf("lie %q, fault %q at %.2f (at the save: %v) for %v",
		t.lie, t.name, float64(t.after)+t.share, t.atSave, t.lasts)
}

type planner struct {
	*rand.Rand
	rounds []round
	items  int
}

func newPlanner(seed uint64) *planner { return &planner{Rand: rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](p *planner, from ...T) T { return from[p.IntN(len(from))] }

// add plans a round of items, each with a reason of its own, for patients who are easily mixed up.
func (p *planner) add(items int, troubles ...trouble) {
	r := round{number: len(p.rounds) + 1, troubles: troubles}
	for range items {
		p.items++
		r.visits = append(r.visits, judge.Visit{
			MRN: pick(p, "MR-1041", "MR-1042", "MR-10420", "MR-1043", "A-10", "A-100", "MR-2017", "MR-2O17", "MR-1048",
				"MR-1049"),
			Reason:   fmt.Sprint("Item ", p.items),
			Date:     fmt.Sprintf("2027-%02d-%02d", 1+p.IntN(12), 1+p.IntN(28)),
			Kind:     pick(p, "RTN", "URG", "VAC", "LAB", "TEL"),
			FollowUp: p.IntN(2) == 0,
			Note:     pick(p, "Rest and fluids.", "Left arm.\nNo reaction.", `Zoë's "flu" jab`, "Фельдшер 山田"),
		})
	}
	p.rounds = append(p.rounds, r)
}

func (p *planner) strike(f fault, items int, longest time.Duration) trouble {
	return trouble{
		fault: f, after: p.IntN(items), share: p.Float64(), atSave: items == 1 && p.IntN(3) > 0,
		lasts: time.Duration(p.Int64N(int64(longest))).Round(time.Millisecond),
	}
}

// eachOnce plans each fault and each lie once.
func eachOnce(seed uint64) []round {
	p := newPlanner(seed)
	for _, lie := range lies {
		p.add(1, trouble{lie: lie})
	}
	for _, f := range faults {
		t := p.strike(f, 2, time.Second)
		t.after = 0 // A fault that is due late in the last item may find the run over.
		p.add(2, t)
	}
	return p.rounds
}

// atRandom plans so many items. One round in six has a lie, half of those with a fault on top. Of the rest,
// one in five is struck again when it is run again. One fault in ten may outlast the runner's waits.
func atRandom(seed uint64, items int) []round {
	p := newPlanner(seed)
	strike := func(items int) trouble {
		if p.IntN(10) == 0 {
			return p.strike(pick(p, faults...), items, 40*time.Second)
		}
		return p.strike(pick(p, faults...), items, 3*time.Second)
	}
	for p.items < items {
		n := min(pick(p, 1, 1, 2, 3, 4, 7), items-p.items)
		switch {
		case p.IntN(6) == 0:
			t := pick(p, trouble{}, strike(1))
			t.lie = pick(p, lies...)
			p.add(1, t)
		case p.IntN(5) == 0:
			p.add(n, strike(n), strike(n))
		default:
			p.add(n, strike(n))
		}
	}
	return p.rounds
}
