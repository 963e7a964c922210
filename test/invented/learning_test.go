package invented_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/test/invented"
	"github.com/reprise/reprise/test/mutation"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

var (
	firstSeed = flag.Uint64("first", 1001, "the first seed of the benchmark")
	seeds     = flag.Uint64("seeds", 100, "how many applications the benchmark invents for each size of history")
)

// outcome is what became of one application's task.
type outcome struct {
	contract *contract.Contract
	// stops say why correct writes were stopped, and unasked those of them that no question was about.
	stops, unasked []string
	writes         int
	mutations      int
	missed         []mutation.Mutation
	// answered is the contract with the answers so far, and unanswerable counts the correct writes that it stopped.
	answered     *contract.Contract
	unanswerable int
}

// answer stands for a person who knows the application: it takes each answer that brings a correct write nearer to
// being confirmed, and never one that leaves something unchecked. It reports whether the write is then confirmed.
func (o *outcome) answer(judge func(*contract.Contract) *verifier.Result) bool {
	faults := func(c *contract.Contract) (n int) {
		if r := judge(c); r.Verdict != verifier.Confirmed {
			for _, reason := range r.Reasons {
				n += max(len(reason.Columns), 1)
			}
		}
		return n
	}
	for fewest := faults(o.answered); fewest > 0; {
		start := o.answered
		for _, c := range strictAnswers(start) {
			if n := faults(c); n < fewest {
				o.answered = c
				fewest = n
			}
		}
		if o.answered == start {
			return false
		}
	}
	return true
}

// strictAnswers gives a contract with each answer to one of its questions, apart from those that weaken it.
func strictAnswers(c *contract.Contract) []*contract.Contract {
	parse := func(data []byte) (*contract.Contract, error) { return contract.Parse("contract.yaml", data) }
	var all []*contract.Contract
	for _, q := range c.Questions {
		for i, answer := range q.Answers {
			if len(answer.Edits) == 0 || answer.Edits[0].Expect == nil {
				continue
			}
			revision := contract.Revision{Choice: &contract.Choice{Question: q.ID, Answer: i + 1}}
			if data, err := contract.Revise(c.Marshal(), revision, parse); err == nil {
				revised, _ := parse(data) // Revise has read it back.
				all = append(all, revised)
			}
		}
	}
	return all
}

// attempt is one application on one database.
type attempt struct {
	t      testing.TB
	app    *invented.App
	db     *dbrig.DB
	reader source.Reader
}

func (a attempt) run(statements []string) {
	a.db.Run(a.t, "BEGIN; "+strings.Join(statements, "; ")+"; COMMIT")
}

// learn shows the task once. The capture and the contract each go through their files.
func (a attempt) learn() *contract.Contract {
	entry := a.app.Demonstration()
	tracker, err := learn.Track(a.t.Context(), a.reader)
	rig.Check(a.t, err)
	defer tracker.Close()
	_, err = tracker.Mark(a.t.Context())
	rig.Check(a.t, err)
	a.run(a.app.Save(entry))
	capture, err := tracker.Finish(a.t.Context(), entry.Texts()...)
	rig.Check(a.t, err)
	data, err := json.Marshal(capture)
	rig.Check(a.t, err)
	capture = new(learn.Capture)
	rig.Check(a.t, json.Unmarshal(data, capture))
	saves, err := learn.Learn(capture, entry.Shown())
	rig.Check(a.t, err)
	if len(saves) != 1 {
		a.t.Fatalf("%d saves were learned in %s", len(saves), a.app)
	}
	c, err := contract.Parse("contract.yaml", saves[0].Contract.Marshal())
	if err != nil {
		a.t.Fatalf("%v in\n%s", err, saves[0].Contract.Marshal())
	}
	return c
}

// write makes a correct save with new values. Until one has been confirmed, it also tries every mutation of it.
func (a attempt) write(o *outcome) {
	ctx := a.t.Context()
	entry := a.app.NextEntry()
	before, err := a.reader.Snapshot(ctx, o.contract.Scope())
	rig.Check(a.t, err)
	defer before.Close()
	watch, err := mutation.Begin(ctx, a.reader, o.contract.Scope())
	rig.Check(a.t, err)
	defer watch.Close()
	observed := verifier.Observed{Contract: o.contract, Params: entry.Params(), Started: time.Now()}
	a.run(a.app.Save(entry))
	after, err := a.reader.Snapshot(ctx, o.contract.Scope())
	rig.Check(a.t, err)
	defer after.Close()
	judge := func(c *contract.Contract) *verifier.Result {
		v := verifier.New(a.reader, verifier.NewMemoryLedger())
		defer v.Close()
		window := verifier.Window{Before: before, After: after, Keep: func() source.Snapshot { return after }}
		observed.Contract = c
		result, err := v.CheckBatch(ctx, window, []verifier.Observed{observed}).Conclude(ctx, 0)
		rig.Check(a.t, err)
		return result
	}
	result := judge(o.contract)
	if (result.Verdict != verifier.Confirmed || o.answered != o.contract) && !o.answer(judge) {
		o.unanswerable++
	}
	o.writes++
	switch {
	case result.Verdict != verifier.Confirmed:
		o.stops = append(o.stops, result.Summary())
		if !slices.ContainsFunc(o.contract.Questions, func(q contract.Question) bool { return isAbout(q, result) }) {
			o.unasked = append(o.unasked, result.Summary())
		}
	case o.mutations == 0:
		report, err := watch.Try(ctx, observed.Params, o.contract)
		rig.Check(a.t, err)
		o.mutations = len(report.Stopped) + len(report.Missed())
		o.missed = report.Missed()
	}
}

