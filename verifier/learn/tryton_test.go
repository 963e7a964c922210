package learn_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/tryton"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/verdict"
)

const party = "party.party"

// office is a Tryton server in which we add and change parties while a clerk edits others.
type office struct {
	*trial
	us, clerk   *tryton.Session
	add, rename *verifier.Contract
	serial      int
}

var people = [][2]string{
	{"Zoë Müller", "Hauptstraße 1"},
	{"Иван Петров", "ул. Мира, 5"},
	{"山田太郎", "1-2-3\n渋谷区"},
	{`O'Neil "Bud"`, ""},
}

// person gives values that no party has yet.
func (o *office) person() pairs {
	o.serial++
	p := people[o.serial%len(people)]
	return pairs{"name", fmt.Sprint(p[0], " ", o.serial), "street", p[1], "city", "Springfield"}
}

func address(p pairs) tryton.Values { return tryton.Values{"street": p[3], "city": p[5]} }

func (o *office) create(by *tryton.Session, p pairs, addresses ...tryton.Values) int {
	return by.Create(party, tryton.Values{
		"name": p[1], "addresses": []any{[]any{"create", append([]tryton.Values{}, addresses...)}},
	})
}

// existing makes a party as the clerk, and gives its id and the values that rename it.
func (o *office) existing() (int, pairs) {
	p := o.person()
	return o.create(o.clerk, p, address(p)), pairs{"party", p[1], "name", o.person()[1]}
}

func openOffice(t testing.TB) *office {
	server := tryton.NewServer(t)
	o := &office{trial: newTrial(t, server.DB), clerk: server.Session(tryton.Clerk)}
	var others []int
	for range 4 {
		id, _ := o.existing()
		others = append(others, id)
	}
	o.colleagues(1, 150*time.Millisecond, func(_, turn int) error {
		if turn%4 == 3 {
			return o.clerk.Call(nil, "model."+party+".create", []tryton.Values{{"name": fmt.Sprint("Walk-in ", turn)}},
				tryton.Values{})
		}
		return o.clerk.Call(nil, "model."+party+".write", []int{others[turn%len(others)]},
			tryton.Values{"name": fmt.Sprint("Edited ", turn)}, tryton.Values{})
	})
	p := pairs{"name", "Alma Reyes", "street", "12 Elm Street", "city", "Riverside"}
	o.add = o.learn(learn.Demonstration{Params: p.params(), SignIns: []int{0}},
		func() { o.us = server.Session(tryton.Admin) }, func() { o.create(o.us, p, address(p)) })
	id, change := o.existing()
	o.rename = o.learn(learn.Demonstration{Params: change.params("party")}, func() {
		o.us.Write(party, id, tryton.Values{"name": change[3]})
	})
	return o
}

func (o *office) work(writes int) {
	for n := range writes {
		p := o.person()
		if n%2 == 0 {
			o.correct(o.add, p, func() { o.create(o.us, p, address(p)) })
		} else {
			id, change := o.existing()
			o.correct(o.rename, change, func() { o.us.Write(party, id, tryton.Values{"name": change[3]}) })
		}
	}
}

func (o *office) plantHarms() {
	sql := func(statement string, args ...any) { o.db.Run(o.t, fmt.Sprintf(statement, args...)) }
	right := func(p pairs) int { return o.create(o.us, p, address(p)) }
	for _, h := range []struct {
		name  string
		cause verdict.Cause
		save  func(p pairs, other int)
	}{
		{"not saved", verdict.NotWritten, func(pairs, int) {}},
		{"saved twice", verdict.Duplicate, func(p pairs, _ int) { right(p); right(p) }},
		{"a letter short", verdict.WrongValue, func(p pairs, _ int) { o.create(o.us, p, tryton.Values{"street": p[3], "city": "Springfiel"}) }},
		{"two fields swapped", verdict.WrongValue, func(p pairs, _ int) { o.create(o.us, p, tryton.Values{"street": p[5], "city": p[3]}) }},
		{"saved as inactive", verdict.WrongValue, func(p pairs, _ int) { o.us.Write(party, right(p), tryton.Values{"active": false}) }},
		{"no address", verdict.Missing, func(p pairs, _ int) { o.create(o.us, p) }},
		{"a stray second address", verdict.OtherRow, func(p pairs, _ int) { o.create(o.us, p, address(p), tryton.Values{"city": "Elsewhere"}) }},
		{"the address on another party", verdict.WrongRecord, func(p pairs, other int) {
			o.create(o.us, p)
			o.us.Create("party.address", tryton.Values{"party": other, "street": p[3], "city": p[5]})
		}},
		{"another party edited", verdict.OtherRow, func(p pairs, other int) { right(p); o.us.Write(party, other, tryton.Values{"active": false}) }},
		{"another party edited with no author", verdict.OtherRow, func(p pairs, other int) {
			right(p)
			sql("UPDATE party_party SET active = false WHERE id = %d", other)
		}},
		{"another party deleted", verdict.OtherRow, func(p pairs, other int) { right(p); o.us.Delete(party, other) }},
		{"a column added", verdict.SchemaChanged, func(p pairs, _ int) { right(p); sql("ALTER TABLE party_category ADD COLUMN extra text") }},
		{"a table truncated", verdict.SchemaChanged, func(p pairs, _ int) { right(p); sql("TRUNCATE party_identifier") }},
		{"a counter set back", verdict.CounterBack, func(p pairs, _ int) { right(p); sql("SELECT setval('ir_ui_menu_id_seq', 1)") }},
	} {
		p := o.person()
		other, _ := o.existing()
		o.harm(h.name, h.cause, o.check(hasty(o.add), p, func() { h.save(p, other) }))
	}
	other, _ := o.existing()
	for _, h := range []struct {
		name  string
		cause verdict.Cause
		save  func(id int, change tryton.Values)
	}{
		{"a lost update", verdict.LostUpdate, func(id int, change tryton.Values) {
			o.us.Write(party, id, change)
			o.clerk.Write(party, id, tryton.Values{"name": "The clerk's spelling"})
		}},
		{"a colleague's edit of another field", verdict.TargetColumn, func(id int, change tryton.Values) {
			o.clerk.Write(party, id, tryton.Values{"active": false})
			o.us.Write(party, id, change)
		}},
		{"another party renamed", verdict.WrongRecord, func(_ int, change tryton.Values) { o.us.Write(party, other, change) }},
	} {
		id, change := o.existing()
		r := o.check(hasty(o.rename), change, func() { h.save(id, tryton.Values{"name": change[3]}) })
		o.harm(h.name, h.cause, r)
	}
	p := o.person()
	p[3] = "7 Mill Lane" // The writes above, which are held, might yet land at any other address.
	r := o.late(o.add, p, func() { right(p) }, func() { right(p) })
	o.harm("a second save after the verdict", verdict.Duplicate, r)
	sql(
		`CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE ir_lang SET name = name || '!' WHERE code = 'fr'; RETURN NEW; END $$;
		CREATE TRIGGER spoil AFTER INSERT ON party_address FOR EACH ROW EXECUTE FUNCTION spoil()`,
	)
	p = o.person()
	o.harm("a trigger on another table", verdict.OtherTable, o.check(o.add, p, func() { right(p) }))
}

func TestTrytonWithASecondUser(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.work(6)
	o.plantHarms()
	Equal(t, o.stops, o.excuses) // The clerk may move a sequence that stood still during the demonstration.
}

func BenchmarkTrytonTrial(b *testing.B) {
	o := openOffice(b)
	o.work(100)
	o.plantHarms()
	o.report(b)
}
