package contract

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reprise/reprise/test/rig/schemas"
	"github.com/reprise/reprise/verifier/source"
)

func spelling(b *schemas.Builder, t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[Expr]():
		scalar := &jsonschema.Schema{Types: []string{"string", "number", "boolean", "null"}}
		return &jsonschema.Schema{OneOf: []*jsonschema.Schema{scalar, b.Of(reflect.TypeFor[exprMapping]())}}
	case reflect.TypeFor[EffectKind]():
		return schemas.Enum(effectKinds)
	case reflect.TypeFor[Mode]():
		return schemas.Enum(modes)
	case reflect.TypeFor[Generated]():
		return schemas.Enum(generatedKinds)
	case reflect.TypeFor[Empty]():
		return schemas.Enum(empties)
	case reflect.TypeFor[source.Dialect]():
		return schemas.Enum(dialects)
	case reflect.TypeFor[Transform]():
		return schemas.Enum(transforms)
	}
	return nil
}

// The manual's whole contracts must meet both the schema and the parser.
func TestThePublishedSchemaIsCurrent(t *testing.T) {
	manual, err := os.ReadFile("../../docs/contracts.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]bool{}
	for _, m := range regexp.MustCompile("(?s)```yaml\n(version: 1\neffects.*?)```").FindAllStringSubmatch(string(manual), -1) {
		texts[m[1]] = true
		texts[strings.Replace(m[1], "kind:", "knid:", 1)] = false
		if _, err := Parse("contracts.md", []byte(m[1])); err != nil {
			t.Error(err)
		}
	}
	if len(texts) == 0 {
		t.Fatal("the manual shows no contract")
	}
	schemas.Check[Contract](t, "../../docs/schema/contract.json", "Reprise contract", spelling, texts)
}
