package contract

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/verifier/source"
)

// Surroundings are the rows of a store, as an expression sees them.
type Surroundings interface {
	// Record gives the record of an effect that belongs with the one being judged, or nil.
	Record(effect string) source.Row
	// Records gives all of an effect's records.
	Records(effect string) []source.Row
	// LookUp gives the one record of a table that held some values before the write.
	LookUp(table string, where Match, scene *Scene) (source.Row, error)
	// Held reports whether a row of a table held some values before the write, and Holds whether one does after.
	Held(table string, values source.Row) (bool, error)
	Holds(table string, values source.Row) (bool, error)
}

// Scene is all that an expression can refer to. The judge sets one up for a write, and the learner for each row
// of a table's history, so both mean the same by a rule.
type Scene struct {
	Surroundings
	Params source.Row
	// Change is the record that is being judged. Only a derived value needs it.
	Change source.Change
	// Position is the place of a list's item, from 1.
	Position int
	// Period is when the write was made. If it is not known, any time passes for that of the write.
	Period source.Period
}

// Expected is what passes in a cell.
type Expected struct {
	// Values are those that pass, or with a Test examples of them. They may be none.
	Values []source.Value
	Test   func(source.Value) bool
}

// Passes reports whether a stored value is as expected.
func (e Expected) Passes(v source.Value) bool {
	if e.Test != nil {
		return e.Test(v)
	}
	return slices.ContainsFunc(e.Values, v.Holds)
}

// Expect works out what passes for an expression in a cell.
func (s *Scene) Expect(cell string, x Expr) (Expected, error) {
	switch {
	case x.Contains != nil:
		return s.containing(x.Contains)
	case x.OneOf != nil:
		return s.anyOf(cell, x.OneOf)
	case x.MovedBy != nil:
		return s.Moved(cell, x, new(big.Rat))
	case x.Generated != "" && !x.isOperand():
		return s.generated(cell, x)
	}
	values, err := s.Values(x)
	expected := Expected{Values: values}
	var like func(stored, given source.Value) bool
	if len(x.As) > 0 {
		like = x.As[len(x.As)-1].likeness()
	}
	if x.Sum != nil || x.Product != nil || x.Total != "" {
		like = func(stored, given source.Value) bool {
			n := Quantity(given)
			return n != nil && isAbout(stored, n, x.Round)
		}
	}
	if like != nil {
		expected.Test = func(stored source.Value) bool {
			return slices.ContainsFunc(values, func(v source.Value) bool {
				if v.Text == "" {
					return stored.Holds(v)
				}
				return like(stored, v)
			})
		}
	}
	return expected, err
}

func (s *Scene) anyOf(cell string, options []Expr) (Expected, error) {
	var all []Expected
	var examples []source.Value
	for _, x := range options {
		expected, err := s.Expect(cell, x)
		if err != nil {
			return Expected{}, err
		}
		all = append(all, expected)
		examples = append(examples, expected.Values...)
	}
	test := func(stored source.Value) bool {
		return slices.ContainsFunc(all, func(e Expected) bool { return e.Passes(stored) })
	}
	return Expected{Values: examples, Test: test}, nil
}

// Moved is Expect for a number that the expression moves, and that other records have moved by some more.
func (s *Scene) Moved(cell string, x Expr, more *big.Rat) (Expected, error) {
	by, err := s.Quantity(*x.MovedBy)
	was := quantityOrZero(first(CellAt(s.Change.Before, cell)))
	if by == nil || was == nil {
		return Expected{}, err
	}
	sum := by.Add(by, was).Add(by, more)
	test := func(stored source.Value) bool { return isAbout(stored, sum, x.MovedBy.Round) }
	return Expected{Values: []source.Value{NumberOf(sum)}, Test: test}, nil
}

func first(values []source.Value) source.Value {
	if len(values) == 0 {
		return source.Value{}
	}
	return values[0]
}

func quantityOrZero(v source.Value) *big.Rat {
	if v.Text == "" {
		return new(big.Rat)
	}
	return Quantity(v)
}

// Quantity works out a number, taking an empty value for zero. It is nil if the expression gives none.
func (s *Scene) Quantity(x Expr) (*big.Rat, error) {
	values, err := s.Values(x)
	if len(values) == 0 {
		return nil, err
	}
	return quantityOrZero(values[0]), err
}

