package teach

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
)

// draft is an action on its way to being a step.
type draft struct {
	Action
	step bundles.Step
	// value is what a field is filled with.
	value *bundles.Value
	// selectors are the parameters by which the element may have been picked.
	selectors []string
	// picks is set when the element is a record's row.
	picks bool
}

type compiler struct {
	*Recording
	drafts []*draft
	// setup is how many drafts sign in.
	setup  int
	params map[string]bundles.Param
	// values are the demonstration's, in standard form.
	values  map[string]string
	private []string
	// targets are the pictures that steps may name.
	targets   bundles.Files
	contracts map[string]*verifier.Contract
	loops     []*loop
}

// Compile makes a bundle from a recording. Dir is the folder that messages name.
func Compile(r *Recording, dir string) (*bundles.Bundle, error) {
	c := newCompiler(r)
	c.setup = c.signIn()
	c.secondFactor()
	if err := c.through(c.findParams, c.findSaves, c.tidy, c.describe, c.findLoops); err != nil {
		return nil, err
	}
	c.expectations()
	c.bands()
	c.foldLoops()
	files := c.files()
	if err := c.addOutlines(files); err != nil {
		return nil, err
	}
	return bundles.Parse(dir, files)
}

func newCompiler(r *Recording) *compiler {
	c := &compiler{Recording: r, params: map[string]bundles.Param{}, values: map[string]string{}, contracts: map[string]*verifier.Contract{}}
	c.targets = bundles.Files{}
	r.correctReadings()
	for _, a := range r.Actions {
		c.drafts = append(c.drafts, &draft{Action: a})
	}
	for _, s := range r.Screens {
		c.private = append(c.private, s.RecordText()...)
	}
	c.private = slices.Compact(slices.Sorted(slices.Values(c.private)))
	return c
}

