package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/source"
)

// serve answers each path and query with a body. A first line "Link: ..." is a header.
func serve(t *testing.T, tables string, pages map[string]string) (*Reader, func(path, body string)) {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, ok := pages[strings.TrimPrefix(r.RequestURI, "/api/")]
		if link, rest, _ := strings.Cut(body, "\n"); strings.HasPrefix(link, "Link: ") {
			w.Header().Set("Link", link[len("Link: "):])
			body = rest
		} else if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	r, err := Open(server.URL + "/api" + tables)
	rt.Must(t, err)
	t.Cleanup(func() { r.Close() })
	return r, func(path, body string) {
		mu.Lock()
		defer mu.Unlock()
		pages[path] = body
	}
}

func TestEveryPageIsRead(t *testing.T) {
	for _, first := range []string{
		`Link: </api/t?p=0>; rel="prev", </api/t?p=2>; rel="next"` + "\n" + `[{"id": 1}]`,
		`{"count": 2, "next": "/api/t?p=2", "results": [{"id": 1}]}`,
		`{"data": [{"id": 1}], "included": [], "links": {"next": "?p=2"}}`,
		`{"patients": [{"id": 1}], "_links": {"next": {"href": "t?p=2"}}}`,
		`{"value": [{"id": 1}], "@odata.nextLink": "t?p=2"}`,
	} {
		r, set := serve(
			t,
			"#t",
			map[string]string{
				"t":     first,
				"t?p=2": `{"items": [{"id": 2, "fee": 2.50}], "next": null, "has_more": false}`,
			},
		)
		rt.Equal(t, rt.Column(t, rt.Take(t, r), "t", "id", nil), []string{"1", "2"})
		rt.Want(t, rt.Across(t, r, func() { set("t?p=2", `[{"id": 2, "fee": 2.5}]`) }), "~t fee=2.50>2.5")
	}
}

func TestValuesAreExact(t *testing.T) {
	r, set := serve(t, "#t,me", map[string]string{"t": `[]`, "me": `{"id": 1, "roles": ["a"]}`})
	rt.Want(t, rt.Across(t, r, func() {
		set("t", `[{"n": 9007199254740993, "s": "2", "z": null, "l": [true, []], "a.b": 1, "a": {"b": 2, "c": {}}}]`)
		set("me", `{"id": 1, "roles": ["a", "b"]}`)
	}), `+t a.b=2 a.c={} a\.b=1 l.0=true l.1=[] n=9007199254740993 s="2" z=null`, `~me roles.1=null>"b"`)
}

func TestPagingWithNoLinkIsRefusedUnlessTheListIsShownToBeWhole(t *testing.T) {
	const one = `"records": [{"id": 1}], `
	for envelope, fault := range map[string]string{
		`"offset": "itrA/rec1"`: "offset may stand for another page",
		`"meta": {"pagination": {"page": 1, "pageSize": 1, "pageCount": 3, "total": 3}}`: "do not add up",
		`"totalItems": 2, "totalPages": 2`:                                               "do not add up",
		`"meta": {"last_page": 4}`:                                                       "has 4 pages",
		`"hits": {"total": {"value": 7}}`:                                                "do not add up",
		`"pageInfo": {"hasNextPage": true}`:                                              "hasNextPage says",
		`"done": false`:                                                                  "done says",
		`"limit": 1`:                                                                     "it is full",
		`"count": 1, "limit": 1`:                                                         "it is full",
		`"LastEvaluatedKey": {"id": {"N": "1"}}`:                                         "may stand for another page",
		`"meta": {"pagination": {"page": 1, "pageSize": 1, "pageCount": 1, "total": 1}}`: "",
		`"pageInfo": {"hasNextPage": false, "endCursor": "abc"}`:                         "",
		`"offset": 0, "limit": 50, "total_amount": 900`:                                  "",
		`"Count": 1, "LastEvaluatedKey": {"id": {"N": "1"}}`:                             "may stand for another page",
		`"result_count": 1, "cursor": "abc"`:                                             "cursor may stand for another page",
		`"links": [{"rel": "self", "href": "?p=1"}, {"rel": "next"}]`:                    "says that there is another page",
		`"page": 1`:                   "page shows that it comes in pages",
		`"offset": 0, "count": 1`:     "offset shows that it comes in pages",
		`"count": 1`:                  "",
		`"cursor": "abc", "total": 1`: "",
	} {
		r, _ := serve(t, "#t", map[string]string{"t": "{" + one + envelope + "}"})
		_, err := r.Snapshot(t.Context(), source.Scope{})
		if fault == "" && err != nil || fault != "" && (err == nil || !strings.Contains(err.Error(), fault)) {
			t.Errorf("%s: got %v, want %q", envelope, err, fault)
		}
	}
	for name, value := range map[string]string{"X-Wp-Total": "9", "X-Total-Count": "9", "Content-Range": "0-0/9"} {
		rt.Equal(t, readPaging(nil, http.Header{name: {value}}).total, 9)
	}
}

func TestAPartialListIsRefused(t *testing.T) {
	for body, fault := range map[string]string{
		`{"data": [{"id": 1}], "has_more": true}`:        "has_more says that there is another page",
		`{"items": [{"id": 1}], "nextPageToken": "abc"}`: "nextPageToken",
		`{"items": [{"id": 1}], "total": 2}`:             "do not add up",
		`{"items": [{"id": 2}], "next": "?p=2"}`:         "do not add up",
		`{"items": [], "next": "/api/t"}`:                "never end",
		`{"items": [], "next": "?p=3"}`:                  "404",
		`{"a": [], "b": []}`:                             "exactly one list",
		`<html>Sign in</html>`:                           "not a JSON",
		`[1]`:                                            "not one JSON object",
		"[{\"name\": \"\xff\"}]":                         "UTF-8",
		`[{"a":` + strings.Repeat("[", 99) + strings.Repeat("]", 99) + `}]`: "nested",
	} {
		r, _ := serve(t, "", map[string]string{"t": body, "t?p=2": `[{"id": 2}]`})
		_, err := r.Snapshot(t.Context(), source.Scope{Tables: []string{"t"}})
		rt.WantError(t, err, "cannot read t", fault)
	}
	r, _ := serve(t, "", nil)
	_, err := r.Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "name them")
}
