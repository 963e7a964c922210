package teach

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/learn"
)

// findSaves marks the steps that write: by what the database saw, or with no database by how they read.
func (c *compiler) findSaves() error {
	if c.Evidence == nil {
		c.guessSaves()
		return nil
	}
	saves, err := learn.Learn(c.Evidence, c.demonstration())
	if err != nil {
		return err
	}
	if len(saves) == 0 && slices.ContainsFunc(c.drafts[c.setup:], c.readsAsSave) {
		return errors.New(
			"the demonstration saved, but nothing in the database holds its values; check that --db names the application's own database",
		)
	}
	for n, save := range saves {
		name := contractName(n)
		c.contracts[name] = save.Contract
		for _, d := range c.senders(save.Action) {
			if d.step.Saves != "" {
				return errors.New("two writes followed one action; record again, and wait for each save to finish")
			}
			d.step.Saves = name
		}
	}
	return nil
}

func contractName(save int) string {
	if save == 0 {
		return "contract.yaml"
	}
	return fmt.Sprintf("contract-%d.yaml", save+1)
}

// demonstration tells the learner what the screen showed of the task.
func (c *compiler) demonstration() learn.Demonstration {
	var demo learn.Demonstration
	var selecting []string
	for i, d := range c.drafts {
		if i < c.setup {
			demo.SignIns = append(demo.SignIns, d.Mark)
		}
		if d.Kind == bundles.Check && d.value.Param == "" {
			fixed := verifier.Value{Kind: verifier.Bool, Text: d.value.Text}
			demo.Params = append(
				demo.Params,
				learn.Param{Name: slug(c.screen(d).Label(d.Node)), Value: fixed, Fixed: true},
			)
		}
		if t, err := c.targetOf(d); err == nil && d.picks {
			selecting = append(selecting, t.Params()...)
			if !d.fills() {
				demo.Selects = append(demo.Selects, d.Mark)
			}
		}
	}
	stored := c.known(nil).Values.Stored().Values
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		uses := func(d *draft) bool { return d.value != nil && d.value.Param == name }
		demo.Params = append(demo.Params, learn.Param{
			Name:    name,
			Value:   stored[name],
			Selects: slices.Contains(selecting, name),
			Choice:  c.params[name].Type == bundles.Choice,
			Account: slices.ContainsFunc(c.drafts[:c.setup], uses) && !slices.ContainsFunc(c.drafts[c.setup:], uses),
		})
	}
	return demo
}

// senders finds the actions behind the write in one stretch of the evidence: the save, and its
// confirmation if it has one.
func (c *compiler) senders(stretch int) []*draft {
	i := len(c.drafts) - 1
	for i > 0 && c.drafts[i].Mark > stretch {
		i--
	}
	// A key is not held, so the application may have written before the key's own mark was made.
	for next := i + 1; next < len(c.drafts) && c.drafts[next].Reach <= stretch && !c.readsAsSave(c.drafts[i]); next++ {
		if d := c.drafts[next]; c.readsAsSave(d) ||
			d.presses(backends.Enter) &&
				slices.ContainsFunc(c.drafts[i:next], func(d *draft) bool { return d.fills() }) {
			i = next
		}
	}
	for j := i - 1; j >= c.setup && !c.drafts[j].fills() && !c.drafts[j].picks && c.drafts[j].step.Saves == ""; j-- {
		switch {
		case !c.readsAsSave(c.drafts[j]):
		case c.confirms(c.drafts[i], c.drafts[j]):
			return c.drafts[j : i+1]
		case !c.readsAsSave(c.drafts[i]):
			return c.drafts[j : j+1] // The write came late, after the person had moved on.
		}
	}
	return c.drafts[i : i+1]
}

// confirms reports whether an action answers a dialog that a save opened.
func (c *compiler) confirms(answer, save *draft) bool {
	dialog := c.screen(answer).TopDialog()
	return dialog >= 0 && c.screen(save).Find(c.screen(answer).Nodes[dialog].Ref) < 0
}

func (c *compiler) readsAsSave(d *draft) bool {
	n := c.node(d)
	button := n.Role == backends.RoleButton || n.Role == backends.RoleLink ||
		n.Role == backends.RoleMenuItem && !n.Is(backends.Expandable)
	return d.Kind == bundles.Click && button && target.ReadsAsSave(n.Name) ||
		d.Kind == bundles.Press && target.SavingChord(d.Chord)
}

// guessSaves marks what reads as a save after some entry. When nothing does, whatever submitted the
// last form is taken for one: treating a step as a save only ever makes a run more careful.
func (c *compiler) guessSaves() {
	entered, submit := false, -1
	for i := c.setup; i < len(c.drafts); i++ {
		switch d := c.drafts[i]; {
		case d.fills():
			entered, submit = true, -1
		case d.picks:
			entered = true
		case c.readsAsSave(d) && (entered || i == len(c.drafts)-1),
			i > 0 && c.drafts[i-1].step.Saves != "" && c.confirms(d, c.drafts[i-1]) && c.buttons(d) > 1:
			d.step.Saves = bundles.Unchecked
			entered = false
		case entered && submit < 0 && (d.presses(backends.Enter) || c.node(d).Role == backends.RoleButton && d.Kind == bundles.Click):
			submit = i
		}
	}
	filled := slices.ContainsFunc(c.drafts[c.setup:], func(d *draft) bool { return d.fills() })
	if filled && submit >= 0 && !slices.ContainsFunc(c.drafts, func(d *draft) bool { return d.step.Saves != "" }) {
		c.drafts[submit].step.Saves = bundles.Unchecked
	}
}

// buttons counts the buttons of the top dialog. One that offers no choice only reports.
func (c *compiler) buttons(d *draft) int {
	screen := c.screen(d)
	dialog, count := screen.TopDialog(), 0
	for _, n := range screen.Nodes[dialog:screen.End(dialog)] {
		if n.Role == backends.RoleButton {
			count++
		}
	}
	return count
}
