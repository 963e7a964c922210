package compile

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/walk"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/verifier/contract"
)

var placeholders = regexp.MustCompile(`\{\w+\}`)

// joining is a further demonstration on its way into a bundle.
type joining struct {
	bundle *bundles.Bundle
	// flow is a copy of the bundle's, and files are the contracts that change or are new.
	flow  *bundles.Flow
	files bundles.Files
	shown *compiled
	// earlier are the bundle's examples, and examples those that the demonstration adds.
	earlier, examples Examples
	notes             []string
}

func newJoining(b *bundles.Bundle, earlier Examples) *joining {
	flow := b.Whole().CopyOfFlow()
	flow.Version = bundles.Version
	return &joining{bundle: b.Whole(), flow: flow, files: bundles.Files{}, earlier: earlier, examples: Examples{}}
}

func (j *joining) note(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}

// compileAs compiles a recording again, with the flow's names for those of a first attempt's parameters that it has.
// Any other that is called like one of the flow's gets a name of its own.
func (j *joining) compileAs(r *record.Recording, first *compiled, names map[string]string) (err error) {
	named := maps.Clone(r.Params)
	if named == nil {
		named = map[string]string{}
	}
	for _, d := range first.steps {
		for _, name := range append(d.step.Params(), d.step.As) {
			value, has := first.params.values[name]
			if !has || first.declared[name].List != "" || first.declared[name].Type == bundles.Secret ||
				r.Params[name] != "" {
				continue
			}
			final := names[name]
			if final == "" {
				final = j.freeName(name, first, names)
			}
			named[final] = value
		}
	}
	if j.shown, err = compileOffering(r, named); err != nil {
		return err
	}
	j.renameRest(names)
	return nil
}

// freeName keeps a name unless the flow enters something else under it on this way.
func (j *joining) freeName(name string, first *compiled, names map[string]string) string {
	bound := slices.Collect(maps.Values(names))
	taken := func(other string) bool {
		return slices.Contains(bound, other) ||
			other != name && (j.flow.Params[other].Type != "" || first.declared[other].Type != "")
	}
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprint(name, "_", n)
	}
	return free
}

// renameRest gives the flow's names to the lists, their fields and the outputs, which no value can name.
func (j *joining) renameRest(names map[string]string) {
	c := j.shown
	for from, to := range names {
		p, declared := c.declared[from]
		_, taken := c.declared[to]
		if taken || declared && p.Type != bundles.List && p.List == "" {
			continue
		}
		rename := func(name *string) {
			if *name == from {
				*name = to
			}
		}
		if declared {
			delete(c.declared, from)
			c.declared[to] = p
			walk.Each(&c.declared, func(p *bundles.Param) { rename(&p.List) })
			walk.Each(&c.contracts, func(x *contract.Expr) { rename(&x.Param) })
			walk.Each(&c.contracts, func(e *contract.Effect) { rename(&e.Each) })
		}
		for _, d := range c.steps {
			walk.Each(&d.step, func(v *bundles.Value) { rename(&v.Param) })
			rename(&d.step.Each)
			rename(&d.step.As)
		}
	}
}

// declare adds the demonstration's parameters to the flow, and widens those that it has to take the new values.
// Optional ones may be left out of a run, so that the commands and lists from before go on working.
func (j *joining) declare(steps []bundles.Step, optional bool) {
	for _, name := range slices.Sorted(maps.Keys(j.shown.declared)) {
		shown := j.shown.declared[name]
		old, had := j.flow.Params[name]
		switch {
		case !(bundles.Way{Steps: steps}).Uses(name):
		case had:
			j.flow.Params[name] = j.widened(name, old, shown)
		default:
			if optional && shown.Given() && shown.List == "" {
				shown.Default = new("")
			}
			j.flow.Params[name] = shown
			j.note("The flow has the new parameter %s.", name)
		}
	}
}

