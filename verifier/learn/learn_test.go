package learn_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/verdict"
)

const library = `
CREATE TABLE staff (login TEXT PRIMARY KEY, password_hash TEXT, last_login TEXT);
CREATE TABLE member (id INTEGER PRIMARY KEY, card TEXT UNIQUE, phone TEXT, town TEXT, state TEXT, version INTEGER);
CREATE TABLE loan (id INTEGER PRIMARY KEY, member_id INTEGER, title TEXT, shelf TEXT, due TEXT, fee_cents INTEGER, cover TEXT, remark TEXT,
	urgent INTEGER, kind TEXT, total INTEGER, made TEXT DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE audit_log (what TEXT, member_id INTEGER);
CREATE TABLE sheet (name TEXT, colour TEXT);
INSERT INTO staff VALUES ('kim', 'hash-of-kim', NULL);
INSERT INTO member VALUES (1, 'M-100', '555-0100', 'Ely', 'new', 1), (2, 'M-200', '555-0200', 'Hull', 'new', 7), (3, 'M-300', NULL, 'Ely', 'new', 1);
INSERT INTO sheet VALUES ('first', 'red'), ('second', 'red')`

func newLibrary(t *testing.T) *trial {
	db := dbrig.SQLite(t)
	db.Run(t, library)
	return newTrial(t, db)
}

// Each case learns from one write. The contract must then confirm a second write and refute a third.
func TestLearningFromOneWrite(t *testing.T) {
	for name, c := range map[string]struct {
		shown, next       pairs
		demo, right, harm string
	}{
		"stored forms, with a foreign key that is not declared": {
			pairs{"card", "M-100", "title", " Emma ", "shelf", "ab-c", "due", "31/01/2027", "fee", "12.50", "cover", "linen"},
			pairs{"card", "M-200", "title", "Kim ", "shelf", "x", "due", "2/3/2027", "fee", "3", "cover", "é"},
			"INSERT INTO loan (member_id, title, shelf, due, fee_cents, cover, total) VALUES (1, 'Emma', 'AB-C', '2027-01-31', 1250, 'bGluZW4=', 1250)",
			"INSERT INTO loan (member_id, title, shelf, due, fee_cents, cover, total) VALUES (2, 'Kim', 'X', '2027-03-02', 300, 'w6k=', 300)",
			"INSERT INTO loan (member_id, title, shelf, due, fee_cents, cover, total) VALUES (2, 'Kim', 'X', '2027-02-03', 300, 'w6k=', 300)",
		},
		"an empty parameter and an unticked box": {
			pairs{"title", "Emma", "remark", "", "urgent", "false"}, pairs{"title", "Kim", "remark", "torn", "urgent", "true"},
			"INSERT INTO loan (title) VALUES ('Emma')",
			"INSERT INTO loan (title, remark, urgent) VALUES ('Kim', 'torn', 1)",
			"INSERT INTO loan (title, remark) VALUES ('Kim', 'torn')",
		},
		"a parameter that is empty later": {
			pairs{"title", "Emma", "remark", "torn", "urgent", "true"}, pairs{"title", "Kim", "remark", "", "urgent", "false"},
			"INSERT INTO loan (title, remark, urgent) VALUES ('Emma', 'torn', 1)",
			"INSERT INTO loan (title, urgent) VALUES ('Kim', 0)",
			"INSERT INTO loan (title, remark, urgent) VALUES ('Kim', 'null', 0)",
		},
		"an update in which one field keeps its value": {
			pairs{"card", "M-100", "phone", "555-0199", "town", "Ely"}, pairs{"card", "M-200", "phone", "555-0200", "town", "York"},
			"UPDATE member SET phone = '555-0199', version = 2 WHERE id = 1",
			"UPDATE member SET town = 'York', version = 8 WHERE id = 2",
			"UPDATE member SET version = 10 WHERE id = 2",
		},
		"a change of state, with nothing typed": {
			pairs{"card", "M-100"}, pairs{"card", "M-200"},
			"UPDATE member SET state = 'barred' WHERE id = 1",
			"UPDATE member SET state = 'barred' WHERE id = 2",
			"UPDATE member SET state = 'new' WHERE id = 2; UPDATE member SET state = 'barred' WHERE id = 3",
		},
		"a removal, and its log": {
			pairs{"card", "M-100"}, pairs{"card", "M-200"},
			"DELETE FROM member WHERE id = 1; INSERT INTO audit_log VALUES ('removed', NULL)",
			"DELETE FROM member WHERE id = 2; INSERT INTO audit_log VALUES ('removed', NULL)",
			"DELETE FROM member",
		},
		"a table with no key": {
			pairs{"name", "first", "colour", "green"}, pairs{"name", "second", "colour", "blue"},
			"UPDATE sheet SET colour = 'green' WHERE name = 'first'",
			"UPDATE sheet SET colour = 'blue' WHERE name = 'second'",
			"UPDATE sheet SET colour = 'blue'",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newLibrary(t)
			save := func() error {
				tr.sql(c.demo)()
				return nil
			}
			contract, err := learn.FromWrite(t.Context(), tr.reader, c.shown.params(), nil, save)
			Must(t, err)
			contract = hasty(tr.keep(contract))
			tr.correct(contract, c.next, tr.sql(c.right))
			if r := tr.check(contract, c.next, tr.sql(c.harm)); tr.stops > 0 || r.Verdict != verifier.Refuted {
				t.Errorf("%d needless stops, and the harm is %s", tr.stops, r.Verdict)
			}
		})
	}
}

