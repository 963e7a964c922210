package shadow

import (
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/source"
)

func flattened(t *testing.T, text string) source.Row {
	row, err := document.Flatten([]byte(`{"json": ` + text + "}"))
	rt.Must(t, err)
	return under(row, "json")
}

const unpatched = `{"a": 1, "l": ["x", {"y": 2}]}`

func TestPatches(t *testing.T) {
	for operations, want := range map[string]string{
		`{"op": "test", "path": "/a", "value": 1}`:                           unpatched,
		`{"op": "add", "path": "/b", "value": {"c": true}}`:                  `{"a": 1, "b": {"c": true}, "l": ["x", {"y": 2}]}`,
		`{"op": "add", "path": "/l/0", "value": "w"}`:                        `{"a": 1, "l": ["w", "x", {"y": 2}]}`,
		`{"op": "add", "path": "/l/-", "value": "z"}`:                        `{"a": 1, "l": ["x", {"y": 2}, "z"]}`,
		`{"op": "replace", "path": "/l/1", "value": 3}`:                      `{"a": 1, "l": ["x", 3]}`,
		`{"op": "remove", "path": "/l/0"}`:                                   `{"a": 1, "l": [{"y": 2}]}`,
		`{"op": "remove", "path": "/l"}`:                                     `{"a": 1}`,
		`{"op": "remove", "path": "/l/0"}, {"op": "remove", "path": "/l/0"}`: `{"a": 1}`,
	} {
		got, err := patched(flattened(t, unpatched), flattened(t, "["+operations+"]"))
		rt.Must(t, err)
		rt.Equal(t, got, flattened(t, want))
	}
}

func TestPatchesThatCannotBeFollowed(t *testing.T) {
	for operations, why := range map[string]string{
		``: "other than",
		`{"op": "move", "from": "/a", "path": "/b"}`: "other than",
		`{"op": "remove", "path": "/a~1b"}`:          "other than",
		`{"op": "remove", "path": "a"}`:              "other than",
		`{"op": "remove", "path": "/l/2"}`:           "not there",
		`{"op": "add", "path": "/l/3", "value": 1}`:  "not there",
	} {
		_, err := patched(flattened(t, unpatched), flattened(t, "["+operations+"]"))
		rt.WantError(t, err, why)
	}
}
