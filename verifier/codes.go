package verifier

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Coding says that a column stores a choice as a code.
type Coding struct {
	Column string `yaml:"column" json:"column" jsonschema:"NAME.COLUMN of an effect, where NAME is its name or else its table."`
	Choice string `yaml:"choice" json:"choice" jsonschema:"The choice as the parameter gives it."`
	Code   Expr   `yaml:"code" json:"code" jsonschema:"The constant that is stored."`
}

func (c Coding) String() string {
	return fmt.Sprintf("%q is stored as %s in %s", c.Choice, c.Code, c.Column)
}

// contradicts reports whether two codings give one choice two codes, or one code two choices.
func (c Coding) contradicts(o Coding) bool {
	return c.Column == o.Column && (c.Choice == o.Choice) != c.Code.Const.Holds(*o.Code.Const)
}

// guess is a choice whose code nothing gives.
type guess struct {
	column, choice string
	// taken are the other choices' codes.
	taken []Value
}

// allows reports whether a stored value may be the choice's code.
func (g *guess) allows(v Value) bool {
	return (v.Text != "" || g.choice == "") && !v.IsNull() && !slices.ContainsFunc(g.taken, v.Holds)
}

// proves reports whether a stored value spells the choice. One that is only a digit or a letter may
// as well be another choice's number.
func (g *guess) proves(v Value) bool {
	spelt := fold(g.choice)
	return g.allows(v) && fold(v.Text) == spelt && len(spelt) > 1 && strings.ContainsFunc(spelt, unicode.IsLetter)
}

// joiner takes a dash only between letters, so that A- is not A, nor 1-2 12.
var joiner = regexp.MustCompile(`(\pL)[_-](\pL)|[\s_]`)

func fold(text string) string { return joiner.ReplaceAllString(strings.ToLower(text), "$1$2") }

// codings lists the codes that the contract gives for a column, those beside the parameter first.
func (c *Contract) codings(column string, x Expr) (known []Coding) {
	for _, choice := range x.Codes.columns() {
		known = append(known, Coding{column, choice, x.Codes[choice]})
	}
	for _, coding := range c.Codes {
		if coding.Column == column {
			known = append(known, coding)
		}
	}
	return known
}

// codedColumns gives the effects' expressions that have codes, by NAME.COLUMN.
func (c *Contract) codedColumns() Match {
	coded := Match{}
	var visit func(name string, m Match)
	visit = func(name string, m Match) {
		for column, x := range m {
			if x.Codes != nil {
				coded[name+"."+column] = x
			}
			table, _ := splitColumn(x.Ref)
			visit(table, x.Where)
		}
	}
	for i := range c.Effects {
		for _, m := range c.Effects[i].matches() {
			visit(c.Effects[i].name(), m)
		}
	}
	return coded
}

// coded is what passes for a choice that a column stores as a code.
func (r *resolver) coded(ctx context.Context, e *Effect, column string, x Expr) (want, error) {
	g := &guess{column: e.name() + "." + column, choice: r.params[x.Param].Text}
	known := r.contract.codings(g.column, x)
	for _, coding := range known {
		if coding.Choice == g.choice {
			return want{own: true, values: []Value{*coding.Code.Const}}, nil
		}
		g.taken = append(g.taken, *coding.Code.Const)
	}
	if codes, err := r.lookUpCodes(ctx, e.Table, column, x.Param, g.choice, known); err != nil || len(codes) > 0 {
		return want{own: true, values: codes}, err
	}
	*r.guesses = append(*r.guesses, g)
	return want{own: true, guess: g}, nil
}

// prove finds the codes that only a guess lets pass in a row that fits an effect.
func (j *judgement) prove(e *Effect, p pattern, row Row) {
	for _, column := range p.certain().misses(row) {
		g := p.wants[column].guess
		if g == nil {
			continue
		}
		stored := slices.DeleteFunc(row.At(column), func(v Value) bool { return !g.allows(v) })
		if len(stored) == 1 {
			coding := Coding{g.column, g.choice, Constant(stored[0])}
			if slices.ContainsFunc(j.unproven, coding.contradicts) {
				j.find(
					WrongValue,
					e.Table,
					row,
					[]string{column},
					"In %s, the codes in %s do not tell the choices apart.",
					e.source(),
					column,
				)
				continue
			}
			if slices.ContainsFunc(
				j.unproven,
				func(o Coding) bool { return o.Column == g.column && o.Choice == g.choice },
			) {
				continue
			}
			j.unproven = append(j.unproven, coding)
		}
		// The row goes unnamed, since the ledger keeps the choice beside this.
		j.find(
			UnprovenCode,
			e.Table,
			nil,
			[]string{column},
			"It was saved, but nothing proves that the code in %s of %s stands for what was chosen.",
			column,
			e.source(),
		)
	}
}
