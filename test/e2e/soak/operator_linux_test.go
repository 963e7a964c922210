package soak

import (
	"regexp"
	"strings"
)

// The operator does what the runner's advice says, and looks at the records only where it says so.

var attemptInAdvice = regexp.MustCompile(`verify ledger (?:settle|release) (\w+) `)

// An entry is what the operator can do about one item in the application.
type entry interface {
	exists() bool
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
	case says("or remove it and run"):
		e.remove()
		verb = "release"
	case says("is not in the database"), says("If it is there") && !e.exists():
		verb = "release"
	case !says("If it is there"):
		d.t.Errorf("the operator does not understand %q", advice)
	}
	// A release that is refused leaves the write held, and the next run says more.
	d.Reprise("verify", "ledger", verb, attempt[1], "--reason", "as advised")
	return true
}

// visitEntry is the visit with a reason.
type visitEntry struct {
	desk   *desk
	reason string
}

func (v visitEntry) exists() bool {
	return v.desk.count("SELECT count(*) FROM visit WHERE reason = $1", v.reason) > 0
}

func (v visitEntry) removeCopies() {
	v.delete("id > (SELECT min(id) FROM visit WHERE reason = $1)")
}

func (v visitEntry) remove() { v.delete("true") }

func (v visitEntry) delete(which string) {
	d := v.desk
	if _, err := d.Clinic.DB.Exec("DELETE FROM visit WHERE reason = $1 AND "+which, v.reason); err != nil {
		d.t.Error(err)
	}
	d.tally.Corrected(v.reason, d.findings())
}
