package lists

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig/user"
)

var resident = regexp.MustCompile(`VmRSS:\s+(\d+)`)

// measured runs a list that must verify every item, and reports its pace and its memory: the median
// of the second tenth of its time, and of the last.
func measured(b *testing.B, u *user.User, items int, args []string) {
	started := time.Now()
	p, wait := startList(u, args...)
	var samples []float64
	for running := true; running; {
		select {
		case <-p.Done():
			running = false
		case <-time.After(250 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
			if m := resident.FindSubmatch(status); m != nil {
				kb, _ := strconv.ParseFloat(string(m[1]), 64)
				samples = append(samples, kb/1024)
			}
		}
	}
	b.ReportMetric(float64(items)/time.Since(started).Minutes(), "items/min")
	wantOutcomes(b, wait(), 0, verified(items)...)
	tenth := len(samples) / 10
	median := func(part []float64) float64 { return slices.Sorted(slices.Values(part))[len(part)/2] }
	b.ReportMetric(median(samples[tenth:2*tenth]), "MB-early")
	b.ReportMetric(median(samples[len(samples)-tenth:]), "MB-late")
}

// cycle gives n counts that go round the given ones.
func cycle(n int, counts ...int) []int { return slices.Repeat(counts, n)[:n] }

func BenchmarkInvoices(b *testing.B) {
	for _, n := range []int{48, 500} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			o := newOffice(b)
			o.Clinic.Restart("--invoices")
			invoices := sampleInvoices(cycle(n, 1, 2, 1, 3)...)
			o.Write("march.csv", sheet(invoices))
			measured(b, o.User, n, listArgs())
			o.wantStored(invoices...)
		})
	}
}

func BenchmarkTrytonParties(b *testing.B) {
	for _, n := range []int{15, 100} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			c := newClerk(b)
			parties := c.parties(cycle(n, 1, 0, 2, 1, 3)...)
			measured(b, c.User, n, partyArgs)
			c.wantParties(parties)
		})
	}
}

func BenchmarkTwentyKills(b *testing.B) {
	for _, profile := range profiles {
		b.Run(string(profile), func(b *testing.B) { b.ReportMetric(float64(killAndRerun(b, profile, 20)), "held") })
	}
}
