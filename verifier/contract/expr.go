package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// Expr is an expected value: a constant, a parameter, a column of the record that Where picks, or a
// column of an earlier effect's record.
type Expr struct {
	Const *source.Value `yaml:"-" json:"-"`

	Param string      `yaml:"param" json:"param,omitempty"`
	As    []Transform `yaml:"as" json:"as,omitempty" jsonschema:"What the application does to the parameter before storing it."`
	Codes Match       `yaml:"codes" json:"codes,omitempty" jsonschema:"The stored code of each choice."`
	Empty Empty       `yaml:"empty" json:"empty,omitempty" jsonschema:"How an empty parameter is stored. The default is exactly as given."`

	Ref   string `yaml:"ref" json:"ref,omitempty" jsonschema:"TABLE.COLUMN of the record that where picks."`
	Where Match  `yaml:"where" json:"where,omitempty"`

	Effect string `yaml:"effect" json:"effect,omitempty" jsonschema:"NAME.COLUMN of an earlier effect's record."`
}

// Constant is the expression for a fixed value.
func Constant(v source.Value) Expr { return Expr{Const: &v} }

// exprMapping is an Expr in its spelling as a mapping.
type exprMapping Expr

// UnmarshalNode reads a scalar as a constant and a mapping as anything else.
func (e *Expr) UnmarshalNode(node ast.Node) error {
	text, scalar := strictyaml.Scalar(node)
	switch {
	case node.Type() == ast.NullType:
		*e = Constant(source.Value{})
	case !scalar:
		return strictyaml.DecodeNode(node, (*exprMapping)(e))
	case node.Type() == ast.BoolType:
		*e = Constant(source.Value{Kind: source.Bool, Text: strings.ToLower(text)})
	case node.Type() != ast.StringType && node.Type() != ast.LiteralType && plainNumber.MatchString(text):
		*e = Constant(source.Value{Kind: source.Number, Text: text})
	default:
		*e = Constant(source.Value{Kind: source.Text, Text: text})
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
	case v.Kind == source.Bool, (v.Kind == source.Number || v.Kind == source.Float) && plainNumber.MatchString(v.Text):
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
		*e = Constant(source.Value{Kind: source.Text})
		return json.Unmarshal(data, &e.Const.Text)
	case 'n':
		*e = Constant(source.Value{})
	case 't', 'f':
		*e = Constant(source.Value{Kind: source.Bool, Text: string(data)})
	default:
		*e = Constant(source.Value{Kind: source.Number, Text: string(data)})
	}
	return nil
}

// InlineYAML spells the expression on one line.
func (e Expr) InlineYAML() string {
	if e.Const == nil {
		return strictyaml.Inline(exprMapping(e))
	}
	if scalar := string(digest.JSON(e)); scalar[0] != '"' {
		return scalar
	}
	return strictyaml.Quote(e.Const.Text)
}

func (e Expr) String() string {
	table, _ := SplitColumn(e.Ref + e.Effect)
	switch {
	case e.Const != nil:
		return e.Const.String()
	case e.Ref != "":
		return fmt.Sprintf("the %s whose %s", table, e.Where)
	case e.Effect != "":
		return "that " + table
	case e.Codes != nil:
		return "the code for {" + e.Param + "}"
	case e.As != nil:
		return fmt.Sprintf("{%s} as %v", e.Param, strings.Trim(fmt.Sprint(e.As), "[]"))
	}
	return "{" + e.Param + "}"
}

// IsZero reports whether no value was given, which is not the same as null.
func (e Expr) IsZero() bool { return e.Const == nil && e.Param+e.Ref+e.Effect == "" }

// Params lists the parameters in the expression.
func (e Expr) Params() []string {
	if e.Param != "" {
		return []string{e.Param}
	}
	return e.Where.Params()
}

// Stored lists the values that pass for the expression's parameter. It is empty for a choice whose code
// the expression does not give.
func (e Expr) Stored(param source.Value) []source.Value {
	switch {
	case param.IsNull() && e.Empty == "":
		return []source.Value{{}}
	case param.Text == "" && e.Empty != "":
		return e.Empty.stored()
	case e.Codes[param.Text].Const != nil:
		return []source.Value{*e.Codes[param.Text].Const}
	case e.Codes == nil:
		return Stored(param, e.As)
	}
	return nil
}

// SplitColumn parts TABLE.COLUMN at its last dot, since a table's name may hold a schema's.
func SplitColumn(path string) (table, column string) {
	i := strings.LastIndex(path, ".")
	return path[:max(i, 0)], path[i+1:]
}

// Empty says how an application stores an empty parameter.
type Empty string

// The ways to store nothing.
const (
	EmptyEither Empty = "either"
	EmptyAsNull Empty = "as_null"
	EmptyAsText Empty = "as_text"
)

var empties = []Empty{EmptyEither, EmptyAsNull, EmptyAsText}

func (e Empty) stored() []source.Value {
	switch e {
	case EmptyEither:
		return []source.Value{{}, {Kind: source.Text}}
	case EmptyAsNull:
		return []source.Value{{}}
	case EmptyAsText:
		return []source.Value{{Kind: source.Text}}
	}
	return nil
}

// Match gives the expected value of some columns.
type Match map[string]Expr

// Columns lists the columns in order of name.
func (m Match) Columns() []string { return slices.Sorted(maps.Keys(m)) }

// Params lists the parameters in the match, in the order of their columns.
func (m Match) Params() []string {
	var params []string
	for _, column := range m.Columns() {
		params = append(params, m[column].Params()...)
	}
	return params
}

// HasCodes reports whether a column stores a choice as a code.
func (m Match) HasCodes() bool {
	return slices.ContainsFunc(m.Columns(), func(column string) bool { return m[column].Codes != nil })
}

func (m Match) constant() bool {
	return !slices.ContainsFunc(m.Columns(), func(c string) bool { return m[c].Const == nil })
}

// mentions reports whether a match on the rows of one table, or a look-up within it, names a column.
func (m Match) mentions(on, table, column string) bool {
	for name, x := range m {
		if on == table && source.PathCovers(name, column) {
			return true
		}
		if parent, _ := SplitColumn(x.Ref); x.Where.mentions(parent, table, column) {
			return true
		}
	}
	return false
}

func (m Match) String() string {
	var parts, empty []string
	for _, column := range m.Columns() {
		if x := m[column]; x.Const != nil && x.Const.IsNull() {
			empty = append(empty, column)
		} else {
			parts = append(parts, column+" = "+x.String())
		}
	}
	if len(empty) > 0 {
		parts = append(parts, "null in "+words.List(empty))
	}
	return strings.Join(parts, ", ")
}

// Coding says that a column stores a choice as a code.
type Coding struct {
	Column string `yaml:"column" json:"column" jsonschema:"NAME.COLUMN of an effect, where NAME is its name or else its table."`
	Choice string `yaml:"choice" json:"choice" jsonschema:"The choice as the parameter gives it."`
	Code   Expr   `yaml:"code" json:"code" jsonschema:"The constant that is stored."`
}

func (c Coding) String() string {
	return fmt.Sprintf("%q is stored as %s in %s", c.Choice, c.Code, c.Column)
}

// Contradicts reports whether two codings give one choice two codes, or one code two choices.
func (c Coding) Contradicts(o Coding) bool {
	return c.Column == o.Column && (c.Choice == o.Choice) != c.Code.Const.Holds(*o.Code.Const)
}