// isAbout reports whether a question names a column, or for want of one a table, that stopped a write.
func isAbout(q contract.Question, result *verifier.Result) bool {
	for _, reason := range result.Reasons {
		named := func(column string) bool { return strings.Contains(q.Text, column) }
		if slices.ContainsFunc(reason.Columns, named) ||
			reason.Table != "" && reason.Columns == nil && named(reason.Table) {
			return true
		}
	}
	return false
}

// try learns an application's task from one save, and judges further ones. Every fifth is on PostgreSQL.
func try(t testing.TB, seed uint64, history, writes int) outcome {
	a := attempt{t: t, app: invented.New(seed, history)}
	onServer := seed%5 == 0
	if onServer {
		a.db = dbrig.Postgres(t)
	} else {
		a.db = dbrig.SQLite(t)
	}
	a.run(a.app.Schema(!onServer))
	var err error
	a.reader, err = connect.Open(t.Context(), a.db.URL)
	rig.Check(t, err)
	defer a.reader.Close()
	defer a.db.Close()
	o := outcome{contract: a.learn()}
	o.answered = o.contract
	if o.contract.Placeholder() { // It runs nothing until a question is answered.
		o.writes = writes
		o.unanswerable = writes
		o.stops = slices.Repeat([]string{fmt.Sprint("unplaced: ", o.contract.Untraced())}, writes)
	}
	for o.writes < writes {
		a.write(&o)
	}
	if o.stops != nil || len(o.missed) > 0 {
		t.Logf(
			"seed %d, history %d: %s\n%s%d stops, %d after answers, such as %v\nmissed %v",
			seed,
			history,
			a.app,
			o.contract.Marshal(),
			len(o.stops),
			o.unanswerable,
			o.stops[:min(len(o.stops), 1)],
			o.missed,
		)
	}
	return o
}

func TestWithAHistoryRightWritesPassAndWrongOnesDoNot(t *testing.T) {
	for seed := uint64(1); seed <= 16; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			if o := try(t, seed, 400, 6); o.stops != nil || len(o.missed) > 0 {
				t.Fail()
			}
		})
	}
}

// With ten earlier orders, most customers have one or none, and small keys meet small quantities.
func TestAShortHistoryDoesNotMislead(t *testing.T) {
	for _, seed := range []uint64{5009, 5010, 5014, 5021, 5023} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			if o := try(t, seed, 40, 4); o.stops != nil || len(o.missed) > 0 {
				t.Fail()
			}
		})
	}
}

func TestWithNoHistoryLearningIsStrictAndAsks(t *testing.T) {
	for seed := uint64(1); seed <= 8; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			if o := try(t, seed, 0, 4); o.unasked != nil || len(o.missed) > 0 {
				t.Errorf("stopped with no question: %v", o.unasked)
			}
		})
	}
}

// BenchmarkInventedApplications uses other seeds than the tests, on which learning was developed.
func BenchmarkInventedApplications(b *testing.B) {
	const writes, largest = 10, 100_000
	for _, history := range []int{0, 40, 1000, largest} {
		b.Run(fmt.Sprint(history), func(b *testing.B) {
			count := *seeds
			if history == largest {
				count = (count + 9) / 10
			}
			sums := map[string]int{"applications": int(count)}
			for seed := *firstSeed; seed < *firstSeed+count; seed++ {
				o := try(b, seed, history, writes)
				sums["correct-writes"] += o.writes
				sums["stops"] += len(o.stops)
				sums["unasked-stops"] += len(o.unasked)
				sums["stops-after-answers"] += o.unanswerable
				sums["stopped-applications"] += min(len(o.stops), 1)
				sums["questions"] += len(o.contract.Questions)
				sums["mutations"] += o.mutations
				sums["missed-mutations"] += len(o.missed)
			}
			b.ReportMetric(0, "ns/op")
			for unit, n := range sums {
				b.ReportMetric(float64(n), unit)
			}
		})
	}
}
