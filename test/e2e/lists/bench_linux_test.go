package lists

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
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

// BenchmarkMillionRows enters one row of the longest list, and then another after the file has changed, with
// the results in a workbook.
func BenchmarkMillionRows(b *testing.B) {
	const mostMB = 300
	n := user.NewNurse(b, dbrig.SQLite(b))
	n.RecordVisit()
	n.Env = append(n.Env, "GOGC=")
	results := []string{"results.csv", "results.xlsx"}
	for i, name := range []string{"first", "changed"} {
		writeVisits(b, filepath.Join(n.Dir, "visits.csv"), 999_999+i)
		cmd := n.Command("run", "visit", "--rows", "visits.csv", "--param", "user=nurse", "--limit", "1",
			"--results", results[i])
		if out := rig.Output(b, cmd); !strings.Contains(out, fmt.Sprint(i+1, " verified, 999998 not run")) {
			b.Fatal(out)
		}
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
		if peak > mostMB {
			b.Errorf("the %s run took %.0f MB, want at most %d", name, peak, mostMB)
		}
		b.ReportMetric(peak, "MB-"+name)
		b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s-"+name)
	}
}

func writeVisits(b *testing.B, path string, rows int) {
	file, err := os.Create(path)
	rig.Check(b, err)
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "mrn,reason,date,type,follow_up,note")
	for i := range rows {
		fmt.Fprintf(out, "MR-%d,Visit %d,2027-03-%02d,Lab work,no,Rest and fluids.\n", 1041+i%6, i, 1+i%28)
	}
	rig.Check(b, errors.Join(out.Flush(), file.Close()))
}

func BenchmarkTwentyKills(b *testing.B) {
	for _, profile := range profiles {
		b.Run(string(profile), func(b *testing.B) { b.ReportMetric(float64(killAndRerun(b, profile, 20)), "held") })
	}
}
