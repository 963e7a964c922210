package verifier_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

// releasedVisit is a contract as release a917d5b learned it.
const releasedVisit = `effects:
  - kind: record_written
    table: visit
    match:
      made_by: us
      note: {param: note, empty: either}
      patient_id: {ref: patient.id, where: {mrn: {param: mrn}}}
      state: new
    free: [fee, id]
`

func revised(t *testing.T, c *verifier.Contract, edits ...contract.Edit) *verifier.Contract {
	t.Helper()
	text, err := os.ReadFile(c.Path)
	Must(t, err)
	parse := func(data []byte) (*verifier.Contract, error) { return verifier.Parse(c.Path, data) }
	by := contract.Agreement{By: "kim", Date: "2027-01-05"}
	text, err = contract.Revise(text, contract.Revision{Edits: edits, By: by}, parse)
	Must(t, err)
	return load(t, string(text))
}

func leftOut(r *verifier.Result) []string {
	var all []string
	for _, o := range r.Receipt.LeftOut {
		all = append(all, o.What+" / "+o.By)
	}
	return all
}

func TestAResultSaysWhatItsProofLeftOutAndWhoAllowedThat(t *testing.T) {
	const exact = "strict: true\n" + newVisit + "      fee: null\n      made_by: us\n      id: 1\n"
	skip := &contract.Allowance{Table: "tally", Mode: contract.Skip, Reason: "a cache"}
	for name, c := range map[string]struct {
		contract string
		edits    []contract.Edit
		want     []string
	}{
		"nothing":  {contract: exact + whole + allow("{table: log, at_most: 1}")},
		"no frame": {contract: exact, want: []string{"changes to any other row / the contract's author"}},
		"columns that it does not mention": {
			contract: newVisit + "      id: 1\n" + whole,
			want:     []string{"the value of fee and made_by in visit / the contract's author"},
		},
		"what a person freed and skipped": {
			contract: exact + whole,
			edits:    []contract.Edit{{Free: "visit.fee"}, {Allow: skip}},
			want:     []string{"the value of fee in visit / kim", "anything in tally (a cache) / kim"},
		},
		"a column opened on every row": {
			contract: exact + whole + allow("{table: patient, mode: columns, columns: [phone], any_row: true}"),
			want:     []string{"phone in patient, on any row / the contract's author"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newBench(t, dbrig.SQLite(t)).check(write(revised(t, load(t, c.contract), c.edits...)), addVisit)
			expect(t, r, "CONFIRMED")
			Equal(t, leftOut(r), c.want)
		})
	}
}

func TestWhatAReleaseWeakenedUnaskedNeedsOneAgreement(t *testing.T) {
	const removes = "{table: tally, mode: skip, reason: the application removes rows from it as it works}"
	for text, what := range map[string]string{
		releasedVisit + whole:                  "the value of fee in visit",
		releasedVisit + related:                "changes beyond the record",
		releasedVisit + whole + allow(removes): "anything in tally",
	} {
		b := newBench(t, dbrig.SQLite(t))
		released := load(t, text)
		_, err := b.Begin(t.Context(), write(released))
		if !errors.As(err, new(*contract.UnagreedError)) {
			t.Fatalf("got %v", err)
		}
		WantError(t, err, what)

		agreed := revised(t, released, contract.Edit{Agree: true})
		r := b.check(write(agreed), addVisit)
		expect(t, r, "CONFIRMED")
		for _, o := range r.Receipt.LeftOut {
			Equal(t, o.By, "kim")
		}
		Equal(t, b.next(write(released)), "done")
	}
}

func TestAnAgreementCoversNothingThatIsLeftOutLater(t *testing.T) {
	agreed := revised(t, load(t, releasedVisit+whole), contract.Edit{Agree: true})
	wider := load(t, strings.Replace(string(agreed.Marshal()), "free: [fee,", "free: [state, fee,", 1))
	WantError(t, wider.CheckAgreed(nil), "the value of state in visit")
}

