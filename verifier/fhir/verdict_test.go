package fhir_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/fhirrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/fhir"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// judge checks one write. params are names and values in turn.
func judge(t *testing.T, r *fhir.Reader, c *contract.Contract, write func(), params ...string) *verifier.Result {
	t.Helper()
	return judgeAmong(t, r, c, nil, write, params...)
}

func judgeAmong(
	t *testing.T,
	r *fhir.Reader,
	c *contract.Contract,
	others []verifier.Declared,
	write func(),
	params ...string,
) *verifier.Result {
	t.Helper()
	ledger, err := sqlledger.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "ledger.db"))
	rt.Must(t, err)
	defer ledger.Close()
	v := verifier.New(r, ledger)
	defer v.Close()
	values := source.Row{}
	for i := 0; i < len(params); i += 2 {
		values[params[i]] = rt.Text(params[i+1])
	}
	c.TimeoutS = 0.01
	c.QuietMS = 1
	attempt, err := v.Begin(t.Context(), verifier.Write{
		Contract: c, Params: contract.Params{Values: values},
		Declared: func(context.Context) ([]verifier.Declared, error) { return others, nil },
	})
	rt.Must(t, err)
	rt.Must(t, attempt.Sending(t.Context()))
	write()
	result, err := attempt.Check(t.Context())
	rt.Must(t, err)
	return result
}

func want(t *testing.T, result *verifier.Result, wanted verifier.Verdict, causes ...verdict.Cause) {
	t.Helper()
	if result.Verdict != wanted || fmt.Sprint(result.Receipt.Causes) != fmt.Sprint(causes) {
		t.Errorf("got %s %v, want %s %v: %s", result.Verdict, result.Receipt.Causes, wanted, causes, result.Summary())
	}
}

func TestEnsureRecord(t *testing.T) {
	parsed, err := contract.Parse("contract.yaml", []byte(`version: 1
effects:
  - kind: ensure_record
    table: Patient
    match: {identifier.*.system: "urn:mrn", identifier.*.value: {param: mrn}}
    fields: {gender: other}
frame:
  database: {}
`))
	rt.Must(t, err)
	onEachServer(t, func(t *testing.T, s *fhirrig.Store, r *fhir.Reader) {
		create := func(mrn, gender string) {
			s.Do(
				t,
				"POST",
				"Patient",
				fmt.Sprintf(
					`{"resourceType": "Patient", "identifier": [{"system": "urn:mrn", "value": %q}], "gender": %q}`,
					mrn, gender),
			)
		}
		for _, c := range []struct {
			mrn     string
			write   func()
			outcome string
			causes  []verdict.Cause
		}{
			{"M44", func() {}, "found_existing", nil},
			{"M5", func() { s.Do(t, "PATCH", "Patient/p5", `[{"op": "add", "path": "/gender", "value": "other"}]`) }, "found_existing", nil},
			{"N1", func() { create("N1", "other") }, "created_and_verified", nil},
			// Every other patient has the value X, and the system on another identifier.
			{"X", func() { create("X", "other") }, "created_and_verified", nil},
			{"N2", func() { create("N2", "male") }, "needs_review", []verdict.Cause{verdict.WrongValue}},
			{"M3", func() { create("M3", "other") }, "needs_review", []verdict.Cause{verdict.Duplicate}},
			{"N3", func() {
				create("N3", "other")
				s.Do(t, "POST", "Flag", `{"resourceType": "Flag"}`)
			}, "created_and_verified", []verdict.Cause{verdict.OtherTable}},
		} {
			result := judge(t, r, parsed, c.write, "mrn", c.mrn)
			wanted := verifier.Confirmed
			if c.causes != nil {
				wanted = verifier.Refuted
			}
			want(t, result, wanted, c.causes...)
			rt.Equal(t, result.Receipt.Evidence.Effects[0].Outcome, c.outcome)
		}
		overlapping := []verifier.Declared{
			{Contract: parsed, Params: contract.Params{Values: source.Row{"mrn": rt.Text("N5")}}},
		}
		want(
			t,
			judgeAmong(
				t,
				r,
				parsed,
				overlapping,
				func() { create("N4", "other"); create("N5", "other") },
				"mrn",
				"N4",
			),
			verifier.Confirmed,
		)
	})
}

