package record

import (
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/choice"
)

// stepperGap is how far a spin box's buttons may lie from its text, in screen units.
const stepperGap = 4

// foldStepping reads the keys and buttons that step a field's number or date as typing what it came to show.
func foldStepping(t *Timeline, gestures []gesture) ([]gesture, int) {
	first := &gestures[0]
	i := steppedField(first)
	if i < 0 {
		return nil, 0
	}
	field := first.screen().Nodes[i]
	used := 1
	for ; used < len(gestures); used++ {
		g := &gestures[used]
		if j := steppedField(g); j < 0 || g.screen().Nodes[j].Ref != field.Ref {
			break
		}
	}
	last := &gestures[used-1]
	text, changed := newValue(t, last, field.Ref, field.Value)
	if used < len(gestures) && gestures[used].Fills() && gestures[used].node().Ref == field.Ref {
		changed = false // The typing that follows explains it.
	}
	if !changed || !hasDigits(text) || field.Value != "" && !hasDigits(field.Value) {
		return nil, 0
	}
	return foldInto(gestures[:used], first.reading, Action{Kind: bundles.Type, Node: i, Text: text}), used
}

func hasDigits(text string) bool { return strings.ContainsAny(text, "0123456789") }

// steppedField gives the field that a gesture may step, or -1: by an arrow key or the wheel in it, or by a click
// at its end. In a grid's editor the same keys lead to another row.
func steppedField(g *gesture) int {
	if g.Node < 0 {
		return -1
	}
	screen := g.screen()
	steps := func(i int) bool {
		n := &screen.Nodes[i]
		return n.Role == backends.RoleTextbox && n.Is(backends.Editable) && !n.Is(backends.Multiline|backends.Secret) &&
			g.reading.onForm(*n) && g.reading.cellUnder(*n) < 0
	}
	if !g.clicks() {
		arrow := g.pressesRowKey() && !g.Presses(backends.Home) && !g.Presses(backends.End)
		if (arrow || g.Kind == bundles.Scroll) && steps(g.Node) {
			return g.Node
		}
		return -1
	}
	clicked := g.node().Bounds
	for i := range screen.Nodes {
		box := screen.Nodes[i].Bounds
		// GTK sets its two buttons side by side, and each is as wide as the field is high.
		atEnd := g.At.X >= box.X+box.W-5*box.H/2 && g.At.Y >= box.Y-stepperGap && g.At.Y < box.Y+box.H+stepperGap
		small := clicked.W <= 2*box.H && clicked.H < box.H && choice.Near(box, clicked, stepperGap)
		frame := screen.Inside(i, g.Node) && clicked.H < 2*box.H // Its buttons may be in no tree.
		if atEnd && (frame || small) && steps(i) {
			return i
		}
	}
	return -1
}