// Values lists the spellings of an expression's value. It is empty if the expression has none in this scene.
func (s *Scene) Values(x Expr) ([]source.Value, error) {
	if param := s.Params[x.Param]; x.Param != "" && (x.PlusDays == nil || param.Text == "") {
		return x.Stored(param), nil
	}
	values, err := s.origin(x)
	if err != nil {
		return nil, err
	}
	if x.PlusDays != nil {
		days, err := s.Quantity(*x.PlusDays)
		if err != nil {
			return nil, err
		}
		values = plusDays(values, days)
	}
	var stored []source.Value
	for _, v := range values {
		switch {
		case v.Text == "" && x.Const == nil: // What is made from nothing is stored as null, or as empty text.
			stored = append(stored, EmptyEither.stored()...)
		case v.IsNull():
			stored = append(stored, v)
		default:
			stored = append(stored, Stored(v, x.As)...)
		}
	}
	return stored, nil
}

// mostDays is a thousand years.
const mostDays = 365_000

func plusDays(dates []source.Value, days *big.Rat) []source.Value {
	if days == nil || !days.IsInt() || days.Num().CmpAbs(big.NewInt(mostDays)) > 0 {
		return nil
	}
	var later []source.Value
	for _, v := range dates {
		if day, ok := source.Day(v); ok {
			later = append(later, dateOf(day.AddDate(0, 0, int(days.Num().Int64()))))
		} else if v.Text == "" {
			later = append(later, v)
		}
	}
	return later
}

// origin gives an expression's values before anything is done to them.
func (s *Scene) origin(x Expr) ([]source.Value, error) {
	switch name, column := SplitColumn(x.Ref + x.Effect + x.Total); {
	case x.Const != nil:
		return []source.Value{*x.Const}, nil
	case x.Param != "":
		return []source.Value{s.Params[x.Param]}, nil
	case x.Column != "":
		return CellAt(s.Change.Row(), x.Column), nil
	case x.Generated == Position:
		return whole(s.Position), nil
	case x.Generated == Today:
		return s.today(), nil
	case x.Count != "":
		return whole(len(s.Records(x.Count))), nil
	case x.Total != "":
		var terms []Expr
		for _, row := range s.Records(name) {
			term := Expr{Product: []Expr{Constant(first(CellAt(row, column)))}}
			if x.Times != "" {
				term.Product = append(term.Product, Constant(first(CellAt(row, x.Times))))
			}
			terms = append(terms, term)
		}
		return s.fold(terms, new(big.Rat), (*big.Rat).Add)
	case x.Sum != nil:
		return s.fold(x.Sum, new(big.Rat), (*big.Rat).Add)
	case x.Product != nil:
		return s.fold(x.Product, big.NewRat(1, 1), (*big.Rat).Mul)
	case x.Join != nil:
		return s.join(x.Join)
	case x.Effect != "":
		return cellOf(name, s.Record(name), column)
	case x.Empty != "" && s.allEmpty(x.Where), s.followsNoLink(x.Where):
		return []source.Value{{}}, nil
	default:
		row, err := s.LookUp(name, x.Where, s)
		if err != nil {
			return nil, err
		}
		return cellOf(name, row, column)
	}
}

// cellOf refuses a cell that a record lacks, which would otherwise let a row with no link pass. A record with no
// cells at all is one that was rightly left out, so a link to it is null.
func cellOf(table string, row source.Row, cell string) ([]source.Value, error) {
	values := CellAt(row, cell)
	switch {
	case row == nil:
		return nil, nil
	case len(row) == 0:
		return []source.Value{{}}, nil
	case values == nil && IsColumn(cell):
		return nil, fmt.Errorf("%s has no column %q", table, cell)
	}
	return values, nil
}

// allEmpty reports whether a match has parameters, and all of them are empty.
func (s *Scene) allEmpty(m Match) bool {
	params := m.Params()
	return len(params) > 0 && !slices.ContainsFunc(params, func(name string) bool { return s.Params[name].Text != "" })
}

// followsNoLink reports whether a match picks a record by a cell that is null.
func (s *Scene) followsNoLink(m Match) bool {
	for _, x := range m {
		if x.Column+x.Effect == "" {
			continue
		}
		if values, _ := s.origin(x); len(values) > 0 && values[0].IsNull() {
			return true
		}
	}
	return false
}

func (s *Scene) today() []source.Value {
	var dates []source.Value
	for _, day := range s.Period.Days() {
		if !slices.Contains(dates, dateOf(day)) {
			dates = append(dates, dateOf(day))
		}
	}
	return dates
}

// mostDigits bounds a calculation, whose operands may be a user's text such as 1e9999.
const mostDigits = 400

func (s *Scene) fold(terms []Expr, result *big.Rat, op func(z, x, y *big.Rat) *big.Rat) ([]source.Value, error) {
	for _, x := range terms {
		n, err := s.Quantity(x)
		if n == nil || op(result, result, n).Num().BitLen() > 4*mostDigits {
			return nil, err
		}
	}
	return []source.Value{NumberOf(result)}, nil
}

// mostSpellings bounds the texts that one join gives.
const mostSpellings = 512