func (j *joining) widened(name string, old, shown bundles.Param) bundles.Param {
	value := j.shown.params.bound().Text(bundles.Value{Param: name})
	if _, err := old.Parse(value); err == nil {
		return old
	}
	switch {
	case old.Type == bundles.Choice && shown.Type == bundles.Choice:
		old.Choices = nil
		j.note("The choices for %s differ from one time to the next, so any is taken.", name)
	case shown.Type == bundles.Text:
		j.note("%s took a value that is no %s, so it is now text.", name, old.Type)
		old.Type = bundles.Text
		old.Format = ""
		old.Unit = ""
		old.Choices = nil
		old.Multiline = shown.Multiline
	}
	return old
}

// adopt makes the flow's own steps of the drafts from one position up to another. Their contracts get files that are
// named with a word.
func (j *joining) adopt(from, to int, word string) []bundles.Step {
	steps := stepsOf(j.shown.steps[from:to])
	renamed := map[string]string{}
	var joining []*bundles.Step
	for i := range steps {
		s := &steps[i]
		joining = append(joining, s)
		if learned := j.learned(s.Saves); learned != nil {
			renamed[s.Saves] = cmp.Or(renamed[s.Saves], j.freeFile(word))
			s.Saves = renamed[s.Saves]
			j.files[s.Saves] = learned.Marshal()
		}
	}
	j.flow.GiveIDs(joining...)
	maps.Copy(j.examples, j.shown.examples(steps, from))
	return steps
}

// learned is the contract that one of the demonstration's steps names, or nil.
func (j *joining) learned(name string) *contract.Contract {
	for n, c := range j.shown.contracts {
		if contractName(n) == name {
			return c
		}
	}
	return nil
}

func (j *joining) freeFile(word string) string {
	name := "contract-" + word + ".yaml"
	for n := 2; j.bundle.Files[name] != nil || j.files[name] != nil; n++ {
		name = fmt.Sprintf("contract-%s-%d.yaml", word, n)
	}
	return name
}

// ask adds questions to the flow's, under ids that none of those has.
func (j *joining) ask(questions ...bundles.Question) {
	for i := range j.flow.Questions {
		j.flow.Questions[i].ID = cmp.Or(j.flow.Questions[i].ID, fmt.Sprint("f", i+1))
	}
	for _, q := range questions {
		for n := len(j.flow.Questions) + 1; q.ID == ""; n++ {
			id := fmt.Sprint("f", n)
			if !slices.ContainsFunc(j.flow.Questions, func(o bundles.Question) bool { return o.ID == id }) {
				q.ID = id
			}
		}
		j.flow.Questions = append(j.flow.Questions, q)
	}
}

// example is the value that a parameter had at some steps, or else anywhere, when they were shown.
func (j *joining) example(name string, steps []bundles.Step) (string, bool) {
	for _, s := range steps {
		if values := j.earlier[s.ID]; len(values) > 0 && s.Subject() == name {
			return values[0], true
		}
	}
	return "", false
}

func (j *joining) finish() (Result, error) {
	j.flow.GiveIDs()
	files, err := j.shown.files(j.flow, j.bundle.Outlines)
	if err != nil {
		return Result{}, err
	}
	maps.Copy(files, j.files)
	b, err := bundles.Rewritten(j.bundle, j.flow, files)
	if err != nil {
		return Result{}, fmt.Errorf("the demonstration does not fit into the flow: %w", err)
	}
	return Result{Bundle: b, Examples: j.examples, Notes: j.notes}, nil
}

// nameFor makes a name of some words that is not among others.
func nameFor(text, fallback string, taken func(string) bool) string {
	base := strings.ToLower(slug(text))
	if !bundles.ValidName(base) {
		base = fallback
	}
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprint(base, "_", n)
	}
	return name
}

func (j *joining) parseContract(file string, text []byte) (*contract.Contract, error) {
	b, err := j.bundle.With(bundles.Files{file: text})
	if err != nil || b.Contracts[file] == nil { // It may need what the flow is about to gain.
		return contract.Parse(file, text)
	}
	return b.Contracts[file], nil
}
