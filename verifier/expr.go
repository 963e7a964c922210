package verifier

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/internal/strictyaml"
)

// Match gives the expected value of some columns.
type Match map[string]Expr

// Expr is an expected value: a constant, a parameter, a column of the record that Where picks, or a
// column of an earlier effect's record.
type Expr struct {
	Const *Value `yaml:"-" json:"-"`

	Param string      `yaml:"param" json:"param,omitempty"`
	As    []Transform `yaml:"as" json:"as,omitempty" jsonschema:"What the application does to the parameter before storing it."`
	Codes Match       `yaml:"codes" json:"codes,omitempty" jsonschema:"The stored code of each choice."`
	Empty Empty       `yaml:"empty" json:"empty,omitempty" jsonschema:"How an empty parameter is stored. The default is exactly as given."`

	Ref   string `yaml:"ref" json:"ref,omitempty" jsonschema:"TABLE.COLUMN of the record that where picks."`
	Where Match  `yaml:"where" json:"where,omitempty"`

	Effect string `yaml:"effect" json:"effect,omitempty" jsonschema:"NAME.COLUMN of an earlier effect's record."`
}

// Empty says how an application stores an empty parameter.
type Empty string

// The ways to store nothing.
const (
	EmptyEither Empty = "either"
	EmptyAsNull Empty = "as_null"
	EmptyAsText Empty = "as_text"
)

// Constant is the expression for a fixed value.
func Constant(v Value) Expr { return Expr{Const: &v} }

// exprMapping is an Expr in its spelling as a mapping.
type exprMapping Expr

// UnmarshalNode reads a scalar as a constant and a mapping as anything else.
func (e *Expr) UnmarshalNode(node ast.Node) error {
	text, scalar := strictyaml.Scalar(node)
	switch {
	case node.Type() == ast.NullType:
		*e = Constant(Value{})
	case !scalar:
		return strictyaml.DecodeNode(node, (*exprMapping)(e))
	case node.Type() == ast.BoolType:
		*e = Constant(Value{Bool, strings.ToLower(text)})
	case node.Type() != ast.StringType && node.Type() != ast.LiteralType && plainNumber.MatchString(text):
		*e = Constant(Value{Number, text})
	default:
		*e = Constant(Value{Text, text})
	}
	return nil
}

// plainNumber is a number that YAML and JSON both read as it is written. Other spellings stay text.
var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d{0,17})(\.\d+)?$`)

// MarshalJSON writes a constant as a scalar.
func (e Expr) MarshalJSON() ([]byte, error) {
	switch v := e.Const; {
	case v == nil:
		return json.Marshal(exprMapping(e))
	case v.IsNull():
		return []byte("null"), nil
	case v.Kind == Bool, (v.Kind == Number || v.Kind == Float) && plainNumber.MatchString(v.Text):
		return []byte(v.Text), nil
	}
	return json.Marshal(e.Const.Text)
}

// UnmarshalJSON is the reverse of MarshalJSON.
func (e *Expr) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		return json.Unmarshal(data, (*exprMapping)(e))
	case '"':
		*e = Constant(Value{Kind: Text})
		return json.Unmarshal(data, &e.Const.Text)
	case 'n':
		*e = Constant(Value{})
	case 't', 'f':
		*e = Constant(Value{Bool, string(data)})
	default:
		*e = Constant(Value{Number, string(data)})
	}
	return nil
}

// IsZero reports whether no value was given, which is not the same as null.
func (e Expr) IsZero() bool { return e.Const == nil && e.Param+e.Ref+e.Effect == "" }

func (e Expr) params() []string {
	if e.Param != "" {
		return []string{e.Param}
	}
	return e.Where.params()
}

func (m Match) params() []string {
	var params []string
	for _, column := range m.columns() {
		params = append(params, m[column].params()...)
	}
	return params
}

func (m Match) columns() []string { return slices.Sorted(maps.Keys(m)) }

// splitColumn parts TABLE.COLUMN at its last dot, since a table's name may hold a schema's.
func splitColumn(path string) (table, column string) {
	i := strings.LastIndex(path, ".")
	return path[:max(i, 0)], path[i+1:]
}

var placeholder = regexp.MustCompile(`%%|%\((\w+)\)s`)

func queryParams(query string) []string {
	var params []string
	for _, m := range placeholder.FindAllStringSubmatch(query, -1) {
		if m[1] != "" {
			params = append(params, m[1])
		}
	}
	return params
}