func (c *compiler) through(stages ...func() error) error {
	for _, stage := range stages {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) files() bundles.Files {
	flow := c.Flow
	flow.Version, flow.Params = bundles.Version, c.params
	for i, d := range c.drafts {
		if i < c.setup {
			flow.Setup = append(flow.Setup, d.step)
		} else {
			flow.Steps = append(flow.Steps, d.step)
		}
	}
	files := bundles.Files{bundles.FlowFile: flow.Marshal()}
	for name, picture := range c.targets {
		if bytes.Contains(files[bundles.FlowFile], []byte(name)) {
			files[name] = picture
		}
	}
	for name, contract := range c.contracts {
		files[name] = contract.Marshal()
	}
	return files
}

func (c *compiler) screen(d *draft) *target.Screen { return c.Screens[d.Before] }

// node is the element that a draft acts on, or the zero Node.
func (c *compiler) node(d *draft) *backends.Node {
	if d.Node < 0 {
		return &backends.Node{}
	}
	return &c.screen(d).Nodes[d.Node]
}

func (c *compiler) known(selectors []string) target.Known {
	return target.Known{Values: bundles.NewValues(c.params, maps.Clone(c.values)), Selectors: selectors, Private: c.private}
}

// signIn counts the actions up to the one that submits a password, and those that then close notices.
// It is zero when a record was picked before, since the password then signs that record.
func (c *compiler) signIn() int {
	secret := slices.IndexFunc(c.drafts, func(d *draft) bool { return d.Secret })
	if secret < 0 || slices.ContainsFunc(c.drafts[:secret], func(d *draft) bool {
		return c.node(d).Role == backends.RoleCell && !c.inDialog(d) || d.fills() && c.outlives(d, secret)
	}) {
		return 0
	}
	submit := slices.IndexFunc(c.drafts[secret:], func(d *draft) bool {
		return d.presses(backends.Enter) || d.Kind == bundles.Click && c.node(d).Role == backends.RoleButton
	})
	end := secret + submit + 1
	for end < len(c.drafts) && c.node(c.drafts[end]).Role == backends.RoleButton && c.inDialog(c.drafts[end]) {
		end++
	}
	if submit < 0 || end == len(c.drafts) {
		return 0
	}
	return end
}

// outlives reports whether a field filled before a password is on another, open form than the password.
func (c *compiler) outlives(d *draft, secret int) bool {
	s := c.drafts[secret]
	i := c.screen(s).Find(c.node(d).Ref)
	return i >= 0 && s.Node >= 0 && c.screen(s).Root(i) != c.screen(s).Root(s.Node) && !c.inDialog(d)
}

func (c *compiler) inDialog(d *draft) bool {
	return d.Node >= 0 && c.screen(d).Nodes[c.screen(d).Root(d.Node)].Role == backends.RoleDialog
}

// describe gives each draft its action and target.
func (c *compiler) describe() error {
	for i, d := range c.drafts {
		t, err := c.targetOf(d)
		if err == nil && d.Kind == bundles.Drag {
			d.step.To, err = c.placed(d, c.screen(d).Control(d.To), d.To)
		}
		if err != nil {
			return fmt.Errorf("action %d (%s) cannot be a step: %w", i+1, d.Kind, err)
		}
		switch s := &d.step; d.Kind {
		case bundles.Click:
			s.Click = t
		case bundles.DoubleClick:
			s.DoubleClick = t
		case bundles.RightClick:
			s.RightClick = t
		case bundles.Expand:
			s.Expand = t
		case bundles.HandOver:
			s.HandOver = t
		case bundles.Drag:
			s.Drag = t
		case bundles.Scroll:
			s.Scroll, s.Down, s.Right = t, d.DY, d.DX
		case bundles.Type:
			s.Type, s.Into = d.value, t
		case bundles.Choose:
			s.Choose, s.Into = d.value, t
		case bundles.Check:
			s.Check, s.Into = d.value, t
		case bundles.Press:
			s.Press, s.Into = &d.Chord, t
		default:
			return fmt.Errorf("action %d is of the unknown kind %q", i+1, d.Kind)
		}
	}
	return nil
}

func (c *compiler) targetOf(d *draft) (*bundles.Target, error) {
	if t := c.newLine(d); t != nil {
		return t, nil
	}
	switch n := c.node(d); {
	case d.Kind == bundles.Press:
		return c.keyTarget(d)
	case d.Kind == bundles.Type && d.Node < 0:
		return nil, nil
	case d.fills() || d.Kind == bundles.HandOver:
		return target.Describe(c.screen(d), d.Node, c.known(d.selectors))
	case n.Role == backends.RoleCell && d.Kind != bundles.Scroll:
		return target.Describe(c.screen(d), n.Parent, c.known(d.selectors))
	}
	return c.placed(d, d.Node, d.At)
}

// placed describes an element, and the spot in it where that matters.
func (c *compiler) placed(d *draft, i int, at backends.Point) (*bundles.Target, error) {
	screen := c.screen(d)
	if i < 0 {
		return nil, fmt.Errorf("the application shows no element at %d,%d", at.X, at.Y)
	}
	if screen.Nodes[i].Role == backends.RoleCell {
		i = screen.Nodes[i].Parent
	}
	if table := screen.Enclosing(i, backends.RoleTable); d.Kind == bundles.Scroll && table >= 0 {
		i = table
	}
	if t, err := c.pictured(d, i, at); t != nil || err != nil {
		return t, err
	}
	t, err := target.Describe(screen, i, c.known(d.selectors))
	n := &screen.Nodes[i]
	plain := target.IsControl(n.Role) && n.Role != backends.RoleSlider && n.Role != backends.RoleCanvas ||
		n.Role == backends.RoleRow || n.Role == backends.RoleLabel || n.Role == backends.RoleImage || d.Kind == bundles.Scroll
	if err == nil && !plain && n.Bounds.Contains(at) {
		t.At = []int{(at.X - n.Bounds.X) * 100 / n.Bounds.W, (at.Y - n.Bounds.Y) * 100 / n.Bounds.H}
	}
	return t, err
}

// keyTarget says where a key must go: a plain key to the field that had the focus, and any other to its dialog.
func (c *compiler) keyTarget(d *draft) (*bundles.Target, error) {
	screen := c.screen(d)
	inGrid := d.Node >= 0 && screen.Enclosing(d.Node, backends.RoleTable) >= 0
	if c.node(d).Role == backends.RoleTextbox && d.Chord.Mods&^backends.Shift == 0 && !inGrid {
		return target.Describe(screen, d.Node, c.known(d.selectors))
	}
	root := screen.TopDialog()
	if d.Node >= 0 {
		root = screen.Root(d.Node)
	}
	if root < 0 || screen.Nodes[root].Role != backends.RoleDialog {
		return nil, nil
	}
	return target.Describe(screen, root, c.known(nil))
}
