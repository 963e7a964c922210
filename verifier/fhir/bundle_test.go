package fhir

import (
	"testing"

	"github.com/reprise/reprise/verifier/internal/web"
)

func FuzzEveryEntryNamesItsResource(f *testing.F) {
	f.Add(
		[]byte(
			`{"resourceType": "Bundle", "total": 2, "entry": [
		{"resource": {"resourceType": "Patient", "id": "p", "meta": {"lastUpdated": "2020-01-01T00:00:00Z"}}},
		{"fullUrl": "https://example.org/Patient/q/_history/2", "request": {"method": "DELETE"}}, {"resource": null}]}`,
		),
	)
	f.Fuzz(func(t *testing.T, body []byte) {
		b, _ := parseBundle(&web.Page{Body: body})
		for _, e := range b.Entry {
			if v, err := e.version(); err == nil &&
				(!typeName.MatchString(v.ref.table()) || v.row != nil && v.row["resourceType"].Text != v.ref.table()) {
				t.Fatalf("an entry is named %q", v.ref)
			}
		}
	})
}
