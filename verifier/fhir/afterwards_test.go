package fhir_test

import (
	"fmt"
	"testing"
	"time"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/fhirrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/fhir"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

func TestALateCopyOrRemovalOfAResourceTakesItsVerdictBack(t *testing.T) {
	onEachServer(t, func(t *testing.T, s *fhirrig.Store, r *fhir.Reader) {
		register := func(mrn string) string {
			const patient = `{"resourceType": "Patient", "identifier": [{"system": "urn:mrn", "value": %q}]}`
			return s.Do(t, "POST", "Patient", fmt.Sprintf(patient, mrn))
		}
		c := demonstrate(t, r, func() { register("N-100") }, learn.Param{Name: "mrn", Value: rt.Text("N-100")})
		c.QuietMS = 1
		v := verifier.New(r, verifier.NewMemoryLedger())
		defer v.Close()
		enter := func(mrn string) (id string) {
			params := contract.Params{Values: source.Row{"mrn": rt.Text(mrn)}}
			attempt, err := v.Begin(t.Context(), verifier.Write{Contract: c, Params: params})
			rt.Must(t, err)
			rt.Must(t, attempt.Sending(t.Context()))
			id = register(mrn)
			result, err := attempt.Check(t.Context())
			rt.Must(t, err)
			want(t, result, verifier.Confirmed)
			return id
		}
		wantLate := func(causes ...verdict.Cause) {
			t.Helper()
			reopened, err := v.LookAgain(t.Context(), time.Time{})
			rt.Must(t, err)
			var got []verdict.Cause
			for _, late := range reopened {
				got = append(got, late.Receipt.Causes...)
			}
			rt.Equal(t, got, causes)
		}
		first := enter("N-101")
		enter("N-102")
		register("N-103")
		wantLate()
		register("N-102")
		wantLate(verdict.Duplicate)
		s.Do(t, "DELETE", "Patient/"+first, "")
		wantLate(verdict.RemovedLater)
	})
}
