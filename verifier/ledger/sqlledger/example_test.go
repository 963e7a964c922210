package sqlledger_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
	"github.com/reprise/reprise/verifier/source"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A program pays an invoice and dies before it has checked the payment. Started again, it finds the payment
// and does not pay twice.
func Example() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	bank := must(sql.Open("sqlite", filepath.Join(dir, "bank.db")))
	defer bank.Close()
	must(bank.Exec("CREATE TABLE payment (id INTEGER PRIMARY KEY, invoice TEXT)"))
	reader := must(connect.Open(ctx, "sqlite:"+filepath.Join(dir, "bank.db")))
	defer reader.Close()

	payment := verifier.Write{
		Contract: must(contract.Parse("payment.yaml", []byte(`
version: 1
effects:
  - {kind: record_written, table: payment, match: {invoice: {param: invoice}}}
frame:
  database: {}
`))),
		Params: contract.Params{Values: source.Row{"invoice": {Kind: source.Text, Text: "INV-7"}}},
	}

	start := func() {
		ledger := must(sqlledger.Open(ctx, "sqlite:"+filepath.Join(dir, "ledger.db")))
		defer ledger.Close()
		v := verifier.New(reader, ledger)
		defer v.Close()

		attempt, err := v.Begin(ctx, payment)
		if done, ok := errors.AsType[*verifier.DoneError](err); ok {
			fmt.Println("Paid already:", done.Entry.CurrentResult().Verdict)
			return
		}
		defer must(attempt, err).Close()
		if err := attempt.Sending(ctx); err != nil {
			panic(err)
		}
		must(bank.Exec("INSERT INTO payment (invoice) VALUES ('INV-7')"))
		fmt.Println("Paid, and died before attempt.Check.")
		ledger.Close() // This stands for the crash: the ledger hears no more.
	}
	start()
	start()
	// Output:
	// Paid, and died before attempt.Check.
	// Paid already: CONFIRMED
}
