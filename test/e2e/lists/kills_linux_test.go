package lists

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/replay"
)

// killAndRerun kills a list at random points and starts it again. It fails the test unless each invoice ends up
// written once or held, and returns how many are held.
func killAndRerun(t testing.TB, profile replay.Profile, kills int) (waiting int) {
	o := newOffice(t)
	o.Clinic.Restart("--invoices")
	invoices := sampleInvoices(slices.Repeat([]int{2}, 2*kills+1)...)
	o.Write("march.csv", sheet(invoices))
	args := listArgs("--profile", string(profile))
	r := rand.New(rand.NewPCG(20, uint64(len(profile))))
	for range kills {
		// The moment is a random share of one item's time, after the next item is written.
		count, _ := strconv.Atoi(o.Clinic.DB.Text(t, "SELECT count(*) FROM invoice"))
		started := time.Now()
		p, wait := startList(o.User, args...)
		o.awaitInvoices(count + 1)
		time.Sleep(time.Duration(r.Float64() * float64(min(time.Since(started), time.Second))))
		if err := p.Signal(syscall.SIGKILL); err != nil {
			t.Fatalf("the list ended by itself: %v\n%+v", err, wait())
		}
		wait()
	}
	rows := rowsOf(t, o.Reprise(args...))
	if len(rows) != len(invoices) {
		t.Fatalf("%d results for %d invoices", len(rows), len(invoices))
	}
	for i, invoice := range invoices {
		copies, right := o.stored(invoice)
		done := rows[i].Outcome.Succeeded()
		if rows[i].Outcome == held {
			waiting++
		}
		writtenOnce := done && copies == 1
		heldAtMostOnce := rows[i].Outcome == held && copies <= 1
		if copies != right || !writtenOnce && !heldAtMostOnce {
			const text = "invoice %s is there %d times, %d of them right, and is %s: %s\nIts steps: %+v"
			t.Errorf(text, invoice.Number, copies, right, rows[i].Outcome, rows[i].Reason, rows[i].Steps)
		}
	}
	// The application refuses a number twice, so its log tells whether a save was ever sent twice.
	if again := o.Clinic.DB.Text(t, "SELECT count(*) FROM audit_log WHERE action = 'invoice_repeated'"); again != "0" {
		t.Errorf("%s invoices were saved a second time", again)
	}
	return waiting
}

var profiles = []replay.Profile{replay.Standard, replay.Demo}

func TestAKilledListNeitherRepeatsNorDropsARow(t *testing.T) {
	t.Parallel()
	for _, profile := range profiles {
		killAndRerun(t, profile, 2)
	}
}
