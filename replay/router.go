package replay

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// router keeps a run on one way through its application. Until a branch is reached, the job's bundle is along the
// way that is likeliest, since the record check begins before the first step.
type router struct {
	job *Job
	// ways are those that the values and the branches so far allow.
	ways []*bundles.Bundle
	// passed is how many of their forks have been decided.
	passed int
}

// newRouter gives a stop when the values allow no way.
func newRouter(job *Job) (*router, *driver.Stop) {
	r := &router{job: job, ways: waysFor(job)}
	if len(r.ways) == 0 {
		job.Bundle = job.Bundle.EachWay(job.Bundle.Way().App)[0]
		return r, driver.Stopf(driver.NotShown, nil, "No demonstration showed what to do when %s.", unmet(job))
	}
	taken := func(way *bundles.Bundle) bool { return way.Way().Takes(job.Start.Case) }
	job.Bundle = r.ways[max(slices.IndexFunc(r.ways, taken), 0)]
	return r, nil
}

// waysFor lists the ways whose conditions on parameters hold.
func waysFor(job *Job) []*bundles.Bundle {
	fails := func(f bundles.Fork) bool {
		first := slices.IndexFunc(
			f.Cases,
			func(c bundles.Case) bool { return !f.OnScreen() && c.When.Holds(job.Values) },
		)
		return !f.OnScreen() && first != f.Taken
	}
	return slices.DeleteFunc(job.Bundle.EachWay(job.Bundle.Way().App), func(way *bundles.Bundle) bool {
		return slices.ContainsFunc(way.Way().Forks, fails)
	})
}

// unmet words the values that decide between the ways of a job that has none.
func unmet(job *Job) string {
	var facts []string
	for _, way := range job.Bundle.EachWay(job.Bundle.Way().App) {
		for _, f := range way.Way().Forks {
			name := f.Case().When.On()
			if fact := job.Values.Spell(name + " is {" + name + "}"); name != "" && !slices.Contains(facts, fact) {
				facts = append(facts, fact)
			}
		}
	}
	return words.List(facts)
}

// pass takes the forks before a position as decided for the way that the job is on.
func (r *router) pass(position int) {
	for _, f := range r.job.Bundle.Way().Forks[r.passed:] {
		if f.Before < position {
			r.take(f.Case().Name)
		}
	}
}

// take decides the next fork.
func (r *router) take(name string) {
	r.ways = slices.DeleteFunc(r.ways, func(way *bundles.Bundle) bool { return !way.Way().Takes(name) })
	r.passed++
	if !r.job.Bundle.Way().Takes(name) {
		r.job.Bundle = r.ways[0]
	}
}

// next gives the first fork of the job's way that the screen has yet to decide, if one comes up to a position.
func (r *router) next(upTo int) (bundles.Fork, bool) {
	for _, f := range r.job.Bundle.Way().Forks[r.passed:] {
		if f.OnScreen() {
			return f, f.Before <= upTo
		}
	}
	return bundles.Fork{}, false
}

// through gives the first way through a case, or nil.
func (r *router) through(name string) *bundles.Bundle {
	for _, way := range r.ways {
		if way.Way().Takes(name) {
			return way
		}
	}
	return nil
}

// branch says what the screen is to be asked at a fork. It gives the case for each answer, the last for none.
func (r *router) branch(ctx context.Context, f bundles.Fork) (driver.Branch, []string) {
	var b driver.Branch
	var cases []string
	otherwise := ""
	for _, c := range f.Cases {
		if c.When.Lacks != "" {
			b.Otherwise = append([]bundles.Step{}, c.Steps...)
			otherwise = c.Name
			continue
		}
		b.Sought = append(b.Sought, r.job.Bundle.Whole().Flow.Step(c.When.Finds))
		cases = append(cases, c.Name)
	}
	if way := r.through(cases[0]); len(cases) == 1 && way != nil {
		b.Record = r.presence(ctx, way, f, b.Sought[0])
	}
	return b, append(cases, otherwise)
}

// presence asks the database for the record that a way's step looks for.
func (r *router) presence(
	ctx context.Context,
	way *bundles.Bundle,
	f bundles.Fork,
	sought *bundles.Step,
) driver.Presence {
	save := slices.IndexFunc(way.Flow.Saves(), func(s bundles.Save) bool { return s.First >= f.Before })
	unread := func(name string) bool { return r.job.Values.Param(name).Read && r.job.Found.Outputs[name] == "" }
	if save < 0 || slices.ContainsFunc(sought.Target().Params(), unread) {
		return driver.Unknown
	}
	there, known, err := r.job.Verifier.HasPicked(ctx, r.job.along(way).LedgerWrite(save), sought.Target().Params())
	switch {
	case !known || err != nil: // A database that does not answer stops the save.
		return driver.Unknown
	case there:
		return driver.There
	}
	return driver.Absent
}

// foresee puts the job on the way that its next save is likeliest to be made on: that of an earlier attempt, or else the
// one that the database speaks for. It gives that attempt, or nil.
func (r *router) foresee(ctx context.Context, save int) (*ledger.Entry, error) {
	way, earlier, err := r.job.lastAttempt(ctx, r.ways, save)
	if earlier != nil || err != nil {
		r.job.Bundle = way
		return earlier, err
	}
	r.predict(ctx)
	return nil, nil
}

// predict puts the job on the way that the database speaks for, and reports whether that is another.
func (r *router) predict(ctx context.Context) bool {
	fork, undecided := r.next(len(r.job.Bundle.Flow.Steps))
	if !undecided {
		return false
	}
	b, cases := r.branch(ctx, fork)
	likely := cases[0]
	if b.Record == driver.Absent {
		likely = cases[len(cases)-1]
	}
	before := r.job.Bundle
	r.job.Bundle = cmp.Or(r.through(likely), before)
	return r.job.Bundle != before
}

// unentered stops a run that has a value which none of its ways enters, although another way would have.
func (r *router) unentered() *driver.Stop {
	flow := &r.job.Bundle.Flow
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(flow.Params)) {
		p := flow.Params[name]
		uses := func(way *bundles.Bundle) bool { return way.Way().Uses(name) }
		byDefault, _ := p.Parse("") // The flow is valid.
		if p.Skippable || p.List != "" || !r.job.Values.Has(name) || r.job.Values.Public()[name] == byDefault {
			continue
		}
		if !slices.ContainsFunc(r.ways, uses) &&
			slices.ContainsFunc(r.job.Bundle.EachWay(r.job.Bundle.Way().App), uses) {
			lost = append(lost, name)
		}
	}
	if lost == nil {
		return nil
	}
	const message = "This is the case %s, and no demonstration of it showed where to enter %s."
	return driver.Stopf(driver.NotShown, nil, message, r.job.Bundle.Way().Case, words.List(lost))
}

// inDoubt gives the attempt that an error says is held or under way, or nil.
func inDoubt(err error) *ledger.Entry {
	if held, ok := errors.AsType[*verifier.HeldError](err); ok {
		return held.Entry
	}
	return nil
}
