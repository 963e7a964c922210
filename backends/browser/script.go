package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// evaluateAll evaluates an expression in several frames at once.
func evaluateAll[T any](ctx context.Context, worlds []world, expression string) (map[cdp.FrameID]T, error) {
	pending := make([]devtools.Pending[runtime.EvaluateResult], len(worlds))
	for i, w := range worlds {
		params := runtime.EvaluateParams{Expression: expression, UniqueContextID: w.unique, ReturnByValue: new(true)}
		pending[i] = devtools.Start(w.session, runtime.Evaluate, params)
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

// callOn calls a JavaScript function on an element, or on the one around a text.
func callOn[T any](ctx context.Context, e element, function string) (value T, err error) {
	s := e.frame.session.Session
	resolved, err := devtools.Call(ctx, s, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: e.node})
	if changedUnder(err) {
		err = backends.ErrGone
	}
	if err != nil {
		return value, err
	}
	object := resolved.Object.ObjectID
	call := devtools.Start(s, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function,
		ObjectID:            object,
		ReturnByValue:       new(true),
		AwaitPromise:        new(true),
	})
	devtools.Start(s, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
	answer, err := call.Wait(ctx)
	if err != nil {
		return value, err
	}
	return valueOf[T](answer.Result, answer.ExceptionDetails)
}
