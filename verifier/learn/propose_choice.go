package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// fewestRepeats is how many earlier rows must repeat what another row says of their choice, for a cell to be taken
// to follow that choice.
const fewestRepeats = 2

// proposeFollowers explains a cell that the earlier rows show to follow a choice, as a fee does a way of shipping.
func proposeFollowers(at *site) []proposal {
	if !mayBeCode(at.value) || at.same == len(at.earlier) || at.record.list != "" {
		return nil
	}
	var all []proposal
	for _, p := range at.demo.Params {
		home, ok := homeOf(at, p)
		if !ok {
			continue
		}
		if codes := codesByHistory(at, p, home); codes != nil {
			x := contract.Expr{Param: p.Name, Codes: codes}
			all = append(all, proposal{expr: x, prior: telling + onlyValue, sure: true})
		}
	}
	return all
}

// choiceHome is the cell that stores a choice, and how it does.
type choiceHome struct {
	cellRef
	expr contract.Expr
}

// homeOf finds where else a save stores a choice: in a cell of its own, or within a text.
func homeOf(at *site, p Param) (choiceHome, bool) {
	if len(p.Options) < 2 {
		return choiceHome{}, false
	}
	within := contract.Expr{Contains: []contract.Expr{{Param: p.Name, As: []contract.Transform{contract.Code}}}}
	for _, r := range filter(at.records, func(r *record) bool { return r.list == "" }) {
		for _, cell := range r.written() {
			switch x, placed := r.values[cell]; {
			case r == at.record && cell == at.cell:
			case placed && slices.Equal(x.Params(), []string{p.Name}):
				return choiceHome{cellRef{r, cell}, x}, true
			case !placed && mentions(r.first().After[cell], p):
				return choiceHome{cellRef{r, cell}, within}, true
			}
		}
	}
	return choiceHome{}, false
}

// choiceIn gives the option that an earlier row of a site's kind was saved with, or "".
func (h choiceHome) choiceIn(at *site, p Param, row source.Row) string {
	past := pastRows{at.stage, at.record, row, new(false)}
	if h.record != at.record {
		row = past.Record(h.record.name)
	}
	found := filter(p.Options, func(option string) bool {
		scene := &contract.Scene{Surroundings: past, Params: source.Row{p.Name: {Kind: source.Text, Text: option}}}
		expected, err := scene.Expect(h.cell, h.expr)
		return err == nil && row != nil && expected.Passes(valueAt(row, h.cell))
	})
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// codesByHistory gives what a cell has held with each option. It is nil unless that was always the same for one option,
// and another value has come with another option more than once.
func codesByHistory(at *site, p Param, home choiceHome) contract.Match {
	held := map[string]source.Value{p.Value.Text: at.value}
	repeated := 0
	differs := false
	for _, row := range at.record.peers[:min(len(at.record.peers), mostConsulted)] {
		option := home.choiceIn(at, p, row)
		v := valueAt(row, at.cell)
		switch known, seen := held[option]; {
		case option == "":
		case !mayBeCode(v), seen && known != v:
			return nil
		case seen:
			repeated++
			differs = differs || v != at.value
		default:
			held[option] = v
		}
	}
	codes := contract.Match{}
	values := map[source.Value]bool{}
	for option, v := range held {
		codes[option] = contract.Constant(v)
		values[v] = true
	}
	// A further option that shared a value would be refuted for having another's code.
	mayShare := len(values) < len(held) && len(held) < len(p.Options)
	if !differs || repeated < fewestRepeats || mayShare {
		return nil
	}
	return codes
}
