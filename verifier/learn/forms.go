package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// storedForms are what an application may do to a value, plainest first.
var storedForms = [][]contract.Transform{
	nil,
	{contract.Trim},
	{contract.Numeric},
	{contract.Code},
	{contract.Upper},
	{contract.Lower},
	{contract.Trim, contract.Upper},
	{contract.Trim, contract.Lower},
	{contract.CRLF},
	{contract.Cents},
	{contract.FromDMY},
	{contract.FromMDY},
	{contract.ToDMY},
	{contract.ToMDY},
	{contract.Hex},
	{contract.FileName},
	{contract.Stem},
	{contract.LastPart},
	{contract.Base64},
	{contract.Digits},
	{contract.Negate},
	{contract.Cents, contract.Negate},
	{contract.Negate, contract.Numeric},
	{contract.Underscored},
	{contract.Slug},
	{contract.Reordered},
	{contract.DayNumber},
	{contract.AnyTime},
	{contract.FromDMY, contract.AnyTime},
	{contract.FromMDY, contract.AnyTime},
}

// scales are what a number may be multiplied by to be stored: minutes, seconds, thousandths and per cent.
var scales = []string{"60", "3600", "1000", "10000", "1000000", "0.01"}

// form is a way in which a value holds a parameter. The plainest has a remoteness of zero.
type form struct {
	expr       contract.Expr
	remoteness int
}

// spellings are the forms of one parameter, each with what then passes.
type spellings struct {
	param    Param
	forms    []form
	expected []contract.Expected
}

func spellingsOf(p Param) *spellings {
	s := &spellings{param: p}
	scene := &contract.Scene{Params: source.Row{p.Name: p.Value}}
	add := func(x contract.Expr) {
		if expected, _ := scene.Expect("", x); len(expected.Values) > 0 { // Only a look-up can fail.
			s.forms = append(s.forms, form{x, len(s.forms)})
			s.expected = append(s.expected, expected)
		}
	}
	plain := contract.Expr{Param: p.Name}
	switch {
	case p.Value.Text == "":
	case p.Value.Kind == source.Bool:
		add(plain)
		add(contract.Expr{Param: p.Name, As: []contract.Transform{contract.Flag}})
	default:
		for _, as := range storedForms {
			add(contract.Expr{Param: p.Name, As: as})
		}
		for _, scale := range scales {
			add(contract.Expr{Product: []contract.Expr{plain, number(scale)}, Round: new(0)})
		}
	}
	return s
}

func number(text string) contract.Expr {
	return contract.Constant(source.Value{Kind: source.Number, Text: text})
}

func literal(text string) contract.Expr {
	return contract.Constant(source.Value{Kind: source.Text, Text: text})
}

// in lists the forms in which a value holds the parameter, plainest first.
func (s *spellings) in(v source.Value) []form {
	if v.Text == "" || v.Kind == source.Bool && s.param.Value.Kind != source.Bool {
		return nil
	}
	var found []form
	for i, f := range s.forms {
		if !s.likelyChance(v, f.expr) && s.expected[i].Passes(v) {
			found = append(found, f)
		}
	}
	return found
}

// fewestDigits is the shortest that a value's digits alone are taken for it. Fewer are any small number.
const fewestDigits = 5

// likelyChance reports whether a match in some form would more likely be a coincidence.
func (s *spellings) likelyChance(v source.Value, x contract.Expr) bool {
	p := s.param
	has := func(transforms ...contract.Transform) bool {
		return slices.ContainsFunc(transforms, func(t contract.Transform) bool { return slices.Contains(x.As, t) })
	}
	isNumber := v.Kind == source.Number || v.Kind == source.Float
	switch {
	case isSpeltNumber(v) && x.Param != "" &&
		(x.As == nil || has(contract.Trim, contract.Upper, contract.Lower, contract.CRLF)):
		return p.Value.Kind == source.Number
	case p.Value.Kind == source.Bool:
		return x.As == nil && v.Kind == source.Text
	case x.Product != nil:
		return !isNumber || len(v.Text) <= longestCommonValue || !isAsScaled(v, p, x)
	case has(contract.Digits):
		return len(v.Text) < fewestDigits
	case has(contract.Code):
		return !p.Choice
	case has(contract.Numeric):
		return isNumber
	case has(contract.Negate):
		return !isNumber
	case has(contract.FileName, contract.Stem):
		return !strings.ContainsAny(p.Value.Text, `/\`) || v.Kind != source.Text || len(v.Text) <= longestCommonValue
	case has(contract.LastPart, contract.Underscored, contract.Slug, contract.Reordered):
		return v.Kind != source.Text || !strings.ContainsFunc(v.Text, unicode.IsLetter)
	}
	return false
}

// isAsScaled reports whether a scaled number is so with no rounding, which would let any small number by.
func isAsScaled(v source.Value, p Param, x contract.Expr) bool {
	x.Round = nil
	expected, _ := (&contract.Scene{Params: source.Row{p.Name: p.Value}}).Expect("", x)
	return expected.Passes(v)
}

// inEmpty gives the form of a parameter that is empty or unticked, in a cell that is empty.
func inEmpty(v source.Value, p Param) (contract.Expr, bool) {
	switch {
	case v.Text != "":
		return contract.Expr{}, false
	case p.Value.Kind == source.Bool:
		return contract.Expr{Param: p.Name, As: []contract.Transform{contract.Flag}}, p.Value.Text == "false"
	case v.IsNull():
		return contract.Expr{Param: p.Name, Empty: contract.EmptyAsNull}, p.Value.Text == ""
	}
	return contract.Expr{Param: p.Name, Empty: contract.EmptyAsText}, p.Value.Text == ""
}

// splitGlue is what may stand around and between the parts of a text that is stored in two columns.
var splitGlue = regexp.MustCompile(`^[^\pL\pN{}]{0,3}$`)

// splitsOf lists the cells, such as "{first} {last}", that read as a text from two of some columns of a row.
func splitsOf(text string, row source.Row, columns []string) []string {
	parts := filter(columns, func(column string) bool {
		v := row[column]
		return contract.IsColumn(column) && v.Text != "" && len(v.Text) < len(text) && strings.Contains(text, v.Text)
	})
	var cells []string
	for _, first := range parts {
		head, rest, _ := strings.Cut(text, row[first].Text)
		for _, second := range parts {
			at := strings.LastIndex(rest, row[second].Text)
			if second == first || at <= 0 || row[first].Kind != source.Text && row[second].Kind != source.Text {
				continue
			}
			between := rest[:at]
			tail := rest[at+len(row[second].Text):]
			if splitGlue.MatchString(head) && splitGlue.MatchString(between) && splitGlue.MatchString(tail) {
				cells = append(cells, head+"{"+first+"}"+between+"{"+second+"}"+tail)
			}
		}
	}
	return cells
}

// longestCode bounds what is taken for a choice's code, rather than for text.
const longestCode = 40

func mayBeCode(v source.Value) bool {
	_, isDate := source.Day(v)
	return (v.Kind == source.Text || v.Kind == source.Number) && v.Text != "" && len(v.Text) <= longestCode && !isDate
}
