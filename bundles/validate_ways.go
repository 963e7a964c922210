package bundles

import (
	"slices"
	"strings"
)

// validateWays checks what must hold of each way through a flow whose steps are valid one by one.
func validateWays(v *validator) {
	savedBy := map[string]string{}
	var readBefore []string
	for app := range v.flow.Apps() {
		var readOnAll []string
		for n, way := range v.flow.WaysOf(app) {
			check := wayValidator{v, way}
			check.saves(savedBy)
			check.loops()
			for depth := range way.Forks {
				check.fork(depth)
			}
			read := check.reads(readBefore)
			if n > 0 {
				read = slices.DeleteFunc(read, func(name string) bool { return !slices.Contains(readOnAll, name) })
			}
			readOnAll = read
		}
		readBefore = readOnAll
	}
}

// wayValidator checks one way.
type wayValidator struct {
	*validator
	way Way
}

// saves notes the place of the step that sends each contract's save.
func (v wayValidator) saves(savedBy map[string]string) {
	for _, save := range v.way.Saves() {
		path := v.way.path(save.First)
		earlier, used := savedBy[save.Contract]
		v.require(save.Contract == Unchecked || !used || earlier == path, path+".saves",
			"an earlier save uses %s; each save needs its own contract", save.Contract)
		v.require(v.way.Steps[save.First].If == nil, path+".if",
			"a save cannot be conditional; only its confirmation can")
		savedBy[save.Contract] = path
	}
}

// loops checks that each list has one loop.
func (v wayValidator) loops() {
	looped := map[string]bool{}
	for _, loop := range v.way.straight().Loops() {
		path := v.way.path(loop.Start) + ".each"
		v.require(v.flow.Params[loop.List].Type == List, path, "%q is not a parameter of the type list", loop.List)
		v.require(!looped[loop.List], path,
			"%s has a loop already; every step of a loop needs `each: %[1]s`", loop.List)
		looped[loop.List] = true
	}
}

// reads checks that no step uses a value before it is read. It lists what has been read by the way's end.
func (v wayValidator) reads(before []string) []string {
	read := slices.Clone(before)
	for i, s := range v.way.Steps {
		for _, name := range s.Params() {
			v.require(!v.flow.Params[name].Read || slices.Contains(read, name), v.way.path(i),
				"%s is used here, and no step before has read it", name)
		}
		if s.As == "" || !v.flow.Params[s.As].Read {
			continue
		}
		v.require(s.If == nil && s.Each == "", v.way.path(i),
			"other steps use %s, so it cannot be read under a condition or in a loop", s.As)
		read = append(read, s.As)
	}
	return read
}

func (v wayValidator) fork(depth int) {
	fork := v.way.Forks[depth]
	path := strings.TrimSuffix(v.way.blocks[depth+1].path, ".")
	v.condition(path+".when", fork)
	for _, loop := range v.way.straight().Loops() {
		v.require(fork.Before <= loop.Start || fork.Before >= loop.End, path, "a loop holds no branch")
	}
	// A save's attempt has one contract, so nothing that it covers may be sent before the case is known.
	saves := v.way.Saves()
	for _, save := range saves {
		v.require(fork.Before <= save.First || fork.Before > save.Last, path, "a branch cannot part a save")
	}
	for _, commit := range Commits(v.way.Steps) {
		from := min(commit, fork.Before)
		to := max(commit, fork.Before)
		between := slices.ContainsFunc(saves, func(s Save) bool { return from <= s.Last && s.Last < to })
		before := slices.ContainsFunc(saves, func(s Save) bool { return s.Last < fork.Before })
		after := slices.ContainsFunc(saves, func(s Save) bool { return s.Last >= fork.Before })
		v.require(commit >= fork.Before || between, v.way.path(commit),
			"a commit before a branch must lead to a save before that branch")
		v.require(commit < fork.Before || !before || after, v.way.path(commit),
			"a commit in a case that follows a save needs a save of its own")
	}
}

func (v wayValidator) condition(path string, fork Fork) {
	when := fork.Case().When
	given := slices.DeleteFunc([]string{string(when.Finds), string(when.Lacks), when.Given, when.Blank, when.Param},
		func(key string) bool { return key == "" })
	v.require(len(given) == 1 && (when.Param != "") == (len(when.Is) > 0), path,
		"when has one of finds, lacks, given and blank, or param with is")
	v.require((fork.Cases[0].When.Step() != "") == fork.OnScreen(), path,
		"the cases of a branch all go by the screen, or all by parameters")
	if v.err != nil {
		return
	}
	if fork.OnScreen() {
		v.screenCondition(path, fork)
		return
	}
	v.value(path, &Value{Param: when.On()})
	p := v.flow.Params[when.On()]
	v.require(p.Given() && p.List == "" && p.Type != List, path, "a case goes by a single value that the run is given")
	for _, listed := range when.Is {
		_, err := p.Parse(listed)
		v.require(err == nil, path+".is", "%v", err)
	}
}

func (v wayValidator) screenCondition(path string, fork Fork) {
	when := fork.Case().When
	if when.Lacks != "" {
		found := slices.ContainsFunc(fork.Cases, func(c Case) bool { return c.When.Finds == when.Lacks })
		v.require(found, path, "lacks names the step that another case of the branch finds")
		return
	}
	own := fork.Case().Steps
	i := slices.IndexFunc(own, func(s Step) bool { return s.ID == when.Finds })
	v.require(i >= 0 && own[i].Target() != nil, path,
		"finds names a step of the case that has a target, and %q is none", when.Finds)
}
