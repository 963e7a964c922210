package bundles_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

var update = flag.Bool("update", false, "rewrite the published schema")

const schemaFile = "../docs/schema/flow.json"

// schemas derives the schema from the types that flow.yaml is read into. Structs become definitions,
// since a target holds targets.
type schemas map[string]*jsonschema.Schema

func enum[S ~string](values []S) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}

func (defs schemas) of(t reflect.Type) *jsonschema.Schema {
	closed := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	switch t {
	case reflect.TypeFor[backends.Role]():
		return enum(backends.Roles)
	case reflect.TypeFor[bundles.Backend]():
		return enum(bundles.Backends)
	case reflect.TypeFor[bundles.ParamType]():
		return enum(bundles.ParamTypes)
	case reflect.TypeFor[backends.Chord](), reflect.TypeFor[string]():
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	case reflect.TypeFor[bundles.Band]():
		return &jsonschema.Schema{OneOf: []*jsonschema.Schema{defs.of(t.Elem()), {Type: "array", Items: defs.of(t.Elem())}}}
	case reflect.TypeFor[bundles.Value]():
		defs["Value"] = &jsonschema.Schema{OneOf: []*jsonschema.Schema{
			defs.of(reflect.TypeFor[string]()), {Type: "object", Properties: schemas{"param": {Type: "string"}}, Required: []string{"param"}, AdditionalProperties: closed},
		}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return defs.of(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: defs.of(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: defs.of(t.Elem())}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.String:
		return &jsonschema.Schema{Type: "string"}
	}
	if defs[t.Name()] == nil {
		s := &jsonschema.Schema{Type: "object", Properties: schemas{}, AdditionalProperties: closed}
		defs[t.Name()] = s
		for field := range t.Fields() {
			if key := field.Tag.Get("yaml"); key != "" && key != "-" {
				if s.Properties[key] = defs.of(field.Type); field.Tag.Get("json") == key {
					s.Required = append(s.Required, key)
				}
			}
		}
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + t.Name()}
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	defs := schemas{}
	schema := defs.of(reflect.TypeFor[bundles.Flow]())
	schema.Schema, schema.Title, schema.Defs = "https://json-schema.org/draft/2020-12/schema", "Reprise flow", defs
	want, err := json.MarshalIndent(schema, "", "  ")
	if err == nil && *update {
		err = os.WriteFile(schemaFile, want, 0o644)
	}
	if got, _ := os.ReadFile(schemaFile); err != nil || string(got) != string(want) {
		t.Fatalf("run `go test ./bundles -run Schema -update`: %v", err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{flow: true, strings.Replace(flow, "identity", "identiy", 1): false, strings.Replace(flow, "role: row, ", "", 1): false} {
		var document map[string]any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(document); (err == nil) != valid {
			t.Errorf("the schema gives %v for\n%s", err, text)
		}
	}
}
