package compile

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// variation is a fixed text that has become a parameter, with what it was in each demonstration.
type variation struct {
	step     bundles.StepID
	name     string
	kind     bundles.ParamType
	old, new string
}

// twinOf finds the effect of a contract that is about the same rows as another's, or gives nil.
func twinOf(e *contract.Effect, in *contract.Contract) *contract.Effect {
	for i := range in.Effects {
		if o := &in.Effects[i]; o.Kind == e.Kind && o.RefName() == e.RefName() && len(o.Records) == len(e.Records) {
			return o
		}
	}
	return nil
}

// writesAlike reports whether two saves wrote the same kinds of rows, apart from those for values that only one had.
func writesAlike(old, learned *contract.Contract, flow *bundles.Flow, shown *compiled) bool {
	lacks := func(one, other *contract.Contract, has func(param string) bool) bool {
		return slices.ContainsFunc(one.Effects, func(e contract.Effect) bool {
			forOwnValue := slices.ContainsFunc(e.Params(), func(name string) bool { return !has(name) })
			return twinOf(&e, other) == nil && !forOwnValue
		})
	}
	return !lacks(old, learned, func(name string) bool { return shown.declared[name].Type != "" }) &&
		!lacks(learned, old, func(name string) bool { return flow.Params[name].Type != "" })
}

// sharpen adds to a contract what a second save of its kind has shown. It only ever puts one check in another's place,
// and what the two saves disagree on becomes a question.
func sharpen(m *more, file string, old, learned *contract.Contract) error {
	parse := func(text string) (*contract.Contract, error) { return m.parseContract(file, []byte(text)) }
	own, err := parse(string(m.bundle.Files[file]))
	if err != nil {
		return err
	}
	s := sharpening{more: m, own: own, learned: learned}
	s.effects()
	s.frame()
	for _, text := range strictyaml.Rewrites(string(m.bundle.Files[file]), string(old.Marshal()), string(own.Marshal())) {
		m.files[file] = []byte(text)
		if now, err := parse(text); err == nil && slices.Equal(now.Marshal(), own.Marshal()) {
			break
		}
	}
	return nil
}

// sharpening changes a copy of a contract by one that was learned from another demonstration.
type sharpening struct {
	*more
	own, learned *contract.Contract
}

func (s sharpening) effects() {
	for i := range s.own.Effects {
		if e := &s.own.Effects[i]; twinOf(e, s.learned) == nil && !e.Optional {
			e.Optional = true
			s.note("A blank value adds no row to %s.", e.DisplayName())
		}
	}
	for _, shown := range s.learned.Effects {
		e := twinOf(&shown, s.own)
		if e == nil {
			shown.Optional = true
			s.own.Effects = append(s.own.Effects, shown)
			continue
		}
		if len(e.Records) > 1 {
			continue
		}
		for _, m := range shown.Matches() {
			for _, cell := range m.Columns() {
				s.cell(e, cell, m[cell])
			}
		}
	}
	for _, name := range append(s.learned.Untraced(), s.variedNames()...) {
		if !slices.Contains(slices.Concat(s.own.Params(), s.own.Unmapped, s.own.Waived), name) {
			s.own.Unmapped = append(s.own.Unmapped, name)
		}
	}
}

func (s sharpening) variedNames() (names []string) {
	for _, v := range s.varied {
		names = append(names, v.name)
	}
	return names
}

func expectedIn(e *contract.Effect, cell string) contract.Expr {
	for _, m := range e.Matches() {
		if x, ok := m[cell]; ok {
			return x
		}
	}
	return contract.Expr{}
}

func (s sharpening) cell(e *contract.Effect, cell string, shown contract.Expr) {
	column := e.RefName() + "." + cell
	old := expectedIn(e, cell)
	_, picks := e.Match[cell]
	blank := slices.ContainsFunc(old.Params(), func(name string) bool { return s.shown.declared[name].Type == "" })
	switch {
	case slices.Contains(e.Free, cell) || blank || picks && e.SetsFields():
	case old.InlineYAML() == shown.InlineYAML():
		if questionOn(s.learned, column) < 0 {
			s.settle(column)
		}
	case old.Codes != nil && old.Param == shown.Param:
		s.addCodes(column, old, shown)
	case old.Const != nil && shown.Const != nil:
		s.constants(e, cell, old, shown)
	case old.IsZero() && (shown.Params() != nil || shown.Const == nil),
		old.Const != nil && s.isForNewValue(old, shown),
		s.offers(column, shown):
		e.Expect(cell, shown)
		s.settle(column)
		s.note("The contract now expects %s in %s.", shown, column)
	case shown.Const == nil && old.Param == "" || old.IsZero():
		s.doubt(column, old, shown)
	}
}

// isForNewValue reports whether a constant stood for a value that the first demonstration left blank or had fixed.
func (s sharpening) isForNewValue(old, shown contract.Expr) bool {
	isNew := func(name string) bool { return s.bundle.Flow.Params[name].Type == "" }
	return slices.ContainsFunc(shown.Params(), isNew) || old.Const.Text == "" && shown.Params() != nil
}

