package verifier_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/ledger"
)

// fixedLedger and fixedReader give the same digests in every run.
type fixedLedger struct {
	verifier.Ledger
	indexDir string
}

func (fixedLedger) Secret(context.Context) ([]byte, error) {
	return []byte("0123456789abcdef0123456789abcdef"), nil
}

func (l fixedLedger) IndexDir() string { return l.indexDir }

type fixedReader struct{ verifier.Reader }

func (fixedReader) Identity(context.Context) (string, error) { return "the shop", nil }

const shopSchema = `
CREATE TABLE buyer (id INTEGER PRIMARY KEY, code TEXT, orders INTEGER, changed_by TEXT);
CREATE TABLE sale (id INTEGER PRIMARY KEY, buyer_id INTEGER REFERENCES buyer (id), total NUMERIC, pay TEXT, state TEXT, made_by TEXT);
CREATE TABLE line (id INTEGER PRIMARY KEY, sale_id INTEGER REFERENCES sale (id), item TEXT);
CREATE TABLE log (what TEXT);
INSERT INTO buyer VALUES (1, 'B-1', 0, 'kim'), (2, 'B-2', 0, 'kim')`

const shopContract = `version: 1
timeout_s: 0.01
quiet_ms: 1
recheck_after_s: 300
effects:
  - kind: record_written
    table: sale
    free: [made_by]
    match:
      buyer_id: {ref: buyer.id, where: {code: {param: buyer}}}
      total: {param: total, as: [cents]}
      pay: {param: pay, codes: {Cash: C}}
      state: open
  - {kind: new_records, table: line, each: lines, match: {sale_id: {effect: sale.id}}, records: [{item: {param: item}}]}
frame:
  database:
    allow_tables: [{table: buyer, mode: columns, columns: [orders]}]
  attribution: {ours: [us], authors: [{created_by: made_by, changed_by: changed_by}]}
`

// varying finds what differs from run to run: moments, attempts' ids, the machine and paths.
var varying = regexp.MustCompile(
	`"(id|correlation_id|started|updated|ended|seen|from|to|recheck_due|recheck_due_at|machine|seal|contract_path)":"[^"]*"`,
)

// advice finds what is only said to a person, which may improve: what was left out, and the excuse on offer.
var advice = regexp.MustCompile(`,"not_checked":.*\},"trace"`)

// A ledger outlives the program that wrote it. If a key or a digest changed, a finished write would be made again.
// The files in testdata/released are what release a917d5b stored for these writes.
func TestWhatIsStoredIsAsReleased(t *testing.T) {
	const lines = "INSERT INTO line VALUES (1, 1, 'lamp'), (2, 1, 'desk'); UPDATE buyer SET orders = 1 WHERE id = 1;"
	const cash = "INSERT INTO sale VALUES (1, 1, 1250, 'C', 'open', 'us');" + lines
	const card = "INSERT INTO sale VALUES (1, 1, 1250, 'K', 'due', 'us'); INSERT INTO log VALUES ('sold');" + lines
	for _, c := range []struct{ name, contract, pay, key, save string }{
		{"confirmed", shopContract, "Cash", "", cash},
		{"keyed", shopContract, "Cash", "row 7", cash + "UPDATE buyer SET changed_by = 'lee' WHERE id = 2"},
		{"refuted", shopContract, "Cash", "", cash + "DELETE FROM buyer WHERE id = 2"},
		{"amendable", shopContract, "Card", "", card},
		{"unproven", shopContract, "Card", "", strings.Replace(cash, "'C'", "'K'", 1)},
		{"unwritten", shopContract, "Cash", "", "SELECT 1"},
		{"unverified", "", "Cash", "", cash},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := verifier.Write{Label: "sell", Run: "run-1", Key: c.key, Params: saleParams(c.pay)}
			if c.contract != "" {
				w.Contract = must(verifier.Parse(filepath.Join(t.TempDir(), "sale.yaml"), []byte(c.contract)))
			}
			got := storedAfter(t, w, c.save)
			want := must(os.ReadFile(filepath.Join("testdata", "released", c.name+".txt")))
			diff := cmp.Diff(advice.ReplaceAllString(string(want), ""), advice.ReplaceAllString(got, ""))
			if diff != "" {
				t.Error(diff)
			}
		})
	}
}

func saleParams(pay string) verifier.Params {
	text := func(s string) verifier.Value { return verifier.Value{Kind: verifier.Text, Text: s} }
	return verifier.Params{
		Values: verifier.Row{"buyer": text("B-1"), "pay": text(pay), "total": {Kind: verifier.Number, Text: "12.50"}},
		Lists:  map[string][]verifier.Row{"lines": {{"item": text("lamp")}, {"item": text("desk")}}},
	}
}

// storedAfter checks one write, and spells its entry in the ledger and the files of its index.
func storedAfter(t *testing.T, w verifier.Write, save string) string {
	ctx := t.Context()
	path := filepath.Join(t.TempDir(), "shop.db")
	app := must(sql.Open("sqlite", path))
	defer app.Close()
	must(app.Exec(shopSchema))
	reader := must(connect.Open(ctx, "sqlite:"+path))
	defer reader.Close()
	store := fixedLedger{verifier.NewMemoryLedger(), t.TempDir()}
	v := verifier.New(fixedReader{reader}, store)

	attempt := must(v.Begin(ctx, w))
	if err := attempt.Sending(ctx); err != nil {
		t.Fatal(err)
	}
	must(app.Exec(save))
	must(attempt.Check(ctx))
	if err := v.Close(); err != nil {
		t.Fatal(err)
	}

	entry := must(store.Entries(ctx, ledger.Filter{}))[0]
	if entry.Result.Verdict == verifier.Uncertain {
		entry.Result.Receipt.Evidence.Reads = 0 // While it waits, it reads as often as time allows.
	}
	// The released key is the one that is looked under next. What the entry has gained since is left out.
	entry.Key = must(v.Keys(ctx, w))[1]
	entry.Result.Receipt.Write = entry.Key
	entry.Values = ""
	entry.Trace.Record = nil
	stored := varying.ReplaceAllString(string(must(json.Marshal(entry))), `"$1":"*"`) + "\n"
	for _, file := range must(os.ReadDir(store.indexDir)) {
		data := must(os.ReadFile(filepath.Join(store.indexDir, file.Name())))
		stored += fmt.Sprintf("%s %+q\n", filepath.Ext(file.Name()), data)
	}
	return stored
}
