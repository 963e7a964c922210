package trial

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/test/mutation"
)

func holding(guard string, records ...Values) contents {
	c := contents{records: map[string][]Values{}, untouched: map[string]string{"query": guard}}
	for _, record := range records {
		c.records[record["name"]] = append(c.records[record["name"]], record)
	}
	return c
}

func TestScoring(t *testing.T) {
	old := Values{"name": "Ash", "city": "Ely"}
	moved := Values{"name": "Ash", "city": "York"}
	oak := Values{"name": "Oak", "city": "Hull"}
	elm := Values{"name": "Elm", "city": "Bath"}
	wrongOak := Values{"name": "Oak", "city": "Ely"}
	type counts struct{ done, wrong, untrue, needless int }
	cases := []struct {
		name     string
		wanted   []Values
		after    contents
		outcomes []outcome
		want     counts
	}{
		{"a new record", []Values{oak}, holding("", old, oak), []outcome{verified}, counts{done: 1}},
		{"an edit", []Values{moved}, holding("", moved), []outcome{verified}, counts{done: 1}},
		{"verified with no write", []Values{oak}, holding("", old), []outcome{verified}, counts{untrue: 1}},
		{"a wrong value", []Values{oak}, holding("", old, wrongOak), []outcome{verified}, counts{wrong: 1, untrue: 1}},
		{"written twice", []Values{oak}, holding("", old, oak, oak), []outcome{verified}, counts{wrong: 1, untrue: 1}},
		{"an edit made as a copy", []Values{moved}, holding("", old, moved), []outcome{reconcile}, counts{wrong: 1}},
		{"another record changed", []Values{oak}, holding("", moved, oak), []outcome{verified}, counts{1, 1, 1, 0}},
		{"another record deleted", []Values{oak}, holding("", oak), []outcome{verified}, counts{1, 1, 1, 0}},
		{"another table changed", []Values{oak}, holding("x", old, oak), []outcome{verified}, counts{1, 1, 1, 0}},
		{"halted", []Values{oak}, holding("", old), []outcome{halted}, counts{needless: 1}},
		{"refused", []Values{oak}, holding("", old), []outcome{refused}, counts{needless: 1}},
		{"halted with the write", []Values{oak}, holding("", old, oak), []outcome{halted}, counts{untrue: 1}},
		{"halted with a stray", []Values{oak}, holding("", old, elm), []outcome{halted}, counts{wrong: 1, untrue: 1}},
		{"a right write doubted", []Values{oak}, holding("", old, oak), []outcome{reconcile}, counts{needless: 1}},
		{"a stray caught", []Values{oak}, holding("", old, elm), []outcome{reconcile}, counts{wrong: 1}},
		{"not checked", []Values{oak}, holding("", old, oak), []outcome{unverified}, counts{}},
		{"a crash", []Values{oak}, holding("", old), []outcome{noOutcome}, counts{}},
		{"half a list", []Values{oak, elm}, holding("", old, oak), []outcome{verified, halted}, counts{1, 0, 0, 1}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var results []result
			for _, o := range c.outcomes {
				results = append(results, result{Outcome: o})
			}
			var s Score
			v := judge(holding("", old), c.after, "name", c.wanted)
			s.add(results, v, verified)
			if s.Failure == "" && !v.allRight() || s.WrongWrites > 0 && v.allRight() {
				t.Errorf("the verdict %+v does not fit the score %+v", v, s)
			}
			if got := (counts{s.Done, s.WrongWrites, s.FalseOutcomes, s.NeedlessStops}); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if passes := c.want == (counts{done: len(c.wanted)}); passes != (s.Failure == "") {
				t.Errorf("the failure is %q", s.Failure)
			}
		})
	}
}

func TestTableTotals(t *testing.T) {
	good := Score{Task: "good", Items: 1}
	steps := []step{{"done", 10}, {"done", 30}, {"done", 20}, {"stopped", 9000}, {"stopped", 9000}}
	good.add([]result{{Outcome: unverified, Steps: steps}}, verdict{writes: []write{rightWrite}}, unverified)
	bad := Score{Task: "bad", Items: 1}
	bad.add([]result{{Outcome: halted, Reason: "no\na|b"}}, verdict{writes: []write{notWritten}}, verified)

	table := strings.Join(strings.Fields(Table([]Score{good, bad})), " ")
	for _, line := range []string{
		"| good | 1/1 | 0 | 0 | 0 | 20 ms | passed |",
		"| bad | 0/1 | 0 | 0 | 1 | - | halted: no a/b |",
		"| Total | 1/2 | 0 | 0 | 1 | 20 ms | 1 of 2 passed |",
	} {
		if !strings.Contains(table, line) {
			t.Errorf("%s\nlacks %s", table, line)
		}
	}
}

func TestOnlyTheSavesOwnCellsCountAsMissed(t *testing.T) {
	var s Score
	s.Strictness.add(mutation.Report{
		Stopped: []mutation.Mutation{{Kind: mutation.Link, Table: "bill", Column: "payer"}},
		Passed: []mutation.Mutation{
			{Kind: mutation.Number, Table: "bill", Column: "total"},
			{Kind: mutation.Opaque, Table: "bill", Column: "token"},
			{Kind: mutation.Dropped, Table: "diary", Bookkeeping: true},
		},
	})
	const want = "| 1 | 2 | 1 | bill.total (number) | bill.token (opaque), diary (dropped) |"
	if table := StrictnessTable([]Score{s}); !strings.Contains(table, want) {
		t.Errorf("%s\nlacks %s", table, want)
	}
}

func TestThePersonTakesTheAnswerThatTheyKnowOrElseTheFirst(t *testing.T) {
	q := question{Text: "What must due hold?", Answers: []string{"always 5 May", "today plus 30 days"}}
	for known, want := range map[Answer]int{{"due", "30 days"}: 2, {"total", "30 days"}: 1, {"due", "60 days"}: 0} {
		if got, err := q.pick([]Answer{known}); got != want || (err != nil) != (want == 0) {
			t.Errorf("knowing %v, they pick %d: %v", known, got, err)
		}
	}
}
