package teach

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
)

// Fix is what came of a person showing a fix on the application.
type Fix struct {
	// Proposal is nil when what was shown makes none.
	Proposal *repair.Proposal
	// Saved is set when the person went on to save, and so entered the item themselves.
	Saved bool
	// Params are the item's values, with those of any new parameters.
	Params map[string]string
}

// CompileFix makes a proposal of a recording that began at a stop. The recording's Params name new
// values. A new parameter must be followed to the save, so that the contract comes to check it.
// Saved and Params are set even with an error.
func CompileFix(ctx context.Context, r *record.Recording, request repair.Request) (Fix, error) {
	shown, err := compile.FromStop(r, compile.Stop{Flow: &request.Bundle.Flow, At: request.At, Values: request.Values})
	fix := Fix{Saved: shown.Saved, Params: shown.Values.Public()}
	if err != nil {
		return fix, err
	}
	contracts, err := extendedContract(request, shown)
	if err != nil {
		return fix, err
	}
	request.Values = shown.Values
	fix.Proposal, err = repair.NewProposer(request, nil).Propose(ctx, repair.Shown{
		Steps:     demonstrated(shown.Steps),
		Additions: repair.Additions{Params: shown.NewParams, Contracts: contracts},
	})
	return fix, err
}

func demonstrated(steps []compile.ShownStep) []repair.Demonstrated {
	var all []repair.Demonstrated
	for _, s := range steps {
		view := repair.View{Screen: s.Screen, Node: s.Node, Picture: s.Picture, Area: s.Screen.Bounds()}
		all = append(all, repair.Demonstrated{Step: s.Step, View: view})
	}
	return all
}

// extendedContract gives the contract of the next save, extended to check the new parameters. It gives
// nothing when there is no such contract or no such parameter.
func extendedContract(request repair.Request, shown compile.Continuation) (bundles.Files, error) {
	secret := func(name string) bool { return shown.NewParams[name].Type == bundles.Secret }
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(shown.NewParams)), secret)
	b := request.Bundle
	saves := b.Flow.Saves()
	next := slices.IndexFunc(saves, func(s bundles.Save) bool { return s.Last >= request.At.Index })
	if len(names) == 0 || request.At.Setup || next < 0 || saves[next].Contract == bundles.Unchecked {
		return nil, nil
	}
	if shown.Contract == nil {
		return nil, fmt.Errorf("nothing shows where %s is stored; show the fix again, and go on to save", names[0])
	}
	file := saves[next].Contract
	content, err := repair.Extend(b.Files[file], b.Contracts[file], shown.Contract, names)
	return bundles.Files{file: content}, err
}

// CountAsEntered tells the ledger that a person saved a run's item themselves while they showed a fix for a bundle, so
// that running the item again does not repeat it. A fix that adds parameters makes the item another write, with its own
// key in the ledger, and then both are counted.
func CountAsEntered(ctx context.Context, r *runner.Runner, b *bundles.Bundle, run *runner.Record, fix Fix) error {
	asItWas := r.EnteredByHand(ctx, b, run, run.Params)
	if fix.Proposal == nil || len(fix.Proposal.Additions.Params) == 0 {
		return asItWas
	}
	fixed, err := fix.Proposal.Applied(b)
	if err != nil {
		return errors.Join(err, asItWas)
	}
	return errors.Join(asItWas, r.EnteredByHand(ctx, fixed, run, fix.Params))
}
