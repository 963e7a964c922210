package worklist

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
)

var (
	payment = &bundles.Flow{Params: map[string]bundles.Param{
		"account": {Type: bundles.Text}, "due_date": {Type: bundles.Date}, "amount": {Type: bundles.Number},
	}}
	invoice = &bundles.Flow{Params: map[string]bundles.Param{
		"number": {Type: bundles.Text}, "paid": {Type: bundles.Boolean}, "lines": {Type: bundles.List},
		"item": {Type: bundles.Text, List: "lines"}, "price": {Type: bundles.Number, List: "lines"},
	}}
)

func file(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	write(t, path, content)
	return path
}

func write(t testing.TB, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// loaded spells a list's values in order of name, or the error.
func loaded(path string, flow *bundles.Flow, o Options) string {
	list, err := Load(context.Background(), path, flow, o)
	if err != nil {
		return err.Error()
	}
	var items []string
	for i := range list.Len() {
		item := list.Item(i)
		items = append(items, strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(item.Params), "map["), "]"))
	}
	return strings.Join(items, "; ")
}

const (
	head  = "account,due_date,amount\n"
	clean = "account:007 amount:1234.5 due_date:2027-03-04; account:Zoë amount:-2 due_date:2027-03-25"
)

func TestAFileAsPeopleSaveItGivesTheCleanFilesValues(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).
		NewEncoder().
		String("account\tdue_date\tamount\r\n007\t2027-03-04\t1234.5\r\nZoë\t2027-03-25\t-2\r\n")
	for name, content := range map[string]string{
		"plain.csv":    head + "007,2027-03-04,1234.5\nZoë,2027-03-25,-2",
		"german.csv":   "\ufeffAccount;Due Date;AMOUNT\r\n007;04.03.2027;1.234,5 €\r\n;;\r\nZoë;25.03.2027;2-\r\n",
		"american.csv": "Payments, March\n\nnote, amount, due-date, account\nx, \"$1,234.5\", 3/4/2027, 007\ny, (2), 3/25/2027 0:00, Zoë\n",
		"british.csv":  "sep=|\naccount|due_date|amount|\n007|04/03/2027|1 234.5|\nZoë|25/03/2027|−2.0|\nTotal||1232.5|\n",
		"words.txt":    "account\tdue_date\tamount\r007\t4th March 2027\t1234.5\rZoë\tMar 25, 2027\t-2\r",
		"wide.tsv":     wide,
		"list.json": `{"count": 2, "rows": [{"account": "007", "Due Date": "2027-03-04T00:00:00Z", "amount": 1.2345e3, "x": {}}, ` +
			`{"amount": "-2", "dueDate": "2027/3/25", "account": "Zoë"}]}`,
		"lines.jsonl": "\ufeff" + `{"account": "007", "due_date": "2027-03-04", "amount": 1234.5}` + "\r\n\r\n" +
			`{"account": "Zo\u00eb", "due_date": "2027-03-25", "amount": -2}`,
	} {
		if got := loaded(file(t, name, content), payment, Options{}); got != clean {
			t.Errorf("%s: %s", name, got)
		}
	}
	o := Options{Encoding: "windows-1252", DateFormat: "DD/MM/YY", Columns: map[string]string{"account": "Konto"}}
	if got := loaded(file(t, "old.csv", "Konto,due_date,amount\n007,4/3/27,1234.5\nZo\xeb,25/03/27,-2"), payment,
		o); got != clean {
		t.Error(got)
	}
}

