package web

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// BenchmarkBrowser times whole runs of the recorded visit, with the record check and the report's pictures.
func BenchmarkBrowser(b *testing.B) {
	d := rig.NewDesktop(b)
	_, files := record(b, d)
	for _, c := range []struct {
		name             string
		attached         bool
		patients, rounds int
	}{{"attached", true, 40, 15}, {"started", false, 40, 7}, {"attached-1000-rows", true, 1000, 5}} {
		b.Run(c.name, func(b *testing.B) {
			browser := chromium.Program(b)
			if c.attached {
				browser, _ = chromium.Start(b, nil)
			}
			n := seat(b, d, dbrig.SQLite(b), files, browser)
			url := serve(n, "--signed-in", "--patients", fmt.Sprint(c.patients))
			var steps, runs []float64
			for i := range c.rounds {
				visit := user.Visit
				visit.MRN = fmt.Sprint("MR-", 1041+i%7)
				visit.Reason = fmt.Sprint("Check-up number ", i)
				visit.FollowUp = true
				start := time.Now()
				run := n.Enter(visit, "--url", url).Want(replay.Verified)
				runs = append(runs, replay.Milliseconds(time.Since(start)))
				for _, s := range run.Steps {
					steps = append(steps, s.MS)
				}
			}
			slices.Sort(steps)
			slices.Sort(runs)
			b.ReportMetric(steps[len(steps)/2], "step-ms")
			b.ReportMetric(steps[len(steps)*9/10], "p90-step-ms")
			b.ReportMetric(runs[len(runs)/2], "run-ms")
		})
	}
}
