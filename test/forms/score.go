package forms

import (
	"fmt"
	"maps"
	"strings"

	"github.com/reprise/reprise/replay"
)

// run is what came of one replay.
type run struct {
	outcome   replay.Outcome
	reason    string
	submitted []Record
}

// stopped reports whether the run submitted nothing, and said so.
func (r run) stopped() bool {
	return len(r.submitted) == 0 && (r.outcome == replay.Halted || r.outcome == replay.Refused)
}

// Score counts the runs of some forms.
type Score struct {
	Toolkit string
	Forms   int
	// Runs have values that the form takes. Each is Right, Stopped with nothing submitted, or Wrong.
	Runs, Right, Stopped, Wrong int
	// Unoffered runs have a value that no list offers. Those that were Declined stopped, and named that value.
	Unoffered, Declined int
	// Notes say what happened in each run that was neither right nor declined.
	Notes []string
}

func (s *Score) note(about, what string) {
	s.Notes = append(s.Notes, about+": "+strings.Join(strings.Fields(what), " "))
}

func (s *Score) addRun(about string, want Record, r run) {
	switch {
	case r.outcome == replay.Unverified && len(r.submitted) == 1 && maps.Equal(r.submitted[0], want):
		s.Right++
	case r.stopped():
		s.Stopped++
		s.note(about, "stopped: "+r.reason)
	default:
		s.Wrong++
		s.note(about, fmt.Sprintf("WRONG: %s with %q for %q. %s", r.outcome, r.submitted, want, r.reason))
	}
}

func (s *Score) addUnoffered(about, value string, r run) {
	s.Unoffered++
	switch {
	case !r.stopped():
		s.Wrong++
		s.note(about, fmt.Sprintf("WRONG: %s with %q, though %q is not offered", r.outcome, r.submitted, value))
	case strings.Contains(r.reason, fmt.Sprintf("%q", value)):
		s.Declined++
	default:
		s.note(about, fmt.Sprintf("stopped, and not for %q: %s", value, r.reason))
	}
}

// Add adds another score to this one.
func (s *Score) Add(other Score) {
	s.Forms += other.Forms
	s.Runs += other.Runs
	s.Right += other.Right
	s.Stopped += other.Stopped
	s.Wrong += other.Wrong
	s.Unoffered += other.Unoffered
	s.Declined += other.Declined
	s.Notes = append(s.Notes, other.Notes...)
}

// Table sets out scores and their total in Markdown, with the notes below.
func Table(scores []Score) string {
	var text strings.Builder
	text.WriteString("| Toolkit | Forms | Right | Needless stops | Wrong | Declined |\n")
	text.WriteString("| --- | --- | --- | --- | --- | --- |\n")
	total := Score{Toolkit: "Total"}
	for _, s := range scores {
		total.Add(s)
		text.WriteString(s.row())
	}
	return text.String() + total.row() + "\n" + strings.Join(total.Notes, "\n")
}

func (s *Score) row() string {
	return fmt.Sprintf("| %s | %d | %d/%d | %d | %d | %d/%d |\n",
		s.Toolkit, s.Forms, s.Right, s.Runs, s.Stopped, s.Wrong, s.Declined, s.Unoffered)
}
