package worklist_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/worklist"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/ledger"
)

const (
	memoFlow = `version: 1
window: Desk
params:
  memo: {type: text}
steps:
  - {type: {param: memo}, into: {role: textbox, label: Memo}}
  - {click: {role: button, name: Save}, identity: {role: heading, name: Payments}, saves: contract.yaml}
`
	memoContract = `version: 1
quiet_ms: 1
timeout_s: 0.05
frame: {database: {}}
effects:
  - kind: record_written
    table: payment
    match:
      memo: {param: memo}
`
	withPayee = "  payee: {type: text}\nsteps:\n  - {type: {param: payee}, into: {role: textbox, label: Payee}}\n"
	payments  = "CREATE TABLE payment (id INTEGER PRIMARY KEY, memo TEXT, payee TEXT)"
)

// office is a drawn application on SQLite, with a bundle and a state folder.
type office struct {
	t     *testing.T
	dir   string
	db    *dbrig.DB
	store *store.Store
	files bundles.Files
	// saving gives the SQL that a save runs in place of its own.
	saving func(memo, own string) string
	// report is the path of the last list's.
	report string
	// overlap is why the last list was refused, or nil.
	overlap *worklist.OverlapError
}

func newOffice(t *testing.T) *office {
	o := &office{t: t, dir: t.TempDir(), db: dbrig.SQLite(t)}
	o.db.Run(t, payments)
	o.files = bundles.Files{bundles.FlowFile: []byte(memoFlow), "contract.yaml": []byte(memoContract)}
	o.saving = func(_, own string) string { return own }
	var err error
	o.store, err = store.OpenAt(t.Context(), t.TempDir(), "")
	rig.Check(t, err)
	t.Cleanup(func() { o.store.Close() })
	return o
}

func (o *office) app() *sketch.Backend {
	const form = `window "Desk"
  heading "Payments"
  textbox label="Memo" ref="memo"
  textbox label="Payee" ref="payee"
  button "Save"`
	app := &sketch.Backend{Draw: func() string { return form }}
	app.Clicked = func(backends.Node) error {
		memo := app.Values["memo"]
		own := fmt.Sprintf("INSERT INTO payment (memo, payee) VALUES ('%s', '%s');", memo, app.Values["payee"])
		o.db.Run(o.t, o.saving(memo, own))
		clear(app.Values)
		return nil
	}
	return app
}

// run writes a file of memos, and runs it with some of the words again, demo, missing, one and batch=NAME. It
// gives each row's outcome, with a star for one that was done before, or else the type of the error.
func (o *office) run(file, memos, options string) string {
	ctx := o.t.Context()
	path := filepath.Join(o.dir, file)
	rig.Check(o.t, os.MkdirAll(filepath.Dir(path), 0o700))
	rows := "memo,payee\n" + strings.ReplaceAll(memos, " ", ",Lee\n") + ",Lee\n"
	rig.Check(o.t, os.WriteFile(path, []byte(rows), 0o600))
	rig.Check(o.t, o.files.Write(filepath.Join(o.dir, "pay")))
	bundle, err := bundles.Load(filepath.Join(o.dir, "pay"))
	rig.Check(o.t, err)
	_, batch, _ := strings.Cut(options, "batch=")
	list, err := worklist.Load(ctx, path, &bundle.Flow, worklist.Options{Batch: batch})
	rig.Check(o.t, err)
	reader, err := connect.Open(ctx, o.db.URL)
	rig.Check(o.t, err)
	defer reader.Close()
	r := &runner.Runner{Store: o.store, Home: o.store.Home(), Database: reader}
	r.Open = func(context.Context, *bundles.Flow) (backends.Backend, error) { return o.app(), nil }
	defer r.Close()

	outcomes := make([]string, list.Len())
	run := &worklist.ListRun{Runner: r, List: list, Results: list.ResultsPath()}
	run.Template = runner.Item{Bundle: bundle, Write: replay.WriteOptions{Again: strings.Contains(options, "again")}}
	run.EnterMissing = strings.Contains(options, "missing")
	if strings.Contains(options, "demo") {
		run.Template.Profile = replay.Demo
	}
	if strings.Contains(options, "one") {
		run.Limit = 1
	}
	run.Ended = func(item *worklist.Item, record *runner.Record, _ worklist.Progress) {
		outcomes[item.Rows[0]] = string(record.Outcome)
		if record.AlreadyDone {
			outcomes[item.Rows[0]] += "*"
		}
	}
	summary, err := run.Run(ctx)
	o.overlap, _ = errors.AsType[*worklist.OverlapError](err)
	if err != nil {
		return fmt.Sprintf("%T", err)
	}
	o.report, err = run.WriteReport(summary, nil)
	rig.Check(o.t, err)
	return strings.TrimSpace(strings.Join(outcomes, " "))
}

