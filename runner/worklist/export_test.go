package worklist

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

var noted = &bundles.Flow{Params: map[string]bundles.Param{
	"account": {
		Type: bundles.Text,
	},
	"due_date": {Type: bundles.Date},
	"amount":   {Type: bundles.Number},
	"note":     {Type: bundles.Text},
}}

// plantedExport writes a list of payments, and an export of them in one of two countries' customs. It gives what is
// planted for each.
func plantedExport(t testing.TB, seed uint64, size int) (list, export string, want []Finding) {
	r := rand.New(rand.NewPCG(seed, 21))
	customs := []struct{ separator, date, decimal string }{{",", "01/02/2006 15:04", "."}, {";", "2.1.2006", ","}}
	separator := customs[seed%2].separator
	date := customs[seed%2].date
	decimal := customs[seed%2].decimal
	var rows []string
	exported := func(account string, due time.Time, cents int, note string) {
		amount := fmt.Sprintf("%d%s%02d €", cents/100, decimal, cents%100)
		cells := []string{
			strconv.Itoa(len(rows)),
			due.AddDate(0, 0, -3).Format(date),
			note,
			amount,
			due.Format(date),
			account,
		}
		rows = append(rows, strings.Join(cells, separator))
	}
	asked := []string{"account,due_date,amount,note"}
	for i := range size {
		account := fmt.Sprint("A-", r.IntN(size/4))
		due := time.Date(2027, 1, 1+r.IntN(300), 9, 0, 0, 0, time.UTC)
		cents := 100 + r.IntN(900_000)
		note := fmt.Sprint("Rent for unit ", i)
		listed := note
		finding := Once
		if r.IntN(10) == 0 {
			finding = Findings[r.IntN(len(Findings))]
		} else if r.IntN(10) == 0 {
			listed = ""
		}
		asked = append(
			asked,
			fmt.Sprintf("%s,%s,%d.%02d,%s", account, due.Format(time.DateOnly), cents/100, cents%100, listed),
		)
		want = append(want, finding)
		switch {
		case finding == Missing:
			continue
		case finding == Doubled:
			exported(account, due, cents, note)
		case finding == Different && r.IntN(2) == 0:
			cents++
		case finding == Different:
			note += " (east)"
		}
		exported(account, due, cents, strings.ToUpper(note))
	}
	exported("B-1", time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC), 5, "Last year")
	r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	header := strings.Join([]string{"No", "Booked", "Text", "Sum", "Payable", "Payer"}, separator)
	export = file(t, "export.csv", "Open items\n\n"+header+"\n"+strings.Join(rows, "\r\n"))
	return file(t, "list.csv", strings.Join(asked, "\n")), export, want
}

func compared(t testing.TB, flow *bundles.Flow, list, export string, o Options, e ExportOptions) (*Comparison, error) {
	loaded, err := Load(t.Context(), list, flow, o)
	rig.Check(t, err)
	return Compare(t.Context(), loaded, export, e)
}

func TestPlantedFaultsAreFoundInColumnsThatNothingNames(t *testing.T) {
	for seed := range uint64(20) {
		list, export, want := plantedExport(t, seed, 200)
		c, err := compared(t, noted, list, export, Options{}, ExportOptions{})
		rig.Check(t, err)
		for i, item := range c.Items {
			if item.Finding != want[i] || (item.Finding == Different) != (len(item.Differences) == 1) {
				t.Errorf("seed %d, item %d: got %+v, want %s", seed, i, item, want[i])
			}
		}
		if len(c.Unasked) != 1 || !strings.Contains(c.Name(c.Unasked[0]), "Last year") {
			t.Errorf("seed %d: nobody asked for %v", seed, c.Unasked)
		}
	}
}

func TestAValueThatTheExportLacksIsNeverPassedOver(t *testing.T) {
	list := file(t, "list.csv", "account,due_date,amount,note\nA-1,2027-03-14,5,Rent\nA-2,2027-03-15,6,Gas\n")
	for name, export := range map[string]string{
		"export.csv":  "Payer,Due,Sum,Text\nA-1,14 March 2027,5.00,Gas\nA-2,15 March 2027,6.00,Rent\n",
		"export.json": `[{"p": "A-1", "d": "2027-03-14T00:00:00Z", "s": 5.0}, {"p": "A-2", "d": "2027-03-15T00:00:00Z", "s": 6}]`,
	} {
		path := file(t, name, export)
		_, err := compared(t, noted, list, path, Options{}, ExportOptions{})
		if lacking, ok := errors.AsType[*NoColumnError](err); !ok || lacking.Param != "note" {
			t.Errorf("%s gives %v", name, err)
		}
		c, err := compared(t, noted, list, path, Options{}, ExportOptions{Without: []string{"note"}})
		if err != nil || c.Items[0].Finding != Once || c.Items[1].Finding != Once {
			t.Errorf("%s without the note gives %+v, %v", name, c, err)
		}
	}
}