func TestAFaultNamesItsRowItsColumnAndItsCause(t *testing.T) {
	const good = "a,2027-03-04,1\n"
	for content, want := range map[string]string{
		head + good + "b,2027-03-04\n":                         `row 3, column "amount": the row ends before`,
		head + good + "Lee, Ann,2027-03-04,1\n":                "row 3, column 4: the row has more cells",
		head + good + "Lee, Ann,2027-03-04,\n":                 "row 3, column 4: the row has more cells",
		"acount,due_date,amount\n" + good:                      `no column for account; the nearest to account is "acount"`,
		"account,due_date,amount,Amount\n" + good:              "columns 3 and 4 are both",
		head + "a,03/04/2027,1\n":                              `row 2, column "due_date": "03/04/2027" reads two ways`,
		head + "a,13/04/2027,1\nb,04/13/2027,1\n":              `row 3, column "due_date": the column has dates with the month first`,
		head + "a,3/14/27,1\n":                                 "does not say its century",
		head + "a,2027-02-30,1\n":                              "is not a date",
		head + "a,2027-03-04 09:30,1\n":                        "time of day",
		head + "a,46450,1\n":                                   "is a number, not a date",
		head + "a,2027-03-04,1.234\n":                          `"1.234" reads two ways`,
		head + "a,2027-03-04,15%\n":                            "percentage",
		head + "a,2027-03-04,$1\nb,2027-03-04,€1\n":            "another currency",
		head + "a,2027-03-04,1 2\n":                            "is not a number",
		head + "1.23457E+11,2027-03-04,1\n":                    "has rounded this",
		head + strings.Repeat("9", 1<<17+1) + ",,1\n":          `column "account": it holds more than 128 KB`,
		head + "a,2027-04-03,1\nb,25/03/2027,1\n":              "may have swapped",
		head + "#VALEUR !,,1\n#WERT!,,1\n#¡REF!,,1\n#Н/Д,,1\n": "has 4 faults",
		head + "#N/A,2027-03-04,1\n":                           "spreadsheet's error",
		head + good + "\nZo\xeb,2027-03-04,1\n":                `row 4, column "account": it holds bytes that are not text`,
		head + "\"a\nb\",2027-03-04,1\nc,x,1\n":                `row 3, column "due_date"`,
		head + "\"a,2027-03-04,1\n" + good:                     "row 2, column 1",
		head + good + "Subtotal,,7\n" + good:                   "row 3 looks like a total",
		head:                                                   "no rows",
		"\n":                                                   "empty",
		`[{"account": "a", "due_date": "", "amount": 1}, {"account": "b", "due_date": "", "amout": 1}]`: `row 2, column "amount": the object has no such key`,
		`[{"account": "a", "account": "b", "due_date": "", "amount": 1}]`:                               "more than one value",
		`[{"account": "a", "due_date": "", "amount": 1}`:                                                "unexpected EOF",
	} {
		if got := loaded(file(t, "list.txt", content), payment, Options{}); !strings.Contains(got, want) {
			t.Errorf("%q gave: %s\nwant: %s", content, got, want)
		}
	}
	for want, o := range map[string]Options{
		"given twice":              {Params: map[string]string{"amount": "1"}},
		"takes one of":             {Params: map[string]string{"amout": "1"}},
		"needs a flow with a list": {GroupBy: []string{"account"}},
	} {
		if got := loaded(file(t, "list.csv", head+good), payment, o); !strings.Contains(got, want) {
			t.Errorf("%+v gave: %s", o, got)
		}
	}
}

func TestRowsGroupIntoRecordsWithLines(t *testing.T) {
	const want = `lines:[{"item":"Tape","price":"1.5"},{"item":"Gauze","price":"2"}] number:A paid:true; lines:[] number:B paid:false`
	by := Options{GroupBy: []string{"Number"}}
	for content, o := range map[string]Options{
		"number,paid,item,price\nA,x,Tape,1.5\nB,,,\nA,x,Gauze,2\n":   by,
		"number,paid,item,price\nA,yes,Tape,1.5\n,,Gauze,2\nB,no,,\n": by,
		`[{"number": "A", "paid": true, "item": "x", "lines": [{"item": "Tape", "price": 1.5}, {"item": "Gauze", "price": 2, "number": 9}]}, ` +
			`{"number": "B", "paid": false, "lines": []}]`: {},
	} {
		if got := loaded(file(t, "list.txt", content), invoice, o); got != want {
			t.Errorf("%q gave: %s", content, got)
		}
	}
	path := file(t, "list.csv", "number,paid,item,price\nA,yes,Tape,1\nA,no,Tape,1\n,yes,Tape,1\n")
	for want, o := range map[string]Options{"--group-by COLUMN": {}, "row 2 of the same record": by, "belongs to no record": by} {
		if got := loaded(path, invoice, o); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSortingAFileChangesNoItemsIdentity(t *testing.T) {
	identities := func(rows []string) (all []string) {
		list, err := Load(
			t.Context(),
			file(t, "list.csv", "order,number,paid,item,price\n"+strings.Join(rows, "\n")),
			invoice,
			Options{GroupBy: []string{"order"}},
		)
		if err != nil {
			t.Fatal(err)
		}
		for i := range list.Len() {
			item := list.Item(i)
			all = append(all, item.Key+bundles.NewValues(invoice.Params, item.Params).Stored().Identity())
		}
		return slices.Sorted(slices.Values(all))
	}
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.SliceOfN(rapid.StringMatching(`[a-d],A,no,[xy],[12]\.5`), 1, 8).Draw(r, "rows")
		sorted := rapid.Permutation(rows).Draw(r, "sorted")
		for i := range sorted {
			sorted[i] += "0"
		}
		a := identities(rows)
		b := identities(sorted)
		if !slices.Equal(a, b) || len(slices.Compact(b)) != len(a) {
			r.Fatalf("%q became %q", a, b)
		}
	})
}