// constants deals with a cell that held one thing and then another. It follows a value that has become a parameter,
// if there is just one.
func (s sharpening) constants(e *contract.Effect, cell string, old, shown contract.Expr) {
	column := e.RefName() + "." + cell
	if len(s.varied) != 1 || s.varied[0].kind != bundles.Boolean {
		s.doubt(column, old, shown)
		return
	}
	v := s.varied[0]
	x := contract.Expr{Param: v.name, As: []contract.Transform{contract.Flag}}
	holds := func(stored contract.Expr, state string) bool {
		return slices.ContainsFunc(x.Stored(source.Value{Kind: source.Bool, Text: state}), stored.Const.Holds)
	}
	if !holds(old, v.old) || !holds(shown, v.new) {
		x = contract.Expr{Param: v.name, Codes: contract.Match{v.old: old, v.new: shown}}
	}
	e.Expect(cell, x)
	s.settle(column)
	s.note("The contract now expects %s in %s.", x, column)
}

// addCodes takes in the code that the other choice was stored as.
func (s sharpening) addCodes(column string, old, shown contract.Expr) {
	for _, coding := range s.learned.Codings(column, shown) {
		known := s.own.Codings(column, old)
		if !slices.ContainsFunc(
			known,
			func(o contract.Coding) bool { return o.Choice == coding.Choice || o.Contradicts(coding) },
		) {
			s.own.Codes = append(s.own.Codes, coding)
			s.note("The contract now knows that %s.", coding)
		}
	}
}

// questionOn finds a contract's open question about a column, or gives -1.
func questionOn(c *contract.Contract, column string) int {
	about := func(e contract.Edit) bool { return e.Free == column || e.Expect != nil && e.Expect.Column == column }
	return slices.IndexFunc(c.Questions, func(q contract.Question) bool {
		return slices.ContainsFunc(
			q.Answers,
			func(a contract.Answer) bool { return slices.ContainsFunc(a.Edits, about) },
		)
	})
}

// offers reports whether the open question about a column has a value among its answers.
func (s sharpening) offers(column string, x contract.Expr) bool {
	i := questionOn(s.own, column)
	expects := func(e contract.Edit) bool { return e.Expect != nil && e.Expect.Value.InlineYAML() == x.InlineYAML() }
	return i >= 0 && slices.ContainsFunc(s.own.Questions[i].Answers, func(a contract.Answer) bool {
		return slices.ContainsFunc(a.Edits, expects)
	})
}

// settle takes out the open question about a column.
func (s sharpening) settle(column string) {
	if i := questionOn(s.own, column); i >= 0 {
		s.own.Questions = slices.Delete(s.own.Questions, i, i+1)
	}
}

func (s sharpening) doubt(column string, old, shown contract.Expr) {
	if old.IsZero() {
		old = contract.Expr{Generated: contract.Unchanged}
	}
	expect := func(x contract.Expr) []contract.Edit {
		return []contract.Edit{{Expect: &contract.Expectation{Column: column, Value: x}}}
	}
	s.settle(column)
	id := nameFor("d", "d", func(id string) bool {
		return slices.ContainsFunc(s.own.Questions, func(q contract.Question) bool { return q.ID == id })
	})
	s.own.Questions = append(s.own.Questions, contract.Question{
		ID:   id,
		Text: fmt.Sprintf("The demonstrations differ in %s. What must it hold?", column),
		Answers: []contract.Answer{
			{Text: "Either of the two", Edits: expect(contract.Expr{OneOf: []contract.Expr{old, shown}})},
			{Text: fmt.Sprint("As in the first: ", old)},
			{Text: fmt.Sprint("As in this one: ", shown), Edits: expect(shown)},
		},
	})
}

// frame takes in the bookkeeping that only this demonstration has set off.
func (s sharpening) frame() {
	guard := s.own.Frame.Database
	for _, a := range s.learned.Frame.Allowances() {
		known := slices.ContainsFunc(s.own.Frame.Allowances(), func(o contract.Allowance) bool {
			return strictyaml.Inline(o) == strictyaml.Inline(a)
		})
		if guard != nil && !known {
			guard.AllowTables = append(guard.AllowTables, a)
		}
	}
}

// OtherWritesError says that the steps of a save have written other rows than they did before, and nothing shows why.
type OtherWritesError struct {
	// Step counts from one. Old and New name the tables.
	Step     int
	Old, New string
}

func (e *OtherWritesError) Error() string {
	return fmt.Sprintf("step %d wrote to %s before, and this time to %s", e.Step, e.Old, e.New)
}

func tablesOf(c *contract.Contract) string {
	if c == nil {
		return "nothing"
	}
	var tables []string
	for _, e := range c.Effects {
		tables = append(tables, e.DisplayName())
	}
	return words.List(tables)
}
