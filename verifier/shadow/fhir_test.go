package shadow_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/fhirrig"
	"github.com/reprise/reprise/verifier/verdict"
)

const (
	fhirType  = "application/fhir+json"
	fhirTypes = "#Patient,Observation,Flag"
)

// faultyFHIR stands before a real FHIR server, and goes wrong as a request's Harm header says. It gives its base.
func faultyFHIR(t testing.TB, s *fhirrig.Store) (string, *sync.RWMutex) {
	base, err := url.Parse(s.Base)
	rt.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: base.Scheme, Host: base.Host})
	front, gate := gated(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		body := string(data)
		path := strings.TrimPrefix(r.URL.Path, base.Path+"/")
		switch r.Header.Get("Harm") {
		case "unsaved":
			w.WriteHeader(http.StatusCreated)
			return
		case "refused":
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		case "saved-but-refused":
			s.Do(t, r.Method, path, body)
			w.WriteHeader(http.StatusInternalServerError)
			return
		case "twice":
			s.Do(t, r.Method, path, body)
		case "wrong-value":
			body = strings.NewReplacer(`"female"`, `"male"`, `"kg"`, `"lb"`).Replace(body)
		case "wrong-patient":
			body = strings.Replace(body, `"Patient/p`, `"Patient/q`, 1)
		case "other-table":
			s.Do(t, "POST", "Flag", `{"resourceType": "Flag"}`)
		}
		if stored := r.Header.Get("Stored-Address"); stored != "" {
			body = regexp.MustCompile(`"valueUri": "[^"]*"`).ReplaceAllString(body, `"valueUri": "`+stored+`"`)
		}
		r.Body = io.NopCloser(strings.NewReader(body))
		r.ContentLength = int64(len(body))
		forward.ServeHTTP(w, r)
	}))
	return front + base.Path, gate
}

func patient(mrn, more string) string {
	return fmt.Sprintf(
		`{"resourceType": "Patient", "identifier": [{"system": "urn:mrn", "value": %q}], "gender": "female"%s}`, mrn,
		more)
}

func observation(subject string, kilos int) string {
	return fmt.Sprintf(
		`{"resourceType": "Observation", "status": "final", "subject": {"reference": %q}, "valueQuantity": {"value": %d.5, "unit": "kg"}}`,
		subject,
		kilos,
	)
}

func seedPatients(t testing.TB, s *fhirrig.Store, n int) {
	for i := range n {
		s.Seed(
			t,
			"Patient",
			fmt.Sprint("p", i),
			fmt.Sprintf(
				`"identifier": [{"system": "urn:mrn", "value": "M%d"}], "birthDate": "1980-01-01", "name": [{"given": ["A", "B"]}]`,
				i,
			),
		)
	}
}

