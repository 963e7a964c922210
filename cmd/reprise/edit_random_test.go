package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/edit"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier/contract"
)

// randomEdit gives a flag of `reprise edit` and its value, which may be a bad one.
func randomEdit(random *rand.Rand, d *edit.Draft) (editAction, string) {
	one := func(all ...string) string { return all[random.IntN(len(all))] }
	params := append(sortedKeys(d.Bundle.Flow.Params), "fresh", "on", "null")
	action := editActions[random.IntN(len(editActions))]
	_, shape, _ := strings.Cut(action.usage, "`")
	shape, _, _ = strings.Cut(shape, "`")
	return action, strings.NewReplacer(
		"TABLE.COLUMN", "orders."+one("fee", "gate", "remark", "due", "buyer_id"),
		"TABLE", one("stock", "orders", "a: b"),
		"STEP", fmt.Sprint(1+random.IntN(8)),
		"OLD", one(params...),
		"NEW", one(params...),
		"NAME", one(params...),
		"TEXT", one("2027-03-04", "a: b # c", `"{memo}"`, "no", "two\nlines"),
		"SECONDS", "30",
		"ID", one("f1", "f2", "q1", "place-memo", "place-due"),
		"NUMBER", one("1", "2"),
	).Replace(shape)
}

// Whatever is edited, the bundle reads back, keeps its comments, and forgets no parameter.
func TestAnyEditsLeaveASoundBundle(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		draft, err := edit.Open(newOrder(t), contract.Agreement{By: "kim", Date: "2027-01-05", Reason: "why not"})
		rig.Check(t, err)
		var made []string
		for range 12 {
			action, value := randomEdit(random, draft)
			if action.apply(draft, []string{value}) == nil {
				made = append(made, "--"+action.name+" "+value)
			}
		}
		rig.Check(t, draft.Save())
		files := filesOf(t, draft.Bundle.Dir)
		for _, comment := range []string{"# Shown by the night shift.", "# the buyer's code", "# one order"} {
			if !strings.Contains(files, comment) {
				t.Errorf("%q lose %q:\n%s", made, comment, files)
			}
		}
		c := draft.Bundle.Contracts["contract.yaml"]
		known := slices.Concat(c.Params(), c.Unmapped, c.Waived, bundles.Selecting(draft.Bundle.Flow.Steps))
		for name := range draft.Bundle.Flow.Params {
			if !slices.Contains(known, name) {
				t.Errorf("%q leave %s unchecked with no word:\n%s", made, name, files)
			}
		}
		for _, o := range c.Omissions(nil) {
			if o.By != "kim" {
				t.Errorf("%q leave out %+v", made, o)
			}
		}
	}
}
