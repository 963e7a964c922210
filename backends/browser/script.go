package browser

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

//go:embed page.js
var pageScript string

// script may be run twice in a document that was loading when it was added.
func (b *Backend) script() string {
	return fmt.Sprintf("globalThis.reprise ??= (\n%s)((text) => globalThis.%s?.(text))", pageScript, b.world)
}

// worlds lists our script's contexts in a tab, or for nil in every tab.
func (b *Backend) worlds(t *tab) []world {
	b.mu.Lock()
	defer b.mu.Unlock()
	var all []world
	for _, s := range b.sessions {
		for _, w := range s.worlds {
			if t == nil || s.tab == t {
				all = append(all, w)
			}
		}
	}
	return all
}

// evaluateAll evaluates an expression in several frames at once.
func evaluateAll[T any](ctx context.Context, worlds []world, expression string) (map[cdp.FrameID]T, error) {
	pending := make([]devtools.Pending[runtime.EvaluateResult], len(worlds))
	for i, w := range worlds {
		pending[i] = devtools.Start(
			w.session,
			runtime.Evaluate,
			runtime.EvaluateParams{Expression: expression, UniqueContextID: w.unique, ReturnByValue: new(true)},
		)
	}
	results := map[cdp.FrameID]T{}
	for i, p := range pending {
		answer, err := p.Wait(ctx)
		if err != nil {
			return nil, err
		}
		if results[worlds[i].frame], err = valueOf[T](answer.Result, answer.ExceptionDetails); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func valueOf[T any](result *runtime.RemoteObject, thrown *runtime.ExceptionDetails) (value T, err error) {
	switch {
	case thrown != nil:
		return value, errors.New("the page could not be read: " + result.Description)
	case len(result.Value) > 0:
		err = devtools.Decode(result.Value, &value)
	}
	return value, err
}
