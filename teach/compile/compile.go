package compile

import (
	"bytes"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/verifier/contract"
)

// Bundle makes a bundle from a recording. Dir is the folder that messages name. It refuses a flow that
// holds a password, with a [*bundles.PasswordError].
func Bundle(r *record.Recording, dir string) (*bundles.Bundle, error) {
	if err := r.Flow.CheckNoPassword(); err != nil {
		return nil, err
	}
	demo := newDemonstration(r)
	if err := checkObstacles(demo.actions); err != nil {
		return nil, err
	}
	params := newParamSet(demo)
	shown := handOverCode(splitSignIn(demo.actions))
	found, err := analyse(demo, shown, params)
	if err != nil {
		return nil, err
	}
	saves, err := findSaves(r.Evidence, shown, found, params)
	if err != nil {
		return nil, err
	}
	kept, err := dropNeedless(shown, found, saves.byAction, demo.surface)
	if err != nil {
		return nil, err
	}
	drafts, err := makeDrafts(kept, found, saves.byAction, params)
	if err != nil {
		return nil, err
	}
	setup, steps := drafts[:kept.setup], drafts[kept.setup:]
	loops, err := findLoops(setup, steps, params)
	if err != nil {
		return nil, err
	}
	if len(loops) > 0 && r.Evidence != nil {
		saves.contracts, err = learnWithLists(r.Evidence, taskFacts(kept, found, params), loops, saves.contracts)
		if err != nil {
			return nil, err
		}
	}
	anchorTargets(drafts, found.picks, params)
	guardBlankRows(drafts)
	addExpectations(drafts, kept.setup, params, demo.surface)
	addBands(steps, params)
	excuseConfirmations(steps)
	markCommits(steps)
	steps = foldLoops(steps, loops)

	flow := r.Flow
	flow.Version = bundles.Version
	flow.Params = foldParams(params.declared, loops)
	flow.Setup = append(flow.Setup, stepsOf(setup)...)
	flow.Steps = append(flow.Steps, stepsOf(steps)...)
	flow.Questions = append(flow.Questions, askAboutPicks(&flow, steps, found.picks)...)
	flow.Questions = append(flow.Questions, askAboutCommits(&flow, steps)...)
	files := flowFiles(&flow, saves.contracts, found.pictures)
	known := withPeers(params.known(nil), found.picks)
	outlines, err := outlineFiles(slices.Concat(setup, steps), known, files[bundles.FlowFile])
	if err != nil {
		return nil, err
	}
	maps.Copy(files, outlines)
	return bundles.Parse(dir, files)
}

// analysis is what the first passes find out about each action of a task.
type analysis struct {
	// values has the actions that fill a field.
	values map[*action]*bundles.Value
	// newLines has the actions on a line that was just added to a grid.
	newLines map[*action]*bundles.Target
	picks    map[*action]pick
	targets  map[*action]aim
	// pictures are the files that the targets may name.
	pictures bundles.Files
}

// analyse runs the passes that declare a task's parameters and describe its targets.
func analyse(demo *demonstration, shown task, params *paramSet) (*analysis, error) {
	found := &analysis{values: findValues(demo, shown.actions, params)}
	untyped := params.declareUntyped()
	found.newLines = findNewLines(shown.actions, params.known(nil))
	found.picks = findPicks(shown.work(), found.values, found.newLines, untyped, params)
	found.targets, found.pictures = findTargets(shown.actions, found.picks, params, demo.surface)
	return found, checkUsed(untyped, shown.work(), found)
}

// UnusedParamError says that the person named a value that the demonstration does not use.
type UnusedParamError struct{ Name string }

func (e *UnusedParamError) Error() string {
	return "the value of " + e.Name + " was neither typed nor picked in the demonstration"
}

// checkUsed makes sure that each of some parameters is in a target.
func checkUsed(names []string, actions []*action, found *analysis) error {
	for _, name := range names {
		uses := func(a *action) bool {
			return found.newLines[a] == nil && slices.Contains(found.targets[a].params(), name)
		}
		if !slices.ContainsFunc(actions, uses) {
			return &UnusedParamError{Name: name}
		}
	}
	return nil
}

// flowFiles writes a flow with its contracts and those of the pictures that it names.
func flowFiles(flow *bundles.Flow, contracts []*contract.Contract, pictures bundles.Files) bundles.Files {
	text := flow.Marshal()
	files := bundles.Files{bundles.FlowFile: text}
	for name, picture := range pictures {
		if bytes.Contains(text, []byte(name)) {
			files[name] = picture
		}
	}
	for n, c := range contracts {
		files[contractName(n)] = c.Marshal()
	}
	return files
}
