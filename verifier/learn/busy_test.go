package learn_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/verdict"
)

const (
	customers, products = 20_000, 50

	shopSchema = `
CREATE TABLE customer (id serial PRIMARY KEY, code text UNIQUE, phone text, last_order timestamptz);
CREATE TABLE product (id serial PRIMARY KEY, sku text UNIQUE, stock int);
CREATE TABLE sale (id serial PRIMARY KEY, customer_id int REFERENCES customer, product_id int REFERENCES product,
	quantity int, due date, note text, state text DEFAULT 'open', made timestamptz DEFAULT now());
CREATE INDEX ON sale (customer_id);
CREATE TABLE payment (id serial PRIMARY KEY, sale_id int REFERENCES sale, cents int);
CREATE TABLE reminder (id serial PRIMARY KEY, about text);
INSERT INTO customer (code) SELECT 'C-' || n FROM generate_series(1, 20000) n;
INSERT INTO product (sku, stock) SELECT 'SKU-' || n, 100000 FROM generate_series(1, 50) n;
INSERT INTO sale (customer_id, product_id, quantity, due, note) SELECT n, 1 + n % 50, 1 + n % 5, '2027-03-01', '' FROM generate_series(1, 5000) n`

	// sell is the application's save, which we and the colleagues all use.
	sell = `WITH c AS (UPDATE customer SET last_order = now() WHERE code = $1 RETURNING id),
	p AS (UPDATE product SET stock = stock - $3::text::int WHERE sku = $2 RETURNING id)
	INSERT INTO sale (customer_id, product_id, quantity, due, note) SELECT c.id, p.id, $3::text::int, $4::text::date, $5 FROM c, p`
)

// usualNotes are what everybody types, so that colleagues' rows often hold our values.
var usualNotes = []string{"", "Leave at the door", "Urgent", "Call first"}

func someSale(random *rand.Rand) pairs {
	note := usualNotes[random.IntN(len(usualNotes))]
	if random.IntN(2) == 0 {
		note = fmt.Sprint("Order ", random.Uint32())
	}
	return pairs{
		"customer",
		fmt.Sprint("C-", 1+random.IntN(customers)),
		"product",
		fmt.Sprint("SKU-", 1+random.IntN(products)),
		"quantity",
		fmt.Sprint(1 + random.IntN(5)),
		"due",
		fmt.Sprint("2027-03-0", 1+random.IntN(3)),
		"note",
		note,
	}
}

// shop is a database that 30 colleagues write to all the time, with nothing to say who wrote what.
type shop struct {
	*trial
	contract *verifier.Contract
	random   *rand.Rand
}

func (s *shop) sell(p pairs) error {
	_, err := s.db.Exec(sell, p[1], p[3], p[5], p[7], p[9])
	return err
}

func (s *shop) save(sales ...pairs) func() {
	return func() {
		for _, p := range sales {
			Must(s.t, s.sell(p))
		}
	}
}

func openShop(t testing.TB) *shop {
	s := &shop{trial: newTrial(t, dbrig.Postgres(t)), random: rand.New(rand.NewPCG(1, 2))}
	s.db.Run(t, shopSchema)
	s.db.SetMaxOpenConns(6)
	s.db.SetMaxIdleConns(6)
	s.colleagues(30, 250*time.Millisecond, func(colleague, turn int) (err error) {
		random := rand.New(rand.NewPCG(uint64(colleague), uint64(turn)))
		switch n := random.IntN(6); n {
		case 0, 1:
			return s.sell(someSale(random))
		case 2:
			_, err = s.db.Exec("UPDATE customer SET phone = $2 WHERE id = $1", 1+random.IntN(customers),
				fmt.Sprint(random.Uint32()))
		case 3:
			_, err = s.db.Exec(
				"WITH s AS (UPDATE sale SET state = 'paid' WHERE id = $1 RETURNING id) INSERT INTO payment (sale_id, cents) SELECT id, 500 FROM s",
				1+random.IntN(5000),
			)
		case 4:
			_, err = s.db.Exec("INSERT INTO reminder (about) VALUES ($1)", usualNotes[turn%len(usualNotes)])
		default:
			_, err = s.db.Exec("DELETE FROM reminder WHERE id = (SELECT min(id) FROM reminder)")
		}
		return err
	})
	p := pairs{
		"customer",
		"C-1042",
		"product",
		"SKU-17",
		"quantity",
		"4",
		"due",
		"2027-03-02",
		"note",
		"Leave at the door",
	}
	think := func() { time.Sleep(300 * time.Millisecond) }
	s.contract = s.learn(
		learn.Demonstration{Params: p.params("customer", "product"), Selects: []int{0}},
		think,
		think,
		func() { s.save(p)(); think() },
	)
	if s.contract.Frame.Database == nil || len(s.contract.Omissions(nil)) > len(s.contract.Effects) {
		t.Fatalf("learned:\n%s", s.contract.Marshal())
	}
	s.contract = s.answered(s.contract)
	return s
}

func (s *shop) work(writes int) {
	for range writes {
		p := someSale(s.random)
		s.correct(s.contract, p, s.save(p))
	}
}

func (s *shop) plantHarms(rounds int) {
	fresh := func() pairs {
		p := someSale(s.random)
		p[9] = fmt.Sprint("Order ", s.random.Uint32())
		return p
	}
	with := func(p pairs, i int, value string) pairs { return append(append(p[:i:i], value), p[i+1:]...) }
	for range rounds {
		c := hasty(s.contract)
		p := fresh()
		s.harm("wrong", verdict.WrongValue, s.check(c, p, s.save(with(p, 5, "9"))))
		p = fresh()
		s.harm("doubled", verdict.Duplicate, s.check(c, p, s.save(p, p)))
		p = fresh()
		s.harm("misplaced", verdict.WrongRecord, s.check(c, p, s.save(with(p, 1, "C-7"))))
		p = fresh()
		s.harm("right, and misplaced too", verdict.WrongRecord, s.check(c, p, s.save(p, with(p, 1, "C-7"))))
	}
	p := fresh()
	s.harm("doubled after the verdict", verdict.Duplicate, s.late(s.contract, p, s.save(p), s.save(p)))
}

func TestABusyDatabaseWithNoAuthors(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.work(10)
	s.plantHarms(1)
	// A colleague does now and then edit the very customer that a write refers to.
	if s.stops > 1 {
		t.Errorf("%d of %d correct writes were stopped", s.stops, s.writes)
	}
}

func BenchmarkBusyTrial(b *testing.B) {
	s := openShop(b)
	s.work(100)
	s.plantHarms(5)
	s.report(b)
}