func TestARecordWithLinesIsComparedLineByLine(t *testing.T) {
	flow := &bundles.Flow{Params: map[string]bundles.Param{
		"number": {Type: bundles.Text}, "lines": {Type: bundles.List}, "part": {Type: bundles.Text, List: "lines"},
	}}
	list := file(t, "list.csv", "number,part\nN-1,Bolt\nN-1,Nut\nN-2,Rope\nN-2,Hinge\nN-3,Oil\nN-3,Rag\nN-4,Tape\n")
	export := workbook(
		t,
		[][]any{
			{"Order", "Article"},
			{"N-1", "Nut"},
			{"N-1", "Bolt"},
			{"N-2", "Rope"},
			{"N-4", "Tape"},
			{"N-4", "Gold"},
		},
		func(*excelize.File) error { return nil },
	)
	c, err := compared(t, flow, list, export, Options{GroupBy: []string{"number"}}, ExportOptions{})
	rig.Check(t, err)
	for i, want := range []Finding{Once, Different, Missing, Different} {
		if c.Items[i].Finding != want {
			t.Errorf("item %d is %s, want %s", i+1, c.Items[i].Finding, want)
		}
	}
}

// BenchmarkReconcile has every item in the ledger, as after a run with no database.
func BenchmarkReconcile(b *testing.B) {
	const flow = `version: 2
window: Desk
params: {account: {type: text}, due_date: {type: date}, amount: {type: number}, note: {type: text}}
steps: [{click: {role: button, name: Save}, saves: unchecked}]`
	ctx := b.Context()
	bundle, err := bundles.Parse("pay", bundles.Files{bundles.FlowFile: []byte(flow)})
	rig.Check(b, err)
	for _, size := range []int{500, 100_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			state, err := store.OpenAt(ctx, b.TempDir(), "")
			rig.Check(b, err)
			defer state.Close()
			r := &runner.Runner{Store: state}
			defer r.Close()
			path, export, _ := plantedExport(b, 3, size)
			enterAll(b, r, bundle, path)
			for b.Loop() {
				list, err := Load(ctx, path, &bundle.Flow, Options{})
				rig.Check(b, err)
				c, err := Compare(ctx, list, export, ExportOptions{})
				rig.Check(b, err)
				items, err := (&Reconciliation{r, bundle, list, c, list.ResultsPath()}).Run(ctx)
				if err != nil ||
					!slices.ContainsFunc(items, func(i Reconciled) bool { return i.Outcome == replay.ReadBack }) {
					b.Fatal("nothing was read back: ", err)
				}
			}
		})
	}
}

func enterAll(b *testing.B, r *runner.Runner, bundle *bundles.Bundle, path string) {
	ctx := b.Context()
	list, err := Load(ctx, path, &bundle.Flow, Options{})
	rig.Check(b, err)
	placing := &Placing{Runner: r, List: list, Template: runner.Item{Bundle: bundle}}
	rig.Check(b, placing.Place(ctx))
	earlier := time.Now().Add(-time.Hour)
	for i, key := range placing.keys {
		e := &ledger.Entry{
			ID:     strconv.Itoa(i),
			Key:    key.String(),
			Serial: 1,
			State:  ledger.Done,
			Label:  "pay",
			List:   list.Name,
		}
		e.Values = e.Key
		e.Ended = earlier
		e.SetResult(&verdict.Result{Verdict: verdict.Unverified})
		rig.Check(b, r.Store.AddEntry(ctx, e))
	}
	rig.Check(b, placing.Store(ctx))
}

func TestAFaultIsNeitherHiddenNorTakenForALoss(t *testing.T) {
	for _, c := range []struct{ list, export, want string }{
		{"ordered,shipped 1,1 2,2 3,3", "Ordered,Shipped 1,1 2,0 3,3", "once different once"},
		{"name,urgent Al,yes Bo,yes Cy,yes", "Who,Active,Urgent Al,yes,yes Bo,yes,no Cy,yes,yes", "once different once"},
		{"name,urgent Al,yes Bo,yes Cy,yes", "Who,Aktiv,Eilig Al,yes,yes Bo,yes,no Cy,yes,yes", "may each be urgent"},
		{"name,sum Al,10 Al,20 Bo,30 Cy,40", "Who,Paid Al,10 Al,200 Bo,30 Cy,40", "once different once once"},
		{"name,town,note Al,Rome,x1 Bo,Rome,x2 Cy,Ely,x3 Di,Ely,x4", "A,B,C Bo,Rome,x9 Cy,Ely,x3 Di,Ely,x4", "missing different once once"},
		{"name,town,note Al,Rome,x1 Bo,Ely,x2", ",A,B,C 0,Al,Rome,x1 1,Bo,Ely,x2", "once once"},
		{"name,code Al,1001 Bo,1002 Cy,1003", "A,B Al,1001 Bo,01002 Cy,1003", "once different once"},
		{"name,at Al,2027-03-01T09:00 Bo,2027-03-01T10:00 Cy,2027-03-02T10:00",
			"A,B Al,2027-03-01T09:00 Bo,2027-03-01T22:00 Cy,2027-03-02T10:00", "once different once"},
	} {
		flow := &bundles.Flow{Params: map[string]bundles.Param{}}
		for name := range strings.SplitSeq(strings.Fields(c.list)[0], ",") {
			flow.Params[name] = bundles.Param{Type: bundles.Text}
		}
		list := file(t, "list.csv", strings.ReplaceAll(c.list, " ", "\n"))
		export := file(t, "export.csv", strings.ReplaceAll(c.export, " ", "\n"))
		comparison, err := compared(t, flow, list, export, Options{}, ExportOptions{})
		got := fmt.Sprint(err)
		for i := 0; err == nil && i < len(comparison.Items); i++ {
			got += " " + string(comparison.Items[i].Finding)
		}
		if !strings.HasSuffix(got, " "+c.want) {
			t.Errorf("%s against %s: got %s, want %s", c.list, c.export, got, c.want)
		}
	}
}