func demonstrate(t *testing.T, r *fhir.Reader, write func(), params ...learn.Param) *contract.Contract {
	t.Helper()
	tracker, err := learn.Track(t.Context(), r)
	rt.Must(t, err)
	defer tracker.Close()
	_, err = tracker.Mark(t.Context())
	rt.Must(t, err)
	write()
	evidence, err := tracker.Finish(t.Context())
	rt.Must(t, err)
	saves, err := learn.Learn(evidence, learn.Demonstration{Params: params})
	rt.Must(t, err)
	if len(saves) != 1 {
		t.Fatalf("learned %d saves", len(saves))
	}
	t.Logf("%s", saves[0].Contract.Marshal())
	parsed, err := contract.Parse("contract.yaml", saves[0].Contract.Marshal())
	rt.Must(t, err)
	return parsed
}

func TestLearningANewResource(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *fhirrig.Store, r *fhir.Reader) {
		observe := func(patient, kilos string) func() {
			return func() {
				s.Do(
					t,
					"POST",
					"Observation",
					fmt.Sprintf(
						`{"resourceType": "Observation", "status": "final", "subject": {"reference": "Patient/%s"},
					"code": {"coding": [{"system": "http://loinc.org", "code": "29463-7"}]}, "valueQuantity": {"value": %s, "unit": "kg"}}`,
						patient,
						kilos,
					),
				)
			}
		}
		parsed := demonstrate(t, r, observe("p12", "71.5"),
			learn.Param{Name: "mrn", Value: rt.Text("M12"), Selects: true},
			learn.Param{Name: "weight", Value: rt.Text("71.5")})
		want(t, judge(t, r, parsed, observe("p41", "80"), "mrn", "M41", "weight", "80.0"), verifier.Confirmed)
		// This patient's identifiers come in another order.
		s.Seed(t, "Patient", "q", `"identifier": [{"system": "urn:mrn", "value": "Q1"}]`)
		want(t, judge(t, r, parsed, observe("q", "80"), "mrn", "Q1", "weight", "80"), verifier.Confirmed)
		want(t, judge(t, r, parsed, observe("p42", "81"), "mrn", "M41", "weight", "81"), verifier.Refuted,
			verdict.WrongRecord)
		want(t, judge(t, r, parsed, observe("p41", "8.2"), "mrn", "M41", "weight", "82"), verifier.Refuted,
			verdict.WrongValue)
		want(t, judge(t, r, parsed, func() {
			s.Do(
				t,
				"POST",
				"Observation",
				`{"resourceType": "Observation", "status": "final", "subject": {"reference": "Patient/p41"},
				"code": {"coding": [{"system": "http://loinc.org", "code": "8302-2"}]}, "valueQuantity": {"value": 83, "unit": "kg"}}`,
			)
		}, "mrn", "M41", "weight", "83"), verifier.Refuted, verdict.WrongValue)
	})
}

func TestLearningAnUpdate(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *fhirrig.Store, r *fhir.Reader) {
		patch := func(patient, element, value string) func() {
			return func() {
				s.Do(t, "PATCH", "Patient/"+patient,
					fmt.Sprintf(`[{"op": "add", "path": "/%s", "value": %q}]`, element, value))
			}
		}
		parsed := demonstrate(t, r, patch("p12", "birthDate", "1980-02-03"),
			learn.Param{Name: "mrn", Value: rt.Text("M12"), Selects: true},
			learn.Param{Name: "born", Value: rt.Text("1980-02-03")})
		want(t, judge(t, r, parsed, patch("p30", "birthDate", "1975-01-01"), "mrn", "M30", "born", "1975-01-01"),
			verifier.Confirmed)
		want(t, judge(t, r, parsed, func() {
			patch("p31", "gender", "male")()
			patch("p31", "birthDate", "1975-01-01")()
		}, "mrn", "M31", "born", "1975-01-01"), verifier.Refuted, verdict.TargetColumn, verdict.LostUpdate)
		want(t, judge(t, r, parsed, func() {
			patch("p32", "birthDate", "1999-09-09")() // someone else's, which ours overwrites
			patch("p32", "birthDate", "1975-01-01")()
		}, "mrn", "M32", "born", "1975-01-01"), verifier.Refuted, verdict.LostUpdate)
	})
}
