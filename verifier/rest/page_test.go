package rest

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/reprise/reprise/verifier/internal/web"
)

func FuzzParsePage(f *testing.F) {
	f.Add([]byte(`[{"id": 1}, {"id": 2}]`), `</a?page=2>; rel="next"`)
	f.Add([]byte(`{"data": [{"id": 1}], "links": {"next": "/a?p=2"}, "total": 9, "tags": []}`), "")
	f.Add([]byte(`{"id": 1, "has_more": true}`), "<>")
	f.Add([]byte(`null`), "")
	f.Fuzz(func(t *testing.T, body []byte, link string) {
		if _, err := parsePage(&web.Page{Header: http.Header{"Link": {link}}, Body: body}); err == nil &&
			(!json.Valid(body) || string(body) == "null") {
			t.Fatalf("%q passed for a page", body)
		}
	})
}
