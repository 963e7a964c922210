package compile

import (
	"slices"

	"github.com/reprise/reprise/bundles"
)

// analysis is what the first passes find out about each action of a task.
type analysis struct {
	// values has the actions that fill a field, and outputs those that read or download.
	values  map[*action]*bundles.Value
	outputs map[*action]output
	// newLines has the actions on a line that was just added to a grid.
	newLines map[*action]*bundles.Target
	picks    map[*action]pick
	targets  map[*action]aim
	// pictures are the files that the targets may name.
	pictures bundles.Files
}

// analyse runs the passes that declare a task's parameters and describe its targets.
func analyse(demo *demonstration, shown task, params *paramSet) (*analysis, error) {
	found := &analysis{outputs: findOutputs(shown.actions, params)}
	found.values = findValues(demo, shown.actions, params)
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
			picks := found.newLines[a] == nil && slices.Contains(found.targets[a].params(), name)
			return picks || found.outputs[a].name == name
		}
		if !slices.ContainsFunc(actions, uses) {
			return &UnusedParamError{Name: name}
		}
	}
	return nil
}
