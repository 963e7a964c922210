package trial

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/test/mutation"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
)

// saveWatch holds the database as it was before a single run, so that the run's save can be spoilt afterwards.
type saveWatch struct {
	bundle    *bundles.Bundle
	contracts []*verifier.Contract
	reader    verifier.Reader
	watch     *mutation.Watch
}

// watchSave gives nil for a bundle with no contract.
func watchSave(a *attempt) *saveWatch {
	bundle, err := bundles.Load(filepath.Join(a.user.Dir, bundleName))
	rig.Check(a.T, err)
	w := &saveWatch{bundle: bundle}
	for _, name := range bundles.ContractNames(bundle) {
		w.contracts = append(w.contracts, bundle.Contracts[name])
	}
	if w.contracts == nil {
		return nil
	}
	w.reader, err = connect.Open(a.T.Context(), a.DBURL)
	rig.Check(a.T, err)
	w.watch, err = mutation.Begin(a.T.Context(), w.reader, w.contracts[0].Scope())
	rig.Check(a.T, err)
	return w
}

func (w *saveWatch) close() {
	_ = w.watch.Close() // They only read.
	_ = w.reader.Close()
}

// mutate scores each mutation of a verified run's save, and lists them all in a file.
func (w *saveWatch) mutate(a *attempt, name string, r result) {
	values, err := w.bundle.Flow.Bind(r.Params, func(string) string { return Password })
	rig.Check(a.T, err)
	report, err := w.watch.Try(a.T.Context(), values.Stored(), w.contracts...)
	if err != nil {
		a.score.Strictness.Failure = "not measured: " + err.Error()
		a.user.Write(name+".mutations.txt", err.Error()+"\n")
		return
	}
	a.score.Strictness.add(report)
	var list strings.Builder
	for i, m := range slices.Concat(report.Passed, report.Stopped) {
		fate := "stopped"
		switch {
		case i >= len(report.Passed):
		case m.MustStop():
			fate = "MISSED"
		default:
			fate = "passed"
		}
		fmt.Fprintf(&list, "%-7s %s\n", fate, m)
	}
	a.user.Write(name+".mutations.txt", list.String())
}
