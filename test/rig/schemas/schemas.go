package schemas

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite the published schema")

// Builder makes schemas. Structs become definitions, since a type may hold itself.
type Builder struct {
	Defs map[string]*jsonschema.Schema
	// Special gives the schema of a type with a spelling of its own, and nil for any other.
	Special func(*Builder, reflect.Type) *jsonschema.Schema
}

// Enum allows only some words.
func Enum[S ~string](values []S) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}

// Nothing is the schema that no value meets.
func Nothing() *jsonschema.Schema { return &jsonschema.Schema{Not: &jsonschema.Schema{}} }

// Of gives a type's schema. A key is required when its json tag has no options.
func (b *Builder) Of(t reflect.Type) *jsonschema.Schema {
	if s := b.Special(b, t); s != nil {
		return s
	}
	switch t.Kind() {
	case reflect.Pointer:
		return b.Of(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: b.Of(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: b.Of(t.Elem())}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	case reflect.String:
		return &jsonschema.Schema{Type: "string"}
	}
	if b.Defs[t.Name()] == nil {
		s := &jsonschema.Schema{
			Type:                 "object",
			Properties:           map[string]*jsonschema.Schema{},
			AdditionalProperties: Nothing(),
		}
		b.Defs[t.Name()] = s
		for field := range t.Fields() {
			if key := field.Tag.Get("yaml"); key != "" && key != "-" {
				s.Properties[key] = b.Of(field.Type)
				s.Properties[key].Description = field.Tag.Get("jsonschema")
				if field.Tag.Get("json") == key {
					s.Required = append(s.Required, key)
				}
			}
		}
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + t.Name()}
}

// Check compares T's schema with a published file, and tries it on YAML texts that are valid or not.
func Check[T any](
	t *testing.T,
	file, title string,
	special func(*Builder, reflect.Type) *jsonschema.Schema,
	texts map[string]bool,
) {
	b := &Builder{map[string]*jsonschema.Schema{}, special}
	schema := b.Of(reflect.TypeFor[T]())
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = title
	schema.Defs = b.Defs
	want, err := json.MarshalIndent(schema, "", "  ")
	if err == nil && *update {
		err = os.WriteFile(file, want, 0o644)
	}
	if got, _ := os.ReadFile(file); err != nil || string(got) != string(want) {
		t.Fatalf("%s is out of date; run this test with -update: %v", file, err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range texts {
		var document map[string]any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(document); (err == nil) != valid {
			t.Errorf("the schema gives %v for\n%s", err, text)
		}
	}
}
