package learn_test

import (
	"fmt"
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
)

func TestABookOfAccountsWithUUIDsAndNoDeclaredKeys(t *testing.T) {
	t.Parallel()
	db := dbrig.SQLite(t)
	db.Run(t, `CREATE TABLE accounts (guid TEXT PRIMARY KEY, name TEXT);
		CREATE TABLE transactions (guid TEXT PRIMARY KEY, description TEXT);
		CREATE TABLE splits (id INTEGER PRIMARY KEY, tx_guid TEXT, account_guid TEXT, value INTEGER);
		CREATE TABLE slots (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT);
		INSERT INTO accounts VALUES ('a1', 'Till'), ('a2', 'Bank'), ('a3', 'Safe');
		INSERT INTO slots (name) VALUES ('counter')`)
	tr := newTrial(t, db)
	n := 0
	transfer := func(from string, credit, stray int) func() {
		n++
		return tr.sql(fmt.Sprintf(`INSERT INTO transactions VALUES ('%032[1]x', 'Float');
			INSERT INTO splits (tx_guid, account_guid, value) VALUES ('%032[1]x', 'a2', 4250), ('%032[2]x', '%[3]s', %[4]d);
			DELETE FROM slots; INSERT INTO slots (name) VALUES ('counter')`, n, n+stray, from, credit))
	}
	values := pairs{"description", "Float", "amount", "42.50", "to", "Bank", "from", "Till"}
	c := tr.learn(learn.Demonstration{Params: values.params("from", "to")}, transfer("a1", -4250, 0))
	if allowed := c.Frame.Database.AllowTables; len(allowed) != 1 || allowed[0].Mode != contract.Skip {
		t.Errorf("a table that is rewritten has the entries %v", allowed)
	}
	tr.correct(c, values, transfer("a1", -4250, 0))
	Equal(t, tr.stops, 0)
	for name, harm := range map[string]func(){
		"another account": transfer("a3", -4250, 0), "another transaction": transfer("a1", -4250, -1), "another amount": transfer("a1", -425, 0),
	} {
		if r := tr.check(c, append(pairs{"attempt", name}, values...), harm); r.Verdict != verifier.Refuted {
			t.Errorf("%s is %s", name, r.Verdict)
		}
	}
}
