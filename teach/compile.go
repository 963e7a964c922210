package teach

import (
	"bytes"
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
	c := &compiler{
		Recording: r,
		params:    map[string]bundles.Param{},
		values:    map[string]string{},
		contracts: map[string]*verifier.Contract{},
	}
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
	flow.Version = bundles.Version
	flow.Params = c.params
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
	return target.Known{
		Values:    bundles.NewValues(c.params, maps.Clone(c.values)),
		Selectors: selectors,
		Private:   c.private,
	}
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
