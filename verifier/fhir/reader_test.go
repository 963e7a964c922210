package fhir_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/fhirrig"
	"github.com/reprise/reprise/verifier/fhir"
	"github.com/reprise/reprise/verifier/source"
)

// onEachServer gives a test 45 patients, which is three pages.
func onEachServer(t *testing.T, test func(*testing.T, *fhirrig.Store, *fhir.Reader)) {
	for name, newStore := range map[string]func(testing.TB) *fhirrig.Store{"by search": fhirrig.New, "by system history": fhirrig.NewWithHistory} {
		t.Run(name, func(t *testing.T) {
			store := newStore(t)
			for i := range 45 {
				store.Seed(
					t,
					"Patient",
					fmt.Sprint("p", i),
					fmt.Sprintf(
						`"identifier": [{"value": "X"}, {"system": "urn:mrn", "value": "M%d"}], "gender": "other"`, i),
				)
			}
			r, err := fhir.Open(t.Context(), store.Base)
			rt.Must(t, err)
			defer r.Close()
			test(t, store, r)
		})
	}
}

// bare drops what the server makes up.
func bare(diff *source.Diff) *source.Diff {
	for i, c := range diff.Changes {
		c.Before = maps.Clone(c.Before)
		c.After = maps.Clone(c.After)
		for _, row := range []source.Row{c.Before, c.After} {
			maps.DeleteFunc(row, func(column string, _ source.Value) bool {
				return strings.HasPrefix(column, "meta.") || column == "resourceType" || column == fhir.SelfColumn
			})
		}
		diff.Changes[i] = c
	}
	return diff
}

func TestChangesAnywhereAreSeen(t *testing.T) {
	onEachServer(t, func(t *testing.T, store *fhirrig.Store, r *fhir.Reader) {
		rt.Want(t, rt.Across(t, r, func() {}))
		rt.Want(t, bare(rt.Across(t, r, func() {
			store.Do(t, "PATCH", "Patient/p44", `[{"op": "replace", "path": "/identifier/1/value", "value": "N"}]`)
			store.Do(t, "PUT", "Observation/o",
				`{"resourceType": "Observation", "id": "o", "valueQuantity": {"value": 2.7}}`)
		})), `~Patient identifier.1.value="M44">"N"`, `+Observation id="o" valueQuantity.value=2.7`)
		// These two were written just before the baseline.
		rt.Want(t, rt.Across(t, r, func() {}))
		rt.Want(t, bare(rt.Across(t, r, func() {
			store.Do(t, "PATCH", "Patient/p44", `[{"op": "remove", "path": "/gender"}]`)
			store.Do(t, "DELETE", "Observation/o", "")
		})), `~Patient gender="other">null`, `-Observation id="o" valueQuantity.value=2.7`)
	})
}

func TestADeletionIsNotHiddenByACreation(t *testing.T) {
	onEachServer(t, func(t *testing.T, store *fhirrig.Store, r *fhir.Reader) {
		before := rt.Take(t, r)
		rt.Equal(t, rt.Column(t, before, "Patient", "id", source.Row{"identifier.1.value": rt.Text("M1")}),
			[]string{"p1"})
		store.Do(t, "DELETE", "Patient/p1", "")
		store.Do(t, "DELETE", "Patient/p2", "")
		store.Do(t, "PUT", "Patient/new", `{"resourceType": "Patient", "id": "new"}`)
		diff, err := rt.Take(t, r).Since(t.Context(), before)
		rt.Must(t, err)
		const deleted = `-Patient gender="other" id="p%[1]d" identifier.0.value="X" identifier.1.system="urn:mrn" identifier.1.value="M%[1]d"`
		second := "Patient lost 1 resource"
		if strings.HasSuffix(t.Name(), "history") {
			second = fmt.Sprintf(deleted, 2)
		}
		rt.Want(t, bare(diff), `+Patient id="new"`, fmt.Sprintf(deleted, 1), second)
	})
}

func TestFindReadsEveryPageAsItWas(t *testing.T) {
	onEachServer(t, func(t *testing.T, store *fhirrig.Store, r *fhir.Reader) {
		before := rt.Take(t, r)
		for i := range 25 {
			store.Do(t, "PATCH", fmt.Sprint("Patient/p", i),
				`[{"op": "replace", "path": "/identifier/1/value", "value": "a,b|c"}]`)
		}
		after := rt.Take(t, r)
		rt.Equal(t, rt.Column(t, before, "Patient", "id", source.Row{"identifier.1.value": rt.Text("M7")}),
			[]string{"p7"})
		rt.Equal(t, rt.Column(t, after, "Patient", "id", source.Row{"identifier.1.value": rt.Text("M7")}), nil)
		rt.Equal(t, len(rt.Column(t, before, "Patient", "id", source.Row{"identifier.1.value": rt.Text("a,b|c")})), 0)
		rt.Equal(t, len(rt.Column(t, after, "Patient", "id", source.Row{"identifier.1.value": rt.Text("a,b|c")})), 25)
		rt.Equal(t, len(rt.Column(t, after, "Patient", "id", source.Row{"gender": rt.Text("other")})), 45)
		rt.Equal(t, rt.Column(t, after, "Patient", "id", source.Row{fhir.SelfColumn: rt.Text("Patient/p40")}),
			[]string{"p40"})

		store.Do(t, "PATCH", "Patient/p30", `[{"op": "remove", "path": "/gender"}]`) // after both snapshots
		diff, err := after.Since(t.Context(), before)
		rt.Must(t, err)
		rt.Equal(t, len(rt.Lines(diff)), 25)
		_, err = after.Find(t.Context(), "Patients", nil, 0)
		rt.WantError(t, err, "no resource type Patients")
	})
}

func TestALaterDeletionDoesNotChangeASnapshot(t *testing.T) {
	onEachServer(t, func(t *testing.T, store *fhirrig.Store, r *fhir.Reader) {
		first := rt.Take(t, r)
		store.Do(t, "PUT", "Patient/new", `{"resourceType": "Patient", "id": "new"}`)
		second := rt.Take(t, r)
		third := rt.Take(t, r)
		rt.Column(t, third, "Patient", "id", source.Row{"id": rt.Text("p6")})
		store.Do(t, "DELETE", "Patient/p6", "")
		store.Do(t, "DELETE", "Patient/new", "")
		diff, err := second.Since(t.Context(), first)
		rt.Must(t, err)
		rt.Want(t, bare(diff), `+Patient id="new"`)

		rows := 0
		count := func(source.Row) error { rows++; return nil }
		rt.Must(t, first.Scan(t.Context(), "Patient", count))
		rt.Equal(t, rows, 45)

		// Nothing has read this one since the snapshot, so only a system history can give it back.
		last := rt.Take(t, r)
		store.Do(t, "DELETE", "Patient/p7", "")
		err = last.Scan(t.Context(), "Patient", count)
		if strings.HasSuffix(t.Name(), "history") {
			rt.Equal(t, rows, 45+44)
		} else {
			rt.WantError(t, err, "Patient lost 1 resource")
		}
	})
}
