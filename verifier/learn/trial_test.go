package learn_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

// trial learns contracts on one database, and counts what they then stop and what they let by.
type trial struct {
	t      testing.TB
	db     *dbrig.DB
	reader verifier.Reader
	ledger verifier.Ledger
	v      *verifier.Verifier

	writes, stops, excuses, harms, missed int
}

func newTrial(t testing.TB, db *dbrig.DB) *trial {
	reader, err := connect.Open(t.Context(), db.URL)
	Must(t, err)
	tr := &trial{t: t, db: db, reader: reader, ledger: verifier.NewMemoryLedger()}
	tr.v = verifier.New(reader, tr.ledger)
	t.Cleanup(func() { tr.v.Close(); reader.Close(); os.RemoveAll(tr.ledger.IndexDir()) })
	return tr
}

// record makes some actions under a tracker. The capture goes through JSON, as a recording's does.
func (tr *trial) record(actions ...func()) *learn.Capture {
	tracker, err := learn.Track(tr.t.Context(), tr.reader)
	Must(tr.t, err)
	defer tracker.Close()
	for _, act := range actions {
		_, err := tracker.Mark(tr.t.Context())
		Must(tr.t, err)
		act()
	}
	capture, err := tracker.Finish(tr.t.Context())
	Must(tr.t, err)
	data, err := json.Marshal(capture)
	Must(tr.t, err)
	capture = new(learn.Capture)
	Must(tr.t, json.Unmarshal(data, capture))
	return capture
}

// learn gives the contract of a demonstration whose last action is its only save.
func (tr *trial) learn(d learn.Demonstration, actions ...func()) *verifier.Contract {
	tr.t.Helper()
	saves, err := learn.Learn(tr.record(actions...), d)
	Must(tr.t, err)
	if len(saves) != 1 || saves[0].Action != len(actions)-1 {
		tr.t.Fatalf("the saves are %+v", saves)
	}
	return tr.keep(saves[0].Contract)
}

// keep passes a contract through its file.
func (tr *trial) keep(c *verifier.Contract) *verifier.Contract {
	tr.t.Helper()
	path := filepath.Join(tr.t.TempDir(), "contract.yaml")
	Must(tr.t, os.WriteFile(path, c.Marshal(), 0o600))
	if _, trialRun := tr.t.(*testing.B); !trialRun || c.Placeholder() {
		tr.t.Logf("learned:\n%s", c.Marshal())
	}
	c, err := verifier.Load(path)
	Must(tr.t, err)
	return c
}

// answered gives a contract once a person has taken the first answer to each of its questions.
func (tr *trial) answered(c *verifier.Contract) *verifier.Contract {
	tr.t.Helper()
	parse := func(data []byte) (*verifier.Contract, error) { return verifier.Parse(c.Path, data) }
	for len(c.Questions) > 0 {
		choice := &contract.Choice{Question: c.Questions[0].ID, Answer: 1}
		data, err := contract.Revise(c.Marshal(), contract.Revision{Choice: choice, By: contract.Consent("")}, parse)
		Must(tr.t, err)
		c, err = parse(data)
		Must(tr.t, err)
	}
	return tr.keep(c)
}

// pairs are names and values in turn.
type pairs []string

func (p pairs) row() verifier.Row {
	row := verifier.Row{}
	for pair := range slices.Chunk(p, 2) {
		row[pair[0]] = Text(pair[1])
	}
	return row
}

func (p pairs) params(selects ...string) (params []learn.Param) {
	for pair := range slices.Chunk(p, 2) {
		p := learn.Param{Name: pair[0], Value: Text(pair[1]), Selects: slices.Contains(selects, pair[0])}
		params = append(params, p)
	}
	return params
}

func (tr *trial) check(c *verifier.Contract, values pairs, save func()) *verifier.Result {
	tr.t.Helper()
	w := verifier.Write{Contract: c, Params: verifier.Params{Values: values.row()}, Again: true}
	a, err := tr.v.Begin(tr.t.Context(), w)
	Must(tr.t, err)
	defer a.Close()
	Must(tr.t, a.Sending(tr.t.Context()))
	save()
	r, err := a.Check(tr.t.Context())
	Must(tr.t, err)
	return r
}

// correct counts a needless stop unless the write is confirmed. It accepts the first amendment on offer.
func (tr *trial) correct(c *verifier.Contract, values pairs, save func()) {
	tr.t.Helper()
	tr.writes++
	if r := tr.check(c, values, save); r.Verdict != verifier.Confirmed {
		tr.stops++
		tr.t.Logf("needless stop of %q: %s", values, r.Summary())
		if r.Amendment != nil && tr.excuses == 0 {
			tr.excuses++
			Must(tr.t, ledger.Accept(tr.t.Context(), tr.ledger, r.Receipt.CorrelationID, "bookkeeping"))
			edited, err := verifier.Load(c.Path)
			Must(tr.t, err)
			*c = *edited
		}
	}
}

// harm counts a planted harm as missed unless it is stopped for the right cause.
func (tr *trial) harm(name string, cause verdict.Cause, r *verifier.Result) {
	tr.t.Helper()
	tr.harms++
	if !slices.Contains(r.Receipt.Causes, cause) {
		tr.missed++
		tr.t.Errorf("%s: %s %v, want %s: %s", name, r.Verdict, r.Receipt.Causes, cause, r.Summary())
	}
}

// late confirms a write, lets something land afterwards, and gives the result of the next look, as at a list's end.
func (tr *trial) late(c *verifier.Contract, values pairs, save, afterwards func()) *verifier.Result {
	tr.t.Helper()
	began := time.Now()
	if first := tr.check(c, values, save); first.Verdict != verifier.Confirmed {
		tr.t.Fatalf("the write was not confirmed: %s", first.Summary())
	}
	afterwards()
	reopened, err := tr.v.LookAgain(tr.t.Context(), began)
	Must(tr.t, err)
	if len(reopened) == 0 {
		return &verifier.Result{Verdict: verifier.Confirmed}
	}
	return reopened[0].Result
}

// hasty is a contract that does not wait long for an effect that a harm leaves out.
func hasty(c *verifier.Contract) *verifier.Contract {
	quick := *c
	quick.TimeoutS = 0.05
	quick.QuietMS = 20
	return &quick
}

// colleagues each do something at a steady pace until the test ends.
func (tr *trial) colleagues(n int, every time.Duration, act func(colleague, turn int) error) {
	ctx, stop := context.WithCancel(tr.t.Context())
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			for turn, wait := 0, every*time.Duration(i)/time.Duration(n); ; turn, wait = turn+1, every {
				select {
				case <-ctx.Done():
					return
				case <-time.After(wait):
				}
				if err := act(i, turn); err != nil && ctx.Err() == nil {
					tr.t.Errorf("colleague %d: %v", i, err)
					return
				}
			}
		})
	}
	tr.t.Cleanup(func() { stop(); all.Wait() })
}

func (tr *trial) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, n := range map[string]int{
		"correct-writes": tr.writes,
		"needless-stops": tr.stops,
		"excuses":        tr.excuses,
		"planted-harms":  tr.harms,
		"missed-harms":   tr.missed,
	} {
		b.ReportMetric(float64(n), unit)
	}
}

func (tr *trial) sql(statements string) func() { return func() { tr.db.Run(tr.t, statements) } }