func (o *office) want(file, memos, options, want string) {
	o.t.Helper()
	if got := o.run(file, memos, options); got != want {
		o.t.Errorf("%s with %q and %q: got %s, want %s", file, memos, options, got, want)
	}
}

func (o *office) wantPaid(want string) {
	o.t.Helper()
	memos, err := sqlrows.Collect(o.t.Context(), o.db.DB, func(memo *string) []any { return []any{memo} },
		"SELECT memo FROM payment ORDER BY memo")
	if got := strings.Join(memos, " "); got != want || err != nil {
		o.t.Errorf("the database has %q, want %q; %v", got, want, err)
	}
}

func (o *office) edit(file, old, replacement string) {
	o.files[file] = []byte(strings.Replace(string(o.files[file]), old, replacement, 1))
}

const overlaps = "*worklist.OverlapError"

func TestAListIsKnownByItsPlaceAndItsRows(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.want("march.csv", "a b b", "", "verified verified verified")
	o.want("march.csv", "b c a b", "", "verified* verified verified* verified*")
	o.want("march (1).csv", "b c a b", "", overlaps)
	o.want("march (1).csv", "b c a b d", "batch=march", "verified* verified* verified* verified* verified")
	o.want("march (1).csv", "b c a b d", "", "verified* verified* verified* verified* verified*")
	o.want("march (1).csv", "b c A b d", "", overlaps)
	o.wantPaid("a b b c d")
}

func TestNextMonthsFileIsANewList(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.want("jan/export.csv", "rent jan", "", "verified verified")
	o.want("feb/export.csv", "rent feb", "", overlaps)
	o.want("feb/export.csv", "rent feb", "again one", "verified")
	o.want("feb/export.csv", "rent feb", "again", "*worklist.UnfinishedError")
	o.want("feb/export.csv", "rent feb", "", "verified* verified")
	o.want("feb/export.csv", "rent mar", "", overlaps)
	o.want("feb/export.csv", "apr", "", "verified")
	o.want("feb/export.csv", "apr jan", "", overlaps)
	o.want("feb/export.csv", "apr", "again", "verified")
	o.wantPaid("apr apr feb jan rent rent")
}

// wantOverlap checks which list the last file was taken for, and which rows were said to be another's.
func (o *office) wantOverlap(batch string, elsewhere ...int) {
	o.t.Helper()
	if e := o.overlap; e == nil || e.Batch.Name != batch || !slices.Equal(e.Elsewhere, elsewhere) {
		o.t.Errorf("got %v, want the list %q and the rows %v", e, batch, elsewhere)
	}
}

func TestRowsThatWereLeftAndWentInWithAnotherFileAreNotEnteredAgain(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.want("march.csv", "a b c d", "one", "verified")
	o.want("rest.csv", "b c", "", "verified verified")
	o.want("march.csv", "a b c d", "", overlaps)
	o.wantOverlap("march", 3, 4)
	o.want("march.csv", "a b c d e", "", overlaps)
	o.want("march.csv", "a d", "", "verified* verified")
	o.wantPaid("a b c d")
}

func TestARefusalNamesEachRowThatGoingOnWouldEnterAgain(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.want("jan.csv", "rent a b", "", "verified verified verified")
	o.want("feb.csv", "c", "", "verified")
	o.want("both.csv", "rent a b c", "", overlaps)
	o.wantOverlap("jan", 5)
	o.want("feb.csv", "c rent", "", overlaps)
	o.wantOverlap("feb", 3)
	o.want("feb.csv", "c rent", "batch=feb", "verified* verified")
	o.want("feb.csv", "c rent", "", "verified* verified*")
	o.want("jan.csv", "rent a b d", "", "verified* verified* verified* verified")
	o.wantPaid("a b c d rent rent")
}

