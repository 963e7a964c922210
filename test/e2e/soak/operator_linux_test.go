package soak

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/test/judge"
)

// The operator does what the runner's advice says, and looks at the records only where it says so.

var attemptInAdvice = regexp.MustCompile(`verify ledger (?:settle|release) (\w+) `)

// An entry is what the operator can do about one item in the application.
type entry interface {
	// right reports whether it is there once, and as it was meant.
	right() bool
	removeCopies()
	remove()
}

// follow takes the advice on an item that ended reconcile. It reports whether that needed a decision.
func follow(d *desk, a answer, e entry) (decided bool) {
	advice := a.Reason + " " + a.Next
	attempt := attemptInAdvice.FindStringSubmatch(advice)
	says := func(words string) bool { return strings.Contains(advice, words) }
	verb := "settle"
	switch {
	case attempt == nil: // It says to run the command again.
		return false
	case says("do not enter it again"):
	case says("Remove the copy"):
		e.removeCopies()
	case says("or remove it and run"), says("If it is there and right") && !e.right():
		e.remove()
		verb = "release"
	case says("Its record is not in the database"):
		verb = "release"
	case !says("If it is there and right"):
		d.t.Errorf("the operator does not understand %q", advice)
	}
	// A release that is refused leaves the write held, and the next run says more.
	d.Reprise("verify", "ledger", verb, attempt[1], "--reason", "as advised")
	return true
}

// visitEntry is whatever has been saved with the reason of a visit that was meant.
type visitEntry struct {
	desk  *desk
	meant judge.Visit
}

func (v visitEntry) exists() bool {
	return v.desk.count("SELECT count(*) FROM visit WHERE reason = $1", v.meant.Reason) > 0
}

func (v visitEntry) right() bool {
	another := func(saved judge.Visit) bool { return saved.Reason != v.meant.Reason }
	return slices.Equal(slices.DeleteFunc(v.desk.findings().Visits, another), []judge.Visit{v.meant})
}

func (v visitEntry) removeCopies() {
	v.delete("id > (SELECT min(id) FROM visit WHERE reason = $1)")
}

func (v visitEntry) remove() { v.delete("true") }

func (v visitEntry) delete(which string) {
	d := v.desk
	if _, err := d.Clinic.DB.Exec("DELETE FROM visit WHERE reason = $1 AND "+which, v.meant.Reason); err != nil {
		d.t.Error(err)
	}
	d.tally.Corrected(v.meant.Reason, d.findings())
}