func TestAnItemsKeyIsItsListsNameAndItsCountAmongEqualItems(t *testing.T) {
	path := file(t, "March 2027.CSV", head+"a,2027-03-04,1\nb,2027-03-04,1\na,2027-03-04,1.0\n")
	for batch, want := range map[string][]string{
		"":      {`list "march 2027" #1`, `list "march 2027" #1`, `list "march 2027" #2`},
		"Übrig": {`list "Übrig" #1`, `list "Übrig" #1`, `list "Übrig" #2`},
	} {
		list, err := Load(t.Context(), path, payment, Options{Batch: batch})
		if err != nil {
			t.Fatal(err)
		}
		for i := range list.Len() {
			if item := list.Item(i); item.Key != want[i] {
				t.Errorf("item %d has the key %s, want %s", i, item.Key, want[i])
			}
		}
	}
}

func workbook(t testing.TB, rows [][]any, change func(*excelize.File) error) string {
	book := excelize.NewFile()
	path := filepath.Join(t.TempDir(), "list.xlsx")
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	if err := change(book); err != nil {
		t.Fatal(err)
	}
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAWorkbookGivesWhatItsCellsMean(t *testing.T) {
	rows := [][]any{
		{"Payments"},
		{},
		{"Account", "Due date", "Amount"},
		{7, time.Date(2027, 3, 4, 0, 0, 0, 0, time.UTC), 1234.5},
		{"Zoë", "25 March 2027", -2.0000000000000004},
	}
	format := func(cell, code string) func(*excelize.File) error {
		return func(book *excelize.File) error {
			style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			return book.SetCellStyle("Sheet1", cell, cell, style)
		}
	}
	for i, c := range []struct {
		change func(*excelize.File) error
		want   string
	}{
		{format("A4", "000"), clean},
		{format("B4", "d/m/yy"), "due_date:2027-03-04"},
		{format("C4", "#,##0"), "amount:1234.5"},
		{format("C4", "0%"), "percentage"},
		{format("B4", "0"), "is a number, not a date"},
		{func(b *excelize.File) error { return b.SetCellValue("Sheet1", "C4", 1.234) }, "amount:1.234"},
		{func(b *excelize.File) error { return b.SetCellValue("Sheet1", "C4", "1,234") }, "reads two ways"},
		{func(b *excelize.File) error { return b.SetCellValue("Sheet1", "A4", 123456789012345) }, "account:123456789012345 "},
		{func(b *excelize.File) error { return b.MergeCell("Sheet1", "C4", "C5") }, "would be entered for each"},
		{func(b *excelize.File) error { return b.SetRowVisible("Sheet1", 5, false) }, "hides or filters out row 5; add --hidden-rows enter"},
		{func(b *excelize.File) error {
			_ = b.SetCellValue("Sheet1", "C5", nil)
			return b.SetCellFormula("Sheet1", "C5", "C4*2")
		}, "no stored result"},
		{func(b *excelize.File) error { n, _ := b.NewSheet("Copy"); return b.CopySheet(0, n) }, "--sheet"},
	} {
		if got := loaded(workbook(t, rows, c.change), payment, Options{}); !strings.Contains(got, c.want) {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestResultsHoldNoFormulaAndAreNoList(t *testing.T) {
	list, err := Load(
		t.Context(),
		file(t, "list.csv", "account,due_date,amount,reason\n=1+1,,-2,\"a;@SUM(1)\"\n"),
		payment,
		Options{},
	)
	if err != nil {
		t.Fatal(err)
	}
	results := []*result{{outcome: replay.Halted, reason: " +cmd", outputs: map[string]string{"code": "007"}}}
	book := filepath.Join(t.TempDir(), "out.xlsx")
	for _, path := range []string{list.ResultsPath(), book} {
		out := resultsFile{path: path, list: list, results: results, outputs: []string{"code"}}
		if err := out.write(); err != nil {
			t.Fatal(err)
		}
	}
	content, _ := os.ReadFile(list.ResultsPath())
	rows, _ := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(content), "\ufeff"))).ReadAll()
	const want = `[["account" "due_date" "amount" "reason" "outcome" "run_reason" "code" "finished" "run"] ` +
		`["'=1+1" "" "-2" "a;'@SUM(1)" "halted" " '+cmd" "007" "" ""]]`
	if got := fmt.Sprintf("%q", rows); got != want {
		t.Errorf("got %s", got)
	}
	if got := loaded(book, payment, Options{}); got != "account:=1+1 amount:-2 due_date:" {
		t.Errorf("the workbook holds %s", got)
	}
	if got := loaded(list.ResultsPath(), payment, Options{}); !strings.Contains(got, "is a results file") {
		t.Errorf("as a list: %s", got)
	}
}
