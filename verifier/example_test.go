package verifier_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func Example() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	app := must(sql.Open("sqlite", filepath.Join(dir, "shop.db")))
	defer app.Close()
	must(app.Exec("CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT)"))

	contract := must(verifier.Parse("item.yaml", []byte(`
version: 1
effects:
  - {kind: record_written, table: item, match: {name: {param: name}}}
frame:
  database: {}
`)))
	reader := must(connect.Open(ctx, "sqlite:"+filepath.Join(dir, "shop.db")))
	defer reader.Close()
	v := verifier.New(reader, verifier.NewMemoryLedger())
	defer v.Close()

	for saves, name := range []string{"lamp", "desk"} {
		values := verifier.Row{"name": {Kind: verifier.Text, Text: name}}
		attempt := must(v.Begin(ctx, verifier.Write{Contract: contract, Params: verifier.Params{Values: values}}))
		if err := attempt.Sending(ctx); err != nil {
			panic(err)
		}
		for range saves + 1 { // The application saves the desk twice.
			must(app.Exec("INSERT INTO item (name) VALUES (?)", name))
		}
		result := must(attempt.Check(ctx))
		fmt.Printf("%s: %s %q\n", name, result.Verdict, result.Summary())
	}
	// Output:
	// lamp: CONFIRMED ""
	// desk: REFUTED "It was saved twice: item has a second copy (id 3)."
}

func ExampleContract_Describe() {
	contract := must(verifier.Parse("seen.yaml", []byte(`
version: 1
effects:
  - {kind: field_equals, table: patient, match: {mrn: {param: mrn}}, field: status, value: seen}
frame:
  database:
    allow_tables: [{table: audit_log}]
`)))
	fmt.Print(contract.Describe())
	// Output:
	// The database must show
	//   the one row of patient with mrn = {mrn} has status = "seen"
	// Nothing else may change, apart from
	//   new rows in audit_log
	// Not covered
	//   The proof leaves out new rows in audit_log, allowed by the contract's author.
	//   A change that lands more than 200ms after the write is not in the verdict.
}
