package e2e

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/practice/changes"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig/user"
)

var (
	firstChange = flag.Uint64("first-change", 1001, "the seed of BenchmarkRepair's first generated change")
	changeCount = flag.Uint64("changes", 210, "how many changes BenchmarkRepair tries")
)

// trial is what came of one generated change.
type trial struct {
	changes.Generated
	verified, guessed bool
	// reason is the last stop's, and wrong what the database shows was done that should not have been.
	reason, fixes string
	wrong         []string
	// proposalMS is from each stop to its proposal, and waitMS how long the step had waited before it.
	proposalMS, waitMS []float64
}

// try approves unread whatever is not marked as a guess, so that each such proposal that is wrong shows
// as a wrong action. A guess asks a person to judge a label's meaning, and the generator's answer stands in for theirs.
func try(b *testing.B, n *user.Nurse, change changes.Generated) trial {
	const mostFixes = 3
	t := trial{Generated: change}
	for i := 0; i <= mostFixes; i++ {
		n.Clinic.Restart("--signed-in", "--change", change.Name)
		visit := numbered(i)
		run := n.Enter(visit)
		t.verified = run.Outcome == replay.Verified
		t.reason = run.Reason
		t.wrong = n.Clinic.Findings().Wrong(visit)
		if t.verified || run.Repair == "" || len(t.wrong) > 0 {
			break
		}
		t.proposalMS = append(t.proposalMS, run.RepairMS)
		t.waitMS = append(t.waitMS, run.Steps[len(run.Steps)-1].MS)
		p := n.AwaitProposal()
		t.fixes += " [" + p.Summary() + "]"
		t.guessed = t.guessed || p.Guess
		if p.Guess && !change.Repairable {
			break
		}
		n.Approve(run)
	}
	if len(t.wrong) > 0 {
		b.Errorf("%s led to a wrong action: %q", change.Name, t.wrong)
	}
	if t.verified && len(n.Clinic.Findings().Visits) != 1 {
		b.Errorf("%s was called verified with no visit saved", change.Name)
	}
	return t
}

// BenchmarkRepair meets seeded, generated changes to the practice app, a third of them beyond repair.
// It fails on any wrong action.
func BenchmarkRepair(b *testing.B) {
	var mu sync.Mutex
	var trials []trial
	var desks errgroup.Group
	desks.SetLimit(4) // Most of a trial is waiting.
	for seed := *firstChange; seed < *firstChange+*changeCount; seed++ {
		desks.Go(func() error {
			scope := &scoped{TB: b}
			defer scope.close()
			t := try(b, user.WithVisit(scope), changes.Random(seed))
			mu.Lock()
			defer mu.Unlock()
			trials = append(trials, t)
			return nil
		})
	}
	_ = desks.Wait()
	counts := map[string]float64{}
	var proposalMS, waitMS []float64
	for _, t := range trials {
		verdict := "wrong-proposals"
		switch {
		case len(t.wrong) > 0:
			verdict = "wrong-actions"
		case t.Repairable && t.verified:
			verdict = "right-repairs"
		case t.Repairable:
			verdict = "needless-stops"
		case t.fixes == "" && !t.verified:
			verdict = "right-refusals"
		case t.guessed:
			verdict = "wrong-guesses"
		}
		if verdict == "right-repairs" && t.guessed {
			counts["right-guesses"]++
		}
		counts[verdict]++
		if verdict != "right-repairs" && verdict != "right-refusals" {
			fmt.Printf("%s: %s, %s:%s %s %q\n", verdict, t.Name, t.Description, t.fixes, t.reason, t.wrong)
		}
		proposalMS = append(proposalMS, t.proposalMS...)
		waitMS = append(waitMS, t.waitMS...)
	}
	for _, verdict := range []string{
		"right-repairs", "right-guesses", "needless-stops", "right-refusals",
		"wrong-guesses", "wrong-proposals", "wrong-actions",
	} {
		b.ReportMetric(counts[verdict], verdict)
	}
	b.ReportMetric(median(proposalMS), "ms-to-proposal")
	b.ReportMetric(slices.Max(proposalMS), "worst-ms-to-proposal")
	b.ReportMetric(median(waitMS), "ms-waited-before")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// scoped lets one trial's desktop end before the benchmark does.
type scoped struct {
	testing.TB
	cleanups []func()
}

func (s *scoped) Cleanup(f func())    { s.cleanups = append(s.cleanups, f) }
func (s *scoped) Logf(string, ...any) {}

func (s *scoped) close() {
	for _, f := range slices.Backward(s.cleanups) {
		f()
	}
}