func TestOnlyActionsThatWriteTheTaskAreSaves(t *testing.T) {
	t.Parallel()
	tr := newLibrary(t)
	const signIn = "UPDATE staff SET last_login = '2027-01-0%d 09:00'; " +
		"INSERT INTO audit_log VALUES ('kim signed in with opensesame', NULL), (CAST('opensesame' AS BLOB), NULL);"
	const view = "INSERT INTO audit_log VALUES ('viewed M-100', 1);"
	capture := tr.record(
		tr.sql(fmt.Sprintf(signIn, 1)),
		tr.sql(view),
		func() {},
		tr.sql(
			"INSERT INTO loan (member_id, title, kind) VALUES (1, 'Emma', 'SL'); INSERT INTO audit_log VALUES ('Emma', 1)",
		),
		tr.sql("UPDATE member SET phone = '555-0199' WHERE id = 1"),
	)
	capture.Scrub("opensesame", "")
	data, _ := json.Marshal(capture)
	if strings.Contains(string(data), "opensesame") || strings.Contains(string(data), "6f70656e") ||
		strings.Contains(string(data), "hash-of-kim") {
		t.Errorf("a credential is in %s", data)
	}
	params := append(
		pairs{"card", "M-100", "title", "Emma", "phone", "555-0199", "lost", "nowhere"}.params("card"),
		learn.Param{Name: "kind", Value: Text("Short loan"), Choice: true},
	)
	saves, err := learn.Learn(capture, learn.Demonstration{Params: params, SignIns: []int{0}, Selects: []int{1}})
	Must(t, err)
	if len(saves) != 2 || saves[0].Action != 3 || saves[1].Action != 4 {
		t.Fatalf("the saves are %+v", saves)
	}
	Equal(t, saves[1].Contract.Untraced(), []string{"lost"})
	c := hasty(tr.keep(saves[0].Contract))
	values := pairs{"card", "M-200", "title", "Kim", "kind", "Short loan"}
	tr.correct(c, values,
		tr.sql(fmt.Sprintf(signIn, 2)+view+"INSERT INTO loan (member_id, title, kind) VALUES (2, 'Kim', 'SL')"))
	other := tr.check(c, values, tr.sql("INSERT INTO loan (member_id, title, kind) VALUES (2, 'Kim', 'LL')"))
	tr.harm("another choice", verdict.WrongValue, other)
	Equal(t, tr.stops, 0)
}

func TestOccasionalColleaguesAreNotLearnedAsOurs(t *testing.T) {
	t.Parallel()
	tr := newLibrary(t)
	c := tr.learn(
		learn.Demonstration{Params: pairs{"card", "M-100", "title", "Emma"}.params("card")},
		tr.sql("UPDATE member SET town = 'York' WHERE id = 2"),

		tr.sql("INSERT INTO loan (member_id, title) VALUES (3, 'Kim')"),
		tr.sql("DELETE FROM sheet"),
		tr.sql("INSERT INTO loan (member_id, title) VALUES (2, 'Emma'), (1, 'Emma')"),
	)
	if len(c.Questions) != 3 || len(c.Frame.Database.AllowTables) > 0 || len(c.Effects) != 1 ||
		c.Effects[0].Match["member_id"].Ref == "" {
		t.Error("a colleague's write is in the contract")
	}
}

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
	if allowed := c.Frame.Database.AllowTables; len(allowed) != 1 || allowed[0].Mode != contract.Renumbered {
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

func TestANumberThatEqualsAnotherByChanceIsNoLink(t *testing.T) {
	t.Parallel()
	db := dbrig.SQLite(t)
	db.Run(
		t,
		`CREATE TABLE party (id INTEGER PRIMARY KEY, name TEXT, write_uid INTEGER, write_date TEXT, create_uid INTEGER);
		CREATE TABLE address (id INTEGER PRIMARY KEY, party INTEGER REFERENCES party, street TEXT,
			write_uid INTEGER, write_date TEXT, create_uid INTEGER);
		CREATE TABLE note (id INTEGER PRIMARY KEY, resource TEXT, words TEXT);
		INSERT INTO party (name, create_uid) VALUES ('Cedar', 1), ('Alder', 1), ('Birch', 1);
		INSERT INTO address (party, street, create_uid) VALUES (1, 'Old Lane', 1), (2, 'Low Road', 1), (3, 'Mill Way', 1)`,
	)
	tr := newTrial(t, db)
	move := func(id int, street string) func() {
		const text = "UPDATE address SET street = '%s', write_uid = 1, write_date = datetime() WHERE id = %d"
		return tr.sql(fmt.Sprintf(text, street, id))
	}
	c := tr.learn(
		learn.Demonstration{Params: pairs{"party", "Cedar", "street", "New Street"}.params("party")},
		move(1, "New Street"),
	)
	tr.correct(c, pairs{"party", "Birch", "street", "Quay Side"}, move(3, "Quay Side"))

	note := func(id int, words string) func() {
		return tr.sql(fmt.Sprintf("INSERT INTO note (resource, words) VALUES ('party,%d', '%s')", id, words))
	}
	c = tr.learn(
		learn.Demonstration{Params: pairs{"party", "Cedar", "words", "Rang twice"}.params("party")},
		note(1, "Rang twice"),
	)
	r := tr.check(c, pairs{"party", "Birch", "words", "No answer"}, note(2, "No answer"))
	if r.Verdict != verifier.Refuted {
		t.Errorf("a note on another party is %s", r.Verdict)
	}
	tr.correct(c, pairs{"party", "Alder", "words", "Paid up"}, note(2, "Paid up"))
	Equal(t, tr.stops, 0)
}
