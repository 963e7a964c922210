package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
)

// A round is a few items. They are run under each of its troubles in turn, and then in peace.
type round struct {
	number   int
	visits   []judge.Visit
	troubles []trouble
	// referrals has the visits' patients referred instead, by a button whose effect no check sees.
	referrals bool
	// sequel, if set, follows a finished list, and may add the extra visit.
	sequel sequel
	extra  judge.Visit
}

// passesInPeace are one for the runner to recover by itself, one for the operator's decisions, and two to spare.
const passesInPeace = 4

func (r round) passes() []trouble { return slices.Concat(r.troubles, make([]trouble, passesInPeace)) }

// trouble is what goes wrong in one pass. The zero value is peace.
type trouble struct {
	lie    clinic.Fault
	dialog string
	fault
	// The fault strikes once so many items have ended and this share of an item's time has gone by.
	after int
	share float64
	// atSave has it strike around the save instead. Only an item that runs by itself says when that is.
	atSave bool
	// lasts is how long the fault stays, unless the run ends first.
	lasts time.Duration
}

// spoilsTheSave reports whether the application writes something other than it was asked to, sooner or later.
func (t trouble) spoilsTheSave() bool {
	return !slices.Contains([]clinic.Fault{"", clinic.Late, clinic.Slow, clinic.DisabledSave}, t.lie)
}

func (t trouble) String() string {
	return fmt.Sprintf("lie %q, dialog %q, fault %q at %.2f (at the save: %v) for %v",
		t.lie, t.dialog, t.name, float64(t.after)+t.share, t.atSave, t.lasts)
}

type planner struct {
	*rand.Rand
	rounds []round
	items  int
}

func newPlanner(seed uint64) *planner { return &planner{Rand: rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](p *planner, from ...T) T { return from[p.IntN(len(from))] }

// patients are easily mixed up.
var patients = []string{
	"MR-1041", "MR-1042", "MR-10420", "MR-1043", "A-10", "A-100", "MR-2017", "MR-2O17", "MR-1048", "MR-1049",
}

// visit plans an item with a reason of its own.
func (p *planner) visit() judge.Visit {
	p.items++
	return judge.Visit{
		MRN:      pick(p, patients...),
		Reason:   fmt.Sprint("Item ", p.items),
		Date:     fmt.Sprintf("2027-%02d-%02d", 1+p.IntN(12), 1+p.IntN(28)),
		Kind:     pick(p, "RTN", "URG", "VAC", "LAB", "TEL"),
		FollowUp: p.IntN(2) == 0,
		Note:     pick(p, "Rest and fluids.", "Left arm.\nNo reaction.", `Zoë's "flu" jab`, "Фельдшер 山田"),
	}
}

// add plans a round, which stays valid until the next is added.
func (p *planner) add(items int, troubles ...trouble) *round {
	r := round{number: len(p.rounds) + 1, troubles: troubles}
	for range items {
		r.visits = append(r.visits, p.visit())
	}
	p.rounds = append(p.rounds, r)
	return &p.rounds[len(p.rounds)-1]
}

func (p *planner) addReferrals(items int, t trouble) {
	t.atSave = false
	r := p.add(items, t)
	r.referrals = true
	for i, patient := range p.Perm(len(patients))[:items] {
		r.visits[i].MRN = patients[patient]
	}
}

func (p *planner) addSequel(items int, s sequel, t trouble) {
	r := p.add(items, t)
	r.sequel = s
	if s != renamed {
		r.extra = p.visit()
	}
}

func (p *planner) strike(f fault, items int, longest time.Duration) trouble {
	return trouble{
		fault: f, after: p.IntN(items), share: p.Float64(), atSave: items == 1 && p.IntN(3) > 0,
		lasts: time.Duration(p.Int64N(int64(longest))).Round(time.Millisecond),
	}
}

// eachOnce plans each fault, each lie and each sequel once, with a harmful dialog and some referrals.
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
	for _, s := range sequels {
		p.addSequel(2, s, trouble{})
	}
	p.add(1, trouble{dialog: pick(p, dialogs...)})
	p.addReferrals(3, p.strike(pick(p, faults...), 2, time.Second))
	return p.rounds
}

// atRandom plans so many items. One round in six has a lie, half of those with a fault on top. Of the rest, some
// meet a harmful dialog, are referrals, have a sequel, or are struck again when they are run again.
// One fault in ten may outlast the runner's waits.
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
			if t.lie != clinic.LateCopy {
				n = 1
			}
			t.atSave = t.atSave && n == 1
			p.add(n, t)
		case p.IntN(10) == 0:
			p.add(n, trouble{dialog: pick(p, dialogs...)})
		case p.IntN(8) == 0:
			p.addReferrals(n, strike(n))
		case n > 1 && p.IntN(3) == 0:
			p.addSequel(n, pick(p, sequels...), strike(n))
		case p.IntN(5) == 0:
			p.add(n, strike(n), strike(n))
		default:
			p.add(n, strike(n))
		}
	}
	return p.rounds
}
