package shadow

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/source"
)

// onePatient is a baseline in which every search finds the same resource.
type onePatient struct{ source.Snapshot }

func (onePatient) Find(context.Context, string, source.Row, int) ([]source.Row, error) {
	row, err := document.Flatten([]byte(`{"id": "p", "name": [{"given": ["A", "B"]}]}`))
	return []source.Row{row}, err
}

// expected reads a request as the proxy does, and gives the effects that it asks for.
func expected(t *testing.T, head string, body []byte) (*fhirWrite, error) {
	request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(head + "\r\n\r\n")))
	if err != nil {
		return nil, err
	}
	f := newFields(request, &capture{data: body, whole: true})
	route := Route{
		Params: map[string]string{"a": "form.a", "b": "query.b"},
		Lists:  map[string]List{"l": {From: "json.lines", Fields: map[string]string{"n": "n"}}},
	}
	_, _ = route.params(f) // Any answer will do but a panic.
	b := newFHIRWrite(onePatient{})
	return b, b.request(t.Context(), f, "/")
}

func TestOversizedRequestsGoUnchecked(t *testing.T) {
	for want, c := range map[string][2]string{
		"200 operations": {"PATCH /Patient/p", "[" + strings.Repeat(`{"op": "remove", "path": "/a"},`, maxOperations) + "{}]"},
		"1000 entries":   {"POST /", `{"entry": [` + strings.Repeat(`{"a": 1},`, maxEntries) + "{}]}"},
		"63 deep":        {"POST /Patient", strings.Repeat("[", maxBody)},
	} {
		if _, err := expected(t, c[0]+" HTTP/1.1", []byte(c[1])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzARequestsValuesStayOutOfItsContract(f *testing.F) {
	f.Add(
		"PATCH /Patient/p HTTP/1.1",
		[]byte(`[{"op": "add", "path": "/name/0/given/-", "value": "C"}, {"op": "remove", "path": "/name/0"}]`),
	)
	f.Add("PUT /Patient?identifier=a|b HTTP/1.1", []byte(`{"identifier": [{"system": "a", "value": "b"}]}`))
	f.Add(
		"POST / HTTP/1.1",
		[]byte(
			`{"entry": [{"fullUrl": "urn:1", "request": {"method": "POST", "url": "Patient"}, "resource": {"link": {"reference": "urn:1"}}}]}`,
		),
	)
	f.Add("POST /a?b=1 HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Encoding: gzip",
		[]byte("\x1f\x8b"))
	f.Fuzz(func(t *testing.T, head string, body []byte) {
		b, err := expected(t, head, body)
		if err != nil {
			return
		}
		for _, name := range (&contract.Contract{Effects: b.effects}).Params() {
			if _, given := b.params[name]; !given {
				t.Fatalf("the parameter %s has no value", name)
			}
		}
		for _, e := range b.effects {
			for column, x := range e.Fields {
				if x.Const != nil {
					t.Fatalf("%s holds a value", column)
				}
			}
		}
	})
}

func FuzzConfig(f *testing.F) {
	path := filepath.Join(f.TempDir(), "shadow.yaml")
	f.Add(
		"listen: 127.0.0.1:0\nroutes: [{request: 'POST /a/{id}', ignore: true}]\nfhir: {allow_tables: [{table: AuditEvent}]}",
	)
	f.Add("listen: 0.0.0.0:80\nrecheck_s: .nan")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "contract") { // It would name any file to read.
			return
		}
		if err := os.WriteFile(path, []byte("version: 1\nupstream: http://127.0.0.1:1\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
		if c, err := Load(path); err == nil && (c.HoldMS < 1 || c.frame == nil || strings.HasPrefix(c.Listen, "0.")) {
			t.Fatalf("it took %+v", c)
		}
	})
}

func FuzzAJournalKeepsItsWholeLines(f *testing.F) {
	path := filepath.Join(f.TempDir(), "writes.jsonl")
	f.Add(
		[]byte(
			`{"number": 1, "outcome": "pending"}` + "\n" + `{"number": 1, "outcome": "confirmed", "provisional": true}` + "\n" + `{"numb`,
		),
	)
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		j := &journal{file: file}
		if j.read() == nil {
			text = text[:bytes.LastIndexByte(text, '\n')+1]
			(&verdicts{journal: j}).nextRecheck()
			newReport("", j.all())
		}
		if kept, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<30)); err != nil || !bytes.Equal(kept, text) {
			t.Fatalf("it kept %q: %v", kept, err)
		}
	})
}
