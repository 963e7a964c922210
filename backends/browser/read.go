package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// Read gives one element. It reads the page if that has changed, and the next Snapshot then costs nothing.
func (b *Backend) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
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

// readHidden reads a field that the page still holds and does not show, such as one on another tab.
func readHidden(ctx context.Context, r *reading, ref backends.Ref) (backends.Node, error) {
	var document int
	var id cdp.BackendNodeID
	_, _ = fmt.Sscanf(string(ref), "%d.%d", &document, &id) // Any other handle matches no frame.
	for _, f := range r.frames {
		if _, held := f.nodes[id]; !held || f.document != document || !slices.Contains([]string{"INPUT", "TEXTAREA", "SELECT"}, f.tag(id)) {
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
		n := backends.Node{Ref: ref, Parent: -1, Window: r.tab.window, Role: field.Role, Value: field.Value, State: backends.Hidden}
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
	call := devtools.Start(s, runtime.CallFunctionOn, runtime.CallFunctionOnParams{FunctionDeclaration: function, ObjectID: object, ReturnByValue: new(true)})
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

// Column gives one column of a table. It scrolls through a grid that holds only the rows in view.
func (b *Backend) Column(ctx context.Context, table backends.Ref, column int) ([]string, error) {
	var texts []string
	for {
		r, rows, err := b.seek(ctx, table, len(texts))
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			switch {
			case row.Index != len(texts):
			case column >= 0 && column < len(row.Children):
				texts = append(texts, row.Children[column].Name)
			default:
				texts = append(texts, "")
			}
		}
		if len(texts) >= r.Nodes[r.Find(table)].Rows {
			return texts, nil
		}
	}
}

// fetchLimit is how long a grid may take to show more rows after it was scrolled.
const fetchLimit = 5 * time.Second

// seek scrolls a table until the page holds the row with an index, and gives the rows from that one on.
func (b *Backend) seek(ctx context.Context, table backends.Ref, index int) (*reading, []*outline.Item, error) {
	for edge, since := -1, time.Now(); time.Since(since) < fetchLimit; {
		r, serial, err := b.serial.Current(ctx)
		if err != nil {
			return nil, nil, err
		}
		rows, at := r.tables[table], r.Find(table)
		if at < 0 {
			return nil, nil, backends.ErrGone
		}
		if i := slices.IndexFunc(rows, func(row *outline.Item) bool { return row.Index == index }); i >= 0 || index == r.Nodes[at].Rows {
			return r, rows[max(i, 0):], nil
		}
		if len(rows) == 0 || index < 0 || index > r.Nodes[at].Rows {
			break
		}
		from, block := rows[len(rows)-1], "start"
		if index < rows[0].Index {
			from, block = rows[0], "end"
		}
		if from.Index != edge {
			edge, since = from.Index, time.Now()
		}
		if err := b.scroll(ctx, r, from.Ref, block); err != nil {
			return nil, nil, err
		}
		brief, cancel := context.WithTimeout(ctx, fetchLimit)
		_ = b.Wait(brief, serial) // The next reading tells.
		cancel()
	}
	return nil, nil, fmt.Errorf("the table does not scroll to row %d", index+1)
}

// Reveal scrolls an element, or a table's row, to the middle.
func (b *Backend) Reveal(ctx context.Context, ref backends.Ref, row int) error {
	r, err := b.current(ctx)
	if err != nil {
		return err
	}
	if _, isTable := r.tables[ref]; isTable {
		var rows []*outline.Item
		if r, rows, err = b.seek(ctx, ref, row); err != nil || len(rows) == 0 || rows[0].Index != row {
			return errors.Join(fmt.Errorf("the table has no row %d", row+1), err)
		}
		ref = rows[0].Ref
	}
	return b.scroll(ctx, r, ref, "center")
}

func (b *Backend) scroll(ctx context.Context, r *reading, ref backends.Ref, block string) error {
	whole, _, _ := strings.Cut(string(ref), "/")
	e, ok := r.elements[backends.Ref(whole)]
	if !ok {
		return backends.ErrGone
	}
	defer b.spoil()
	_, err := callOn[struct{}](ctx, e, `function () {
		(this.scrollIntoView ? this : this.parentElement).scrollIntoView({block: "`+block+`", inline: "nearest", behavior: "instant"});
	}`)
	return err
}

// spoil makes the next reading a full one.
func (b *Backend) spoil() {
	b.mu.Lock()
	b.stale = true
	b.mu.Unlock()
	b.serial.Stir()
}