func TestFinishedRowsOutlastTheProfileTheContractAndTheDatabasesPath(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.want("l.csv", "a", "demo", "unverified")
	o.want("l.csv", "a b", "", "unverified* verified")

	o.edit("contract.yaml", "memo: {param: memo}", "memo: {param: memo}\n      payee: ''")
	moved := dbrig.SQLite(t)
	moved.Run(t, payments+"; INSERT INTO payment VALUES (1, 'a', ''), (2, 'b', '')")
	o.db = moved
	o.want("l.csv", "a b", "", "unverified* verified*")

	o.edit("contract.yaml", "payee: ''", "payee: {param: payee}")
	o.edit(bundles.FlowFile, "steps:\n", withPayee)
	o.want("l.csv", "b c", "", overlaps)
	o.want("l.csv", "c b a b", "", "verified verified* halted verified")
	o.want("copy.csv", "b", "", overlaps)
	o.wantPaid("a b b c")

	o.files = bundles.Files{bundles.FlowFile: []byte(memoFlow), "contract.yaml": []byte(memoContract)}
	o.want("l.csv", "c b a b", "", "*worklist.ReshapedError")
}

func TestRowsThatARestoreRemovedAreNotVerified(t *testing.T) {
	t.Parallel()
	for name, restore := range map[string]func(*office) string{
		"just now": func(o *office) string {
			o.db.Run(t, "DELETE FROM payment WHERE id > 1; INSERT INTO payment VALUES (9, 'x', '')")
			return "reconcile"
		},
		"elsewhere, with its keys given out again": func(o *office) string {
			o.db = dbrig.SQLite(t)
			o.db.Run(t, payments+"; INSERT INTO payment VALUES (1, 'a', ''), (2, 'x', '')")
			return "halted"
		},
	} {
		o := newOffice(t)
		o.want("l.csv", "a b c", "", "verified verified verified")
		outcome := restore(o)
		t.Log(name)
		o.want("l.csv", "a b c", "", "verified* "+outcome+" "+outcome)
		o.want("l.csv", "a b c", "missing", "verified* verified verified")
		o.want("l.csv", "a b c", "missing", "verified* verified* verified*")
		o.wantPaid("a b c x")
	}
}

func TestALateCopyTakesBackItsOwnRowsOutcome(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.saving = func(memo, own string) string {
		if memo == "c" {
			return own + "INSERT INTO payment (memo, payee) VALUES ('a', '')"
		}
		return own
	}
	o.want("l.csv", "a b c", "", "reconcile verified verified")
	held, err := ledger.HeldWrites(t.Context(), o.store)
	rig.Check(t, err)
	o.db.Run(t, "DELETE FROM payment WHERE id = 4")
	rig.Check(t, ledger.Settle(t.Context(), o.store, held[0].ID, "removed the copy"))
	o.want("l.csv", "a b c", "", "settled* verified* verified*")
	results, err := os.ReadFile(filepath.Join(o.dir, "l.results.csv"))
	if !strings.Contains(string(results), "a,Lee,settled,") {
		t.Error(errors.Join(err, errors.New(string(results))))
	}
}

// asReleased stores a list's attempts as earlier releases did: under keys that hold the database and the effects, and
// with no batch. The memos are in the order of their attempts.
func (o *office) asReleased(list string, memos ...string) {
	ctx := o.t.Context()
	bundle, err := bundles.Load(filepath.Join(o.dir, "pay"))
	rig.Check(o.t, err)
	reader, err := connect.Open(ctx, o.db.URL)
	rig.Check(o.t, err)
	defer reader.Close()
	r := &runner.Runner{Store: o.store, Database: reader}
	defer r.Close()
	entries, err := o.store.Entries(ctx, ledger.Filter{})
	rig.Check(o.t, err)
	const forget = `DELETE FROM attempts; DELETE FROM batches; DELETE FROM batch_rows;
		INSERT INTO settings VALUES ('runs_need_batches', ''); DELETE FROM settings WHERE name = 'origins'`
	for i, memo := range memos {
		item := runner.Item{Bundle: bundle, Params: map[string]string{"memo": memo}}
		item.Write.Key = verifier.RowKey(list, 1)
		keys, err := r.Inquire().Keys(ctx, item)
		rig.Check(o.t, err)
		e := entries[len(entries)-1-i]
		e.Key = keys[1]
		e.List = ""
		e.Values = ""
		e.Trace.Record = nil
	}
	_, err = o.store.DB().ExecContext(ctx, forget)
	rig.Check(o.t, err)
	for _, e := range entries {
		rig.Check(o.t, o.store.AddEntry(ctx, e))
	}
}

