package verifier

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reprise/reprise/test/rig/schemas"
)

func spelling(b *schemas.Builder, t reflect.Type) *jsonschema.Schema {
	if t == reflect.TypeFor[Expr]() {
		return &jsonschema.Schema{
			OneOf: []*jsonschema.Schema{
				{Types: []string{"string", "number", "boolean", "null"}},
				b.Of(reflect.TypeFor[exprMapping]()),
			},
		}
	}
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[EffectKind](): schemas.Enum(effectKinds),
		reflect.TypeFor[Mode]():       schemas.Enum(modes),
		reflect.TypeFor[Empty]():      schemas.Enum(empties),
		reflect.TypeFor[Dialect]():    schemas.Enum(dialects),
		reflect.TypeFor[Transform]():  schemas.Enum(transforms),
	}[t]
}

// The manual's whole contracts must meet both the schema and the parser.
func TestThePublishedSchemaIsCurrent(t *testing.T) {
	manual, err := os.ReadFile("../docs/contracts.md")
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
	schemas.Check[Contract](t, "../docs/schema/contract.json", "Reprise contract", spelling, texts)
}