func (s *Scene) join(parts []Expr) ([]source.Value, error) {
	joined := []string{""}
	for _, x := range parts {
		spellings, err := s.Spellings(x)
		if err != nil {
			return nil, err
		}
		var longer []string
		for _, head := range joined {
			for _, tail := range spellings {
				longer = append(longer, head+tail)
			}
		}
		joined = longer[:min(len(longer), mostSpellings)]
	}
	for _, text := range joined { // An application drops the space beside a part that is empty.
		if trimmed := strings.TrimSpace(text); trimmed != text {
			joined = append(joined, trimmed)
		}
	}
	return texts(joined...), nil
}

// Spellings lists, each once, how an expression's value may read inside a text.
func (s *Scene) Spellings(x Expr) ([]string, error) {
	values, err := s.Values(x)
	var all []string
	for _, v := range values {
		forms := []string{v.Text}
		if n := Quantity(v); n != nil && x.Const == nil && (!n.IsInt() || slices.Contains(x.As, Numeric)) {
			forms = append(forms, NumberOf(n).Text)
			if cents := 2; isAbout(texts(n.FloatString(cents))[0], n, nil) {
				forms = append(forms, n.FloatString(cents))
			}
		}
		for _, form := range forms {
			if !slices.Contains(all, form) {
				all = append(all, form)
			}
		}
	}
	return all, err
}

func (s *Scene) containing(parts []Expr) (Expected, error) {
	var wanted [][]string
	for _, x := range parts {
		spellings, err := s.Spellings(x)
		if err != nil {
			return Expected{}, err
		}
		wanted = append(wanted, spellings)
	}
	return Expected{Test: func(stored source.Value) bool {
		return !slices.ContainsFunc(wanted, func(spellings []string) bool {
			return !slices.ContainsFunc(spellings, func(part string) bool { return contains(stored, part) })
		})
	}}, nil
}

// contains reports whether a value holds a text, as it is or escaped, and in text not as part of a longer word.
func contains(stored source.Value, part string) bool {
	if stored.Kind == source.Bytes {
		data, _ := hex.DecodeString(stored.Text)
		return strings.Contains(string(data), part)
	}
	quoted, _ := json.Marshal(part) // A string always encodes.
	forms := []string{part, string(quoted[1 : len(quoted)-1]), html.EscapeString(part)}
	return part == "" || slices.ContainsFunc(forms, func(form string) bool {
		return IndexWords(stored.Text, form) >= 0
	})
}

// IndexWords finds a part of a text that is no part of a longer word or number, or gives -1.
func IndexWords(text, part string) int {
	head, _ := utf8.DecodeRuneInString(part)
	tail, _ := utf8.DecodeLastRuneInString(part)
	for from := 0; part != ""; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(part):])
		if (isSeparator(head) || isSeparator(before)) && (isSeparator(tail) || isSeparator(after)) {
			return from + i
		}
		from += i + 1
	}
	return -1
}

func (s *Scene) generated(cell string, x Expr) (Expected, error) {
	var test func(source.Value) bool
	switch {
	case x.Generated == Next || x.Generated == Serial:
		return s.serial(cell, x)
	case x.Generated == Unchanged:
		was := first(CellAt(s.Change.Before, cell))
		return Expected{[]source.Value{was}, func(v source.Value) bool { return v.Text == was.Text }}, nil
	case x.Generated == Computed:
		test = func(source.Value) bool { return true }
	case x.Generated == Key || x.Generated == Opaque:
		test = func(v source.Value) bool { return v.Text != "" }
	case s.Period.IsZero():
		test = func(v source.Value) bool {
			_, ok := source.Moment(v)
			return ok
		}
	case x.Generated == Now:
		test = s.Period.Holds
	default:
		test = s.Period.HoldsInSomeZone
	}
	return Expected{Test: test}, nil
}

// serial passes the value that the cell holds, if that is rightly a new number.
func (s *Scene) serial(cell string, x Expr) (Expected, error) {
	v := first(CellAt(s.Change.After, cell))
	if v.Text == "" || Shape(v.Text) != Shape(cmp.Or(x.Like, "0")) {
		return Expected{}, nil
	}
	numbered := func(number source.Value) source.Row {
		values := source.Row{cell: number}
		if x.Within != "" {
			values[x.Within] = s.Change.After[x.Within]
		}
		return values
	}
	taken, err := s.Held(s.Change.Table, numbered(v))
	if taken || err != nil {
		return Expected{}, err
	}
	earlier := Predecessors(v)
	follows := x.Generated == Serial || len(earlier) == 0
	for _, previous := range earlier {
		if !follows && err == nil {
			follows, err = s.Holds(s.Change.Table, numbered(previous))
		}
	}
	return Expected{Test: func(stored source.Value) bool { return follows && stored == v }}, err
}