func TestReasonsSayWhatWasExpectedAndFound(t *testing.T) {
	const visit = "INSERT INTO visit (id, patient_id, note, state) VALUES "
	for save, want := range map[string]string{
		visit + "(1, 1, 'sore toe', 'new')":                    `note: expected "sore throat", found "sore toe"`,
		visit + "(1, 1, 'sore throat', 'void')":                `state: expected "new", found "void"`,
		visit + "(1, 2, 'sore throat', 'new')":                 "patient_id: expected 1, found 2",
		addVisit + "UPDATE tally SET n = 6 WHERE n = 5":        "n: expected 5, found 6",
		addVisit + "UPDATE visit SET note = 'x' WHERE id = 90": `note: expected "old", found "x"`,
	} {
		b := newBench(t, dbrig.SQLite(t))
		if r := b.check(write(load(t, newVisit+whole)), save); !strings.Contains(r.Summary(), want) {
			t.Errorf("got %s\nwant %s", r.Summary(), want)
		}
		entries, err := b.ledger.Entries(t.Context(), ledger.Filter{})
		Must(t, err)
		if kept := string(must(json.Marshal(entries))); strings.Contains(kept, `"column"`) {
			t.Errorf("the ledger keeps values: %s", kept)
		}
	}
}

func TestNoReasonShowsASecret(t *testing.T) {
	w := write(load(t, newVisit+whole))
	w.Secrets = []string{`open "sesame"`}
	const save = `INSERT INTO visit (id, patient_id, note) VALUES (1, 1, '%s')`
	long := strings.Repeat(
		"x",
		verdict.LongestValue-len(`"open`),
	) // Values are cut short, which must not leave a part of a secret.
	for _, note := range []string{`I said open "sesame"`, long + `open "sesame"` + long} {
		r := newBench(t, dbrig.SQLite(t)).check(w, strings.Replace(save, "%s", note, 1))
		Equal(t, r.Reasons[0].Values[0].Found, verdict.Hidden)
		if shown := string(must(json.Marshal([]any{r, r.Rows}))); strings.Contains(shown, "open") {
			t.Errorf("a secret is in %s", shown)
		}
	}
}

func TestNoResultShowsATokenWhateverItsColumnIsCalled(t *testing.T) {
	const key, token = "9f86d081884c7d659a2feaa0c55ad015", "kQ7vX2mN9pL4sT8wZ1cR5yB3nH6jD0fGa"
	b := newBench(t, dbrig.SQLite(t))
	b.db.Run(t, "CREATE TABLE link (code text PRIMARY KEY, address text)")
	save := fmt.Sprintf("INSERT INTO link VALUES ('%s', 'https://clinic.example/reset?t=%s')", key, token)
	r := b.check(write(load(t, newVisit+whole)), save)
	shown := string(must(json.Marshal([]any{r, r.Rows})))
	ends := strings.Contains(shown, "9f86d0…d015") && strings.Contains(shown, "reset?t=kQ7vX2…0fGa")
	if strings.Contains(shown, key) || strings.Contains(shown, token) || !ends {
		t.Errorf("the result is %s", shown)
	}
}

// Each form of an excuse is tried on the same row again, on another, and on two.
func TestAnExcuseCanBeWidened(t *testing.T) {
	later := []string{"n = n + 1 WHERE name = 'other'", "n = n + 1 WHERE name = 'visits'", "n = n + 1"}
	for form := 1; form <= len(later); form++ {
		b := newBench(t, dbrig.SQLite(t))
		c := load(t, newVisit+whole)
		held := b.check(write(c), addVisit+"UPDATE tally SET "+later[0])
		Equal(t, len(held.Amendment.Forms()), len(later))
		id := held.Receipt.CorrelationID
		WantError(t, ledger.AcceptForm(t.Context(), b.ledger, id, len(later)+1, "a tally"), "has 3 forms")
		Must(t, ledger.AcceptForm(t.Context(), b.ledger, id, form, "a tally"))
		c = must(verifier.Load(c.Path))
		Equal(t, c.Agreed[0].Reason, "a tally")
		for i, change := range later {
			save := "INSERT INTO visit (patient_id, note) VALUES (1, '" + string(rune('a'+i)) + "'); UPDATE tally SET "
			r := b.check(write(c, "note", string(rune('a'+i))), save+change)
			if confirmed := r.Verdict == verifier.Confirmed; confirmed != (i < form) {
				t.Errorf("after form %d, %q is %s", form, change, r.Verdict)
			}
		}
	}
}
