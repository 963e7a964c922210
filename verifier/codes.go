package verifier

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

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

// coded is what passes for a choice that a column stores as a code.
func (r *resolver) coded(ctx context.Context, e *Effect, column string, x Expr) (want, error) {
	g := &guess{column: e.RefName() + "." + column, choice: r.params[x.Param].Text}
	known := r.contract.Codings(g.column, x)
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
			if slices.ContainsFunc(j.unproven, coding.Contradicts) {
				j.find(
					WrongValue,
					e.Table,
					row,
					[]string{column},
					"In %s, the codes in %s do not tell the choices apart.",
					e.DisplayName(),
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
			e.DisplayName(),
		)
	}
}
