package worklist

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/reprise/reprise/bundles"
)

// edit is a change to a workbook's first sheet.
type edit func(*excelize.File) error

func set[T any](cell string, value T, format string) edit {
	return func(book *excelize.File) error {
		if err := book.SetCellValue("Sheet1", cell, value); err != nil || format == "" {
			return err
		}
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		return errors.Join(err, book.SetCellStyle("Sheet1", cell, cell, style))
	}
}

func merge(from, to string) edit {
	return func(book *excelize.File) error { return book.MergeCell("Sheet1", from, to) }
}

func hide(row int) edit {
	return func(book *excelize.File) error { return book.SetRowVisible("Sheet1", row, false) }
}

func addSheet(header ...string) edit {
	return func(book *excelize.File) error {
		_, err := book.NewSheet("April")
		return errors.Join(err, book.SetSheetRow("April", "A1", &header))
	}
}

func edited(t *testing.T, rows [][]any, edits ...edit) string {
	return workbook(t, rows, func(book *excelize.File) (err error) {
		for _, e := range edits {
			err = errors.Join(err, e(book))
		}
		return err
	})
}

var twoPayments = [][]any{{"account", "due_date", "amount"}, {"Ada", "2027-03-04", 5}, {"Bob", "2027-03-25", 7}}

func TestAWorkbookThatWouldBeMisreadNamesTheCause(t *testing.T) {
	thirdOfApril := time.Date(2027, 4, 3, 0, 0, 0, 0, time.UTC)
	for want, edits := range map[string][]edit{
		"may have swapped day and month":     {set("B2", thirdOfApril, "mm/dd/yyyy"), set("B3", "25/03/2027", "")},
		"may have taken thousands":           {set("C2", 1.234, ""), set("C3", "2.000,50", "")},
		`"07:30" is a time`:                  {set("C2", 0.3125, "hh:mm")},
		`"7" is a time`:                      {set("C2", 0.3125, "[h]")},
		"has made a date of this number":     {set("C2", thirdOfApril, "d.mmm")},
		"is a number, not a date":            {set("B2", 0, "dd.mm.yyyy")},
		"would be entered for each":          {set("A2", 12.5, ""), merge("A2", "A3")},
		"dates before March 1900":            {set("B2", 42, "dd.mm.yyyy")},
		"and as the 23.7881 that it holds":   {set("C2", 19.99*1.19, "0.00")},
		"amount:1234.7881":                   {set("C2", 1234.7881, "#,##0.00000")},
		"keeps 15 digits":                    {set("A2", 4111111111111111.0, "0")},
		"another currency than the €":        {set("C2", 5, `0.00 [$€-407]`), set("C3", 7, `[$$-409]0.00`)},
		"another currency than the EUR":      {set("C2", 5, `0 "EUR"`), set("C3", 7, `0 "CHF"`)},
		"merged with the cell to its left":   {merge("A2", "C2")},
		"has 2 faults":                       {set("A2", "#NV", ""), set("A3", "Err:502", "")},
		"but for the spelling of amount":     {addSheet("account", "due_date", "amuont")},
		"account:Ada amount:5":               {addSheet("account", "holder", "bank")},
		"account:Ada amount:7":               {merge("A2", "A3")},
		"account:#1 seller amount:5":         {set("A2", "#1 seller", "")},
		"it hides or filters out rows 2 and": {hide(2), hide(3)},
	} {
		if got := loaded(edited(t, twoPayments, edits...), payment, Options{}); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}

func TestAHalfConvertedColumnIsRefusedHoweverItWasWritten(t *testing.T) {
	thirdOfApril := time.Date(2027, 4, 3, 0, 0, 0, 0, time.UTC)
	path := edited(t, twoPayments, set("B2", thirdOfApril, "mm/dd/yy"), set("B3", "25/03/27", ""))
	if got := loaded(path, payment, Options{DateFormat: "DD/MM/YY"}); !strings.Contains(got, "may have swapped") {
		t.Errorf("with a short year: %s", got)
	}
	for _, stored := range []float64{1.2, 2, 1234} {
		path := edited(t, twoPayments, set("C2", stored, ""), set("C3", "12,50", ""))
		if got := loaded(path, payment, Options{}); !strings.Contains(got, "may have taken thousands") {
			t.Errorf("with %v: %s", stored, got)
		}
	}
}

func TestAResultThatItsWriterNeverComputedIsNoValue(t *testing.T) {
	path := rewritten(t, edited(t, twoPayments), "<v>7</v>", "<f>C2*2</f><v>0</v>")
	if got := loaded(path, payment, Options{}); !strings.Contains(got, "account:Bob amount:0 ") {
		t.Errorf("a result that was computed: %s", got)
	}
	path = rewritten(t, path, "<calcPr ", `<calcPr fullCalcOnLoad="1" `)
	const want = `row 3, column "amount": its formula has no stored`
	if got := loaded(path, payment, Options{}); !strings.Contains(got, want) {
		t.Errorf("a placeholder: %s", got)
	}
}

func TestAnODSThatAProgramWroteWithoutShownTextIsReadWhole(t *testing.T) {
	const content = `<o:document-content xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0"><table><table-row>
		<table-cell><p>account</p></table-cell><table-cell><p>due_date</p></table-cell><table-cell><p>amount</p></table-cell>
		</table-row><table-row><table-cell o:value-type="string" o:string-value="Ada"/>
		<table-cell o:value-type="date" o:date-value="2027-03-04"/><table-cell o:value-type="float" o:value="5"/>
		</table-row></table></o:document-content>`
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	part, _ := archive.Create("content.xml")
	if _, err := io.WriteString(part, content); errors.Join(err, archive.Close()) != nil {
		t.Fatal(err)
	}
	got := loaded(file(t, "list.ods", packed.String()), payment, Options{})
	if got != "account:Ada amount:5 due_date:2027-03-04" {
		t.Error(got)
	}
}

func TestHiddenRowsAreEnteredOrSkippedAsAsked(t *testing.T) {
	rows := append(twoPayments[:3:3], []any{"Cy", "2027-03-25", 11}, []any{"Total", nil, 16})
	path := edited(t, rows, hide(3))
	for choice, want := range map[HiddenRows]int{EnterHidden: 3, SkipHidden: 2} {
		list, err := Load(t.Context(), path, payment, Options{HiddenRows: choice})
		if err != nil || list.Len() != want || list.Item(want - 1).Params["account"] != "Cy" {
			t.Errorf("%s gave %s", choice, loaded(path, payment, Options{HiddenRows: choice}))
		}
	}
}

func TestANumberMergedOverOneRecordsLinesIsEnteredOnce(t *testing.T) {
	rows := [][]any{{"number", "paid", "item", "price", "fee"}, {"A", "no", "Tape", 1, 9}, {nil, nil, "Gauze", 2}}
	path := edited(t, rows, merge("A2", "A3"), merge("E2", "E3"))
	const want = `fee:9 lines:[{"item":"Tape","price":"1"},{"item":"Gauze","price":"2"}] number:A paid:false`
	flow := &bundles.Flow{Params: maps.Clone(invoice.Params)}
	flow.Params["fee"] = bundles.Param{Type: bundles.Number}
	if got := loaded(path, flow, Options{GroupBy: []string{"number"}}); got != want {
		t.Error(got)
	}
}

// rewritten copies a workbook, with some text of its parts replaced.
func rewritten(t *testing.T, path, old, replacement string) string {
	source, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var content bytes.Buffer
	copied := zip.NewWriter(&content)
	for _, part := range source.File {
		in, _ := part.Open()
		text, _ := io.ReadAll(in)
		out, _ := copied.Create(part.Name)
		if _, err := io.WriteString(out, strings.Replace(string(text), old, replacement, 1)); err != nil {
			t.Fatal(err)
		}
	}
	if err := copied.Close(); err != nil {
		t.Fatal(err)
	}
	return file(t, "list.xlsx", content.String())
}

func TestASheetThatIsNotWellFormedIsNeverCutShort(t *testing.T) {
	path := edited(t, twoPayments)
	for _, damage := range [][2]string{
		{"<v>5</v>", "<v>5 & 6</v>"},
		{"<v>5</v>", "<v>5\v</v>"},
		{"<t>Ada</t>", "<t>Ada & Co</t>"},
		{"</sheetData></worksheet>", ""},
		{`<row r="3"`, `<row r="2"`},
	} {
		got := loaded(rewritten(t, path, damage[0], damage[1]), payment, Options{})
		if !strings.Contains(got, "is not a workbook that can be read") {
			t.Errorf("with %q: %s", damage[1], got)
		}
	}
}

func TestAListSaysWhatItLeavesOut(t *testing.T) {
	const content = "account,due_date,amount,Urgent\na,2027-03-04,1,x\nb,2027-03-04,2,\nTotal,,3,\n"
	list, err := Load(t.Context(), file(t, "list.csv", content), payment, Options{})
	if err != nil {
		t.Fatal(err)
	}
	const want = `Left out as the sum of others: row 4. Not entered, since no parameter takes them: the values under "Urgent".`
	if got := strings.Join(list.Notes, " "); got != want {
		t.Error(got)
	}
}

func TestLoadingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, file(t, "list.csv", head+"a,,1\n"), payment, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestResultsReplaceOnlyResults(t *testing.T) {
	for content, replaceable := range map[string]bool{
		"": true,
		"\ufeffaccount,outcome,reason,finished,run\na,halted,,,\n": true,
		head + "a,,1\n": false,
		"Dear Ann,\n":   false,
	} {
		path := file(t, "out.csv", content)
		if err := checkReplaceable(t.Context(), path); errors.Is(err, ErrNotResults) == replaceable {
			t.Errorf("%q: %v", content, err)
		}
		if kept, _ := os.ReadFile(path); string(kept) != content {
			t.Errorf("%q became %q", content, kept)
		}
	}
}
