package browser

import (
	"context"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// Read gives one element. For anything but a text box it reads the page if that has changed, and the
// next Snapshot then costs nothing.
func (b *Backend) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	if n, ok := b.readField(ctx, ref); ok {
		return n, nil
	}
	r, err := b.current(ctx)
	if err != nil {
		return backends.Node{}, err
	}
	if i := r.Find(ref); i >= 0 {
		n := r.Nodes[i]
		n.Parent = -1
		return n, nil
	}
	return readHidden(ctx, r, ref)
}

// readField asks a text box of the last reading itself, since typing reads one after each few keys.
// It reports false when only a new reading can tell.
func (b *Backend) readField(ctx context.Context, ref backends.Ref) (n backends.Node, ok bool) {
	b.mu.Lock()
	r := b.latest
	b.mu.Unlock()
	if t, _ := b.front(); r == nil || r.tab != t || !b.sameDocuments(r) {
		return n, false
	}
	i := r.Find(ref)
	e := r.elements[ref]
	if i < 0 || r.Nodes[i].Role != backends.RoleTextbox {
		return n, false
	}
	ctx, done := b.unblocked(ctx, r.tab)
	defer done()
	if ctx.Err() != nil {
		return n, false
	}
	field, err := callOn[*struct {
		Value   string     `json:"value"`
		Focused bool       `json:"focused"`
		Box     [4]float64 `json:"box"`
	}](ctx, e, `function () {
		if (!this.matches("input:read-write, textarea:read-write") || !this.checkVisibility()) return null;
		const box = this.getBoundingClientRect();
		return {value: this.type === "password" ? "" : this.value, focused: this.matches(":focus"), box: [box.x, box.y, box.width, box.height]};
	}`)
	if err != nil || field == nil {
		return n, false
	}
	n, origin := r.Nodes[i], e.frame.origin
	n.Parent = -1
	n.Value = field.Value
	n.State = n.State&^(backends.Focused|backends.Disabled) | backends.Editable
	n.Bounds = rectOf(field.Box[0]+float64(origin.X), field.Box[1]+float64(origin.Y), field.Box[2], field.Box[3])
	if field.Focused {
		n.State |= backends.Focused
	}
	return n, true
}

// readHidden reads a field that the page still holds and does not show, such as one on another tab.
func readHidden(ctx context.Context, r *reading, ref backends.Ref) (backends.Node, error) {
	var document int
	var id cdp.BackendNodeID
	_, _ = fmt.Sscanf(string(ref), "%d.%d", &document, &id) // Any other handle matches no frame.
	for _, f := range r.frames {
		if _, held := f.nodes[id]; !held || f.document != document ||
			!slices.Contains([]string{"INPUT", "TEXTAREA", "SELECT"}, f.tag(id)) {
			continue
		}
		field, err := callOn[struct {
			Role    backends.Role `json:"role"`
			Value   string        `json:"value"`
			Checked bool          `json:"checked"`
		}](ctx, element{f, id}, `function () {
			if (this.type === "checkbox" || this.type === "radio") return {role: this.type, checked: this.checked};
			if (this.selectedOptions) return {role: "combobox", value: this.selectedOptions[0]?.label};
			return {role: "textbox", value: this.type === "password" ? "" : this.value};
		}`)
		n := backends.Node{
			Ref:    ref,
			Parent: -1,
			Window: r.tab.window,
			Role:   field.Role,
			Value:  field.Value,
			State:  backends.Hidden,
		}
		if field.Checked {
			n.State |= backends.Checked
		}
		return n, err
	}
	return backends.Node{}, backends.ErrGone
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
	call := devtools.Start(
		s,
		runtime.CallFunctionOn,
		runtime.CallFunctionOnParams{
			FunctionDeclaration: function,
			ObjectID:            object,
			ReturnByValue:       new(true),
			AwaitPromise:        new(true),
		},
	)
	devtools.Start(s, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
	answer, err := call.Wait(ctx)
	if err != nil {
		return value, err
	}
	return valueOf[T](answer.Result, answer.ExceptionDetails)
}

// Focused gives the element that takes the keys.
func (b *Backend) Focused(ctx context.Context) (backends.Node, error) {
	r, err := b.current(ctx)
	if err != nil {
		return backends.Node{}, err
	}
	// A frame has the focus together with its field, which comes later.
	for _, n := range slices.Backward(r.Nodes) {
		if n.Is(backends.Focused) {
			n.Parent = -1
			return n, nil
		}
	}
	return backends.Node{}, backends.ErrGone
}

// spoil makes the next reading a full one.
func (b *Backend) spoil() {
	b.mu.Lock()
	b.stale = true
	b.mu.Unlock()
	b.serial.Stir()
}