func TestFHIRInteractions(t *testing.T) {
	t.Parallel()
	s := fhirrig.New(t)
	seedPatients(t, s, 8)
	base, _ := faultyFHIR(t, s)
	w := watch(t, open(t, s.URL+fhirTypes), base, longHold+"recheck_s: 0.5\nfhir: {timeout_s: 0.2}\n", "")
	bundle := fmt.Sprintf(`{"resourceType": "Bundle", "type": "transaction", "entry": [
		{"fullUrl": "urn:uuid:0b5f1a3e-6f0c-4f52-9d0a-0c1f4f0a7a11", "request": {"method": "POST", "url": "Patient"}, "resource": %s},
		{"request": {"method": "POST", "url": "Observation"}, "resource": %s}]}`,
		patient("B1", ""), observation("urn:uuid:0b5f1a3e-6f0c-4f52-9d0a-0c1f4f0a7a11", 70))
	var expected []expectation
	for _, c := range []struct {
		method, path, body, harm string
		expectation
	}{
		{"POST", "/Patient", patient("N1", ""), "", confirmed},
		{"POST", "/Patient", patient("N1", ""), "", refuted(verdict.Duplicate)},
		{"POST", "/Patient", patient("N2", ""), "wrong-value", refuted(verdict.WrongValue)},
		{"POST", "/Observation", observation("Patient/p0", 60), "", confirmed},
		{"POST", "/Observation", observation("Patient/p0", 60), "", confirmed},
		{"POST", "/Observation", observation("Patient/p0", 61), "twice", refuted(verdict.Duplicate)},
		{"PUT", "/Patient/p1", patient("M1", `, "id": "p1"`), "", confirmed},
		{"PUT", "/Patient/p2", patient("M2", `, "id": "p2"`), "other-table", refuted(verdict.OtherTable)},
		{"PUT", "/Patient?identifier=urn:mrn|M3", patient("M3", ""), "", confirmed},
		{"PUT", "/Patient?name=nobody", patient("N3", ""), "", uncertain(verdict.Unchecked)},
		{"PATCH", "/Patient/p4", `[{"op": "add", "path": "/gender", "value": "female"}, {"op": "remove", "path": "/name/0/given/0"},
			{"op": "add", "path": "/name/0", "value": {"family": "C"}},
			{"op": "add", "path": "/name/-", "value": {"family": "D"}}, {"op": "remove", "path": "/birthDate"}]`, "", confirmed},
		{"PATCH", "/Patient/p5", `[{"op": "add", "path": "/gender", "value": "female"}]`, "wrong-value", refuted(verdict.WrongValue)},
		{"DELETE", "/Patient/p6", "", "", confirmed},
		{"POST", "", bundle, "", confirmed},
		{"POST", "/Patient", patient("N4", ""), "refused", refused},
		{"POST", "/Patient", patient("N5", ""), "saved-but-refused", refuted(verdict.OtherRow)},
		{"DELETE", "/Patient/p7", "", "unsaved", uncertain(verdict.NotWritten)},
	} {
		send(t, c.method, w.URL()+c.path, fhirType, c.body, "Harm", c.harm)
		expected = append(expected, c.expectation)
	}
	send(t, "POST", w.URL()+"/Patient", fhirType, patient("M0", ""), "If-None-Exist", "identifier=urn:mrn|M0", "Harm",
		"unsaved")
	send(t, "POST", w.URL()+"/Patient/_search", formType, "", "Harm", "refused")
	writes := w.rechecked().Writes
	want(t, writes, append(expected, confirmed)...)
	rt.Equal(t, writes[0].Receipt.Evidence.Effects[0].Outcome, "created_and_verified")
	rt.Equal(t, writes[len(expected)].Receipt.Evidence.Effects[0].Outcome, "found_existing")
}

// The observation comes first, and links to the patient both by a reference and by an address.
func TestPlaceholdersOutsideReferences(t *testing.T) {
	t.Parallel()
	s := fhirrig.New(t)
	seedPatients(t, s, 1)
	base, _ := faultyFHIR(t, s)
	w := watch(t, open(t, s.URL+fhirTypes), base, longHold+"recheck_s: 0.5\nfhir: {timeout_s: 0.2}\n", "")
	const format = `{"resourceType": "Bundle", "type": "transaction", "entry": [
		{"request": {"method": "POST", "url": "Observation"}, "resource": {"resourceType": "Observation",
			"status": "final", "subject": {"reference": %[1]q}, "extension": [{"url": "urn:source", "valueUri": %[1]q}]}},
		{"fullUrl": %[1]q, "request": {"method": "PUT", "url": "Patient/%[2]s"}, "resource": %[3]s}]}`
	for i, stored := range []string{"", "Patient/b1", "Patient/p0"} {
		id := fmt.Sprint("b", i)
		placeholder := fmt.Sprint("urn:uuid:0b5f1a3e-6f0c-4f52-9d0a-0c1f4f0a7a1", i)
		bundle := fmt.Sprintf(format, placeholder, id, patient(id, fmt.Sprintf(`, "id": %q`, id)))
		send(t, "POST", w.URL(), fhirType, bundle, "Stored-Address", stored)
	}
	want(t, w.rechecked().Writes, confirmed, confirmed, refuted(verdict.WrongValue))
}
