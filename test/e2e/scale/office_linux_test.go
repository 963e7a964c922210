package scale

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
	"github.com/reprise/reprise/verifier/ledger"
)

// office is a nurse at the practice app, with a history. She has the bundle "visit" as it was recorded,
// "long" with its size's steps, and the list rows.csv.
type office struct {
	*user.Nurse
	size
	b     *testing.B
	store *store.Store
	// oldest is the id of her first run, and fix that of a proposal for "long".
	oldest, fix string
	entered     int
}

// newOffice keeps the state in SQLite, or at a PostgreSQL address.
func newOffice(b *testing.B, s size, address string) *office {
	o := &office{Nurse: user.NewNurse(b, dbrig.SQLite(b)).GiveVisit(), size: s, b: b}
	o.Env = append(o.Env, "REPRISE_STORE="+address)
	var err error
	o.store, err = store.OpenAt(b.Context(), o.State, address)
	rig.Check(b, err)
	b.Cleanup(func() { _ = o.store.Close() })
	o.copyLong("long")
	o.Write("rows.csv", rows(s.rows))

	o.Clinic.Restart("--signed-in", "--change", "relabel-button")
	o.fix = o.Run("long", o.next()).Want(replay.Halted).Repair
	o.Clinic.Restart("--signed-in")
	o.copyRun(&o.Run("visit", o.next()).Want(replay.Verified).Record)
	o.copyFix()
	return o
}

// copyLong writes the recorded bundle with more steps, which type into one field before it gets its value.
func (o *office) copyLong(name string) {
	const recorded, reason = 8, "  - type: {param: reason}\n"
	var drafts strings.Builder
	for i := range o.steps - recorded {
		fmt.Fprintf(&drafts, "  - type: %s\n    into: {role: textbox, label: Reason}\n", word("Draft", i))
	}
	o.Write(name+"/flow.yaml", strings.Replace(o.Read("visit/flow.yaml"), reason, drafts.String()+reason, 1))
	for _, file := range []string{"contract.yaml", "screens.json"} {
		o.Write(name+"/"+file, o.Read("visit", file))
	}
}

func rows(count int) string {
	var lines strings.Builder
	lines.WriteString("user,mrn,reason,date,type,follow_up,note\n")
	for i := range count {
		fmt.Fprintf(&lines, "nurse,MR-%d,%s,2027-03-09,Vaccination,no,Left arm.\n", 1041+i%6, word("Listed", i))
	}
	return lines.String()
}

// next gives the values of a visit that has not been entered.
func (o *office) next() user.Params {
	o.entered++
	return user.VisitParams(user.Visit).With("reason", word("Visit", o.entered)).With("note", "Left arm.")
}

// copyRun fills the store with earlier copies of a real run, and of its entry in the ledger.
func (o *office) copyRun(run *runner.Record) {
	ctx := o.b.Context()
	entries, err := o.store.Entries(ctx, ledger.Filter{ID: run.Attempt})
	rig.Check(o.b, err)
	for entry, i := entries[0], 0; i < o.runs; i++ {
		run.Started = run.Started.Add(-time.Minute)
		run.ID = runner.NewID(run.Started)
		entry.ID = fmt.Sprint("copy", i)
		entry.Key = run.ID
		entry.Run = run.ID
		entry.RecheckDue = time.Time{}
		entry.Started = run.Started
		entry.Updated = run.Started
		entry.Ended = run.Started
		rig.Check(o.b, o.store.PutRun(ctx, run))
		rig.Check(o.b, o.store.AddEntry(ctx, entry))
	}
	o.oldest = run.ID
}

// stops are the stops of every other copied proposal. They differ at each letter, so a terminal is sent either whole.
var stops = [2]string{"abcdefghijkl", "mnopqrstuvwx"}

// copyFix fills the store with earlier copies of a real proposal, evidence and all.
func (o *office) copyFix() {
	fix := o.proposal()
	fix.Created = fix.Created.Add(-time.Hour)
	for i := range o.proposals {
		fix.ID = fmt.Sprintf("%08x", i)
		fix.Revision = 0
		fix.Created = fix.Created.Add(time.Second)
		fix.Stop = "At " + stops[i%2]
		rig.Check(o.b, o.store.PutProposal(o.b.Context(), fix))
	}
}

func (o *office) proposal() *repair.Proposal {
	fix, err := o.store.Proposal(o.b.Context(), o.fix)
	rig.Check(o.b, err)
	return fix
}

// reopened makes the real proposal wait for a decision again.
func (o *office) reopened() *repair.Proposal {
	fix := o.proposal()
	fix.State = repair.Pending
	rig.Check(o.b, o.store.PutProposal(o.b.Context(), fix))
	return fix
}

// do runs a command that must succeed, and says how long it took.
func (o *office) do(args ...string) time.Duration {
	cmd := o.Command(args...)
	return timed(func() { rig.Output(o.b, cmd) })
}

// enter runs a bundle, and gives the time that it took less the quiet period.
func (o *office) enter(bundle string) time.Duration {
	var run *user.Result
	took := timed(func() { run = o.Run(bundle, o.next()).Want(replay.Verified) })
	return took - time.Duration(run.QuietMS*float64(time.Millisecond))
}

func (o *office) inTerminal(args ...string) *terminal {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	rig.Check(o.b, err)
	rig.Check(o.b, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	rig.Check(o.b, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: 160, Row: 50}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	rig.Check(o.b, err)
	theirs, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	rig.Check(o.b, err)
	defer theirs.Close()
	cmd := o.Command(args...)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color", "COLORTERM=truecolor", "LC_ALL=C.UTF-8")
	cmd.Stdin = theirs
	cmd.Stdout = theirs
	cmd.Stderr = theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	rig.Check(o.b, cmd.Start())
	return &terminal{os.NewFile(uintptr(fd), "terminal"), o.b, cmd}
}