func TestAListOfAnEarlierReleaseKeepsItsFinishedAndHeldRows(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.saving = func(memo, own string) string {
		if memo == "b" {
			return own + own
		}
		return own
	}
	o.want("march.csv", "a b", "", "verified reconcile")
	o.asReleased("march", "a", "b")

	o.edit("contract.yaml", "table: payment", "table: payment\n    count: 1")
	o.want("renamed.csv", "a b", "", overlaps)
	o.want("next/march.csv", "a z", "", overlaps)
	o.want("march.csv", "b a c", "", "reconcile verified* verified")

	o.edit(bundles.FlowFile, "steps:\n", withPayee)
	o.edit("contract.yaml", "memo: {param: memo}", "memo: {param: memo}\n      payee: {param: payee}")
	o.want("march.csv", "b a c d", "", "reconcile verified* verified* verified")
	o.wantPaid("a b b c d")
}

func TestALongListsResultsHaveEveryRowAndItsReportTheFirst(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	memos := make([]string, 1200)
	for i := range memos {
		memos[i] = fmt.Sprint("memo", i)
	}
	o.want("l.csv", strings.Join(memos, " "), "one", "verified")
	o.want("l.csv", "first "+strings.Join(memos, " "), "one", "verified verified*")
	o.want("copy.csv", strings.Join(memos, " "), "one", overlaps)
	results, err := os.ReadFile(filepath.Join(o.dir, "l.results.csv"))
	rig.Check(t, err)
	if n := strings.Count(string(results), "Not run yet."); n != 1199 {
		t.Errorf("the results have %d rows that were not run, want 1199", n)
	}
	page, err := os.ReadFile(o.report)
	rig.Check(t, err)
	if n := strings.Count(string(page), "Not run yet."); n != 1000 || !strings.Contains(string(page), "199 more") {
		t.Errorf("the report lists %d rows that were not run, want 1000 and a count of the rest", n)
	}
}

// reconcile compares a list with the database's rows, as if they had been exported some time ago.
func (o *office) reconcile(file string, ago time.Duration) string {
	ctx := o.t.Context()
	export := filepath.Join(o.dir, "export.csv")
	rows := o.db.Text(o.t, "SELECT group_concat(id || ';' || memo, char(10)) FROM payment")
	rig.Check(o.t, os.WriteFile(export, []byte("Payments\nNo.;Text\n"+rows), 0o600))
	made := time.Now().Add(-ago)
	rig.Check(o.t, os.Chtimes(export, made, made))
	bundle, err := bundles.Load(filepath.Join(o.dir, "pay"))
	rig.Check(o.t, err)
	list, err := worklist.Load(ctx, filepath.Join(o.dir, file), &bundle.Flow, worklist.Options{})
	rig.Check(o.t, err)
	comparison, err := worklist.Compare(ctx, list, export, worklist.ExportOptions{})
	rig.Check(o.t, err)
	r := worklist.Reconciliation{Bundle: bundle, List: list, Comparison: comparison, Results: list.ResultsPath()}
	r.Runner = &runner.Runner{Store: o.store}
	items, err := r.Run(ctx)
	rig.Check(o.t, errors.Join(err, r.Runner.Close()))
	var said []string
	for _, item := range items {
		said = append(said, string(item.Finding)+":"+string(item.Outcome))
	}
	return strings.Join(said, " ")
}

func TestAnExportProvesOrHoldsWhatNoDatabaseChecked(t *testing.T) {
	o := newOffice(t)
	o.saving = func(memo, own string) string {
		instead := map[string]string{"gas": "SELECT 1", "fuel": own + own}
		return cmp.Or(instead[memo], own)
	}
	o.want("march.csv", "rent gas fuel tax", "demo one", "unverified")
	o.want("march.csv", "rent gas fuel", "demo", "unverified* unverified unverified")
	if got := o.reconcile("march.csv", time.Hour); got != ":unverified :unverified :unverified" {
		t.Errorf("an older export gives %s", got)
	}
	if got := o.reconcile("march.csv", 0); got != "once:read_back missing:reconcile doubled:reconcile" {
		t.Errorf("the export gives %s", got)
	}
	o.want("march.csv", "rent gas fuel", "demo", "read_back* reconcile reconcile")

	o.saving = func(_, own string) string { return own }
	o.db.Run(t, "DELETE FROM payment WHERE id = 3")
	o.want("march.csv", "rent gas fuel", "demo missing", "read_back* unverified reconcile")
	if got := o.reconcile("march.csv", 0); got != "once:read_back once:read_back once:read_back" {
		t.Errorf("once it is put right, the export gives %s", got)
	}
	o.wantPaid("fuel gas rent")

	o.want("april.csv", "heat", "", "verified")
	if got := o.reconcile("april.csv", 0); got != "once:verified" {
		t.Errorf("a write that the database proved is %s", got)
	}
}
