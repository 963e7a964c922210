package mutation_test

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/test/mutation"
	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
)

const (
	tables = `CREATE TABLE guest (id INTEGER PRIMARY KEY, name TEXT, state TEXT);
CREATE TABLE stay (id INTEGER PRIMARY KEY, guest_id INTEGER REFERENCES guest (id), nights INTEGER, arrives TEXT);
CREATE TABLE diary (id INTEGER PRIMARY KEY, what TEXT);
INSERT INTO guest VALUES (1, 'Ames', 'away'), (2, 'Birk', 'away')`
	save = `INSERT INTO stay VALUES (1, 1, 4, '2027-05-06'); UPDATE guest SET state = 'here' WHERE id = 1;
INSERT INTO diary VALUES (1, 'Ames came')`
	head = `version: 1
frame: {database: {allow_tables: [{table: diary, at_most: 1}]}}
effects:
  - {kind: field_equals, table: guest, match: {name: Ames}, fields: {state: here}}
  - kind: record_written
    table: stay
`
)

func try(t *testing.T, match string) (mutation.Report, error) {
	db := dbrig.SQLite(t)
	db.Run(t, tables)
	reader, err := connect.Open(t.Context(), db.URL)
	Must(t, err)
	defer reader.Close()
	c, err := verifier.Parse("stay.yaml", []byte(head+"    match: "+match))
	Must(t, err)
	watch, err := mutation.Begin(t.Context(), reader, c.Scope())
	Must(t, err)
	defer watch.Close()
	db.Run(t, save)
	return watch.Try(t.Context(), verifier.Params{Values: verifier.Row{"nights": Text("4"), "name": Text("Ames")}}, c)
}

func places(all []mutation.Mutation) []string {
	var names []string
	for _, m := range all {
		names = append(names, m.Place())
	}
	slices.Sort(names)
	return names
}

func TestOnlyWhatAContractLeavesOpenPasses(t *testing.T) {
	strict, err := try(t, "{guest_id: 1, nights: {param: nights}, arrives: '2027-05-06'}")
	Must(t, err)
	Equal(t, places(strict.Passed), []string{"diary (dropped)", "diary.what (parameter)", "diary.what (text)"})
	Equal(t, places(strict.Missed()), nil)
	Equal(t, places(strict.Stopped), []string{
		"diary (doubled)", "guest (doubled)", "guest (dropped)", "guest (misplaced)", "guest.state (code)",
		"stay (doubled)", "stay (dropped)", "stay.arrives (date)", "stay.guest_id (link)", "stay.nights (parameter)",
	})

	loose, err := try(t, "{nights: {param: nights}}")
	Must(t, err)
	Equal(t, places(loose.Missed()), []string{"stay.arrives (date)", "stay.guest_id (link)"})
}

func TestASaveThatIsNotConfirmedMeasuresNothing(t *testing.T) {
	_, err := try(t, "{nights: 5}")
	WantError(t, err, "the real save is REFUTED", "nights: expected 5, found 4")
}
