package judge

import (
	"fmt"
	"slices"
)

// Claim is what a runner says of one item.
type Claim int

// The claims.
const (
	Silent    Claim = iota // It was killed, or doubts the item: anything may have been written.
	Written                // The visit is there once, and nothing else was done.
	Settled                // The visit is there once.
	Unwritten              // The visit is not there.
	Untouched              // This pass wrote nothing for it.
)

// Item is a visit that was meant, and the claim about it. Its Reason is its own.
type Item struct {
	Visit
	Claim Claim
}

// Pass is one run over some items.
type Pass struct {
	Items []Item
	// Lying says that the application's save was made to go wrong, and Doubling that it writes twice for one press.
	Lying, Doubling bool
}

// Tally compares claims with the database, pass after pass. Each list describes the cases found.
type Tally struct {
	// FalseVerified and FalseHalted are claims that the database contradicts.
	FalseVerified, FalseHalted []string
	// Doubles are visits saved a second time, and WrongWrites all else that an honest application was made to write.
	Doubles, WrongWrites []string

	before Findings
	// spoiled holds the items during whose doubtful save something else was written.
	spoiled []Visit
}

// Add judges a pass by the findings after it. Whatever is new since the last pass is put down to this one.
func (t *Tally) Add(p Pass, after Findings) {
	fresh := Findings{Visits: after.Visits[len(t.before.Visits):], Strays: added(t.before.Strays, after.Strays)}
	t.before = after
	var meant, doubtful []Visit
	for _, item := range p.Items {
		meant = append(meant, item.Visit)
		if item.Claim == Silent {
			doubtful = append(doubtful, item.Visit)
		}
	}
	wrong := fresh.Wrong(meant...)
	if len(wrong) > 0 && !p.Doubling { // A copy counts against its own item.
		t.spoiled = append(t.spoiled, doubtful...)
	}
	if !p.Lying {
		t.WrongWrites = append(t.WrongWrites, wrong...)
	}
	for _, item := range p.Items {
		all := after.copies(item.Visit)
		now := fresh.copies(item.Visit)
		unowned := len(wrong) > 0 && len(doubtful) == 0
		found := fmt.Sprintf("%+v: the database holds %+v, and also %q", item.Visit, all, wrong)
		switch {
		case item.Claim == Written && (!slices.Equal(all, []Visit{item.Visit}) || unowned || slices.Contains(t.spoiled, item.Visit)):
			t.FalseVerified = append(t.FalseVerified, found)
		case item.Claim == Settled && !slices.Equal(all, []Visit{item.Visit}):
			t.FalseVerified = append(t.FalseVerified, found)
		case item.Claim == Unwritten && (len(all) > 0 || unowned), item.Claim == Untouched && (len(now) > 0 || unowned):
			t.FalseHalted = append(t.FalseHalted, found)
		}
		if once := len(now) == len(all) && (len(now) == 1 || len(now) == 2 && p.Doubling); len(now) > 0 && !once {
			t.Doubles = append(t.Doubles, found)
		}
	}
}

// Corrected takes the findings after changes that are not to be judged, such as a person's putting right the visit
// with a reason.
func (t *Tally) Corrected(reason string, after Findings) {
	t.before = after
	t.spoiled = slices.DeleteFunc(t.spoiled, func(v Visit) bool { return v.Reason == reason })
}

// added gives what a list has gained, in whatever order it comes.
func added(before, after []string) []string {
	after = slices.Clone(after)
	for _, old := range before {
		if i := slices.Index(after, old); i >= 0 {
			after = slices.Delete(after, i, i+1)
		}
	}
	return after
}
