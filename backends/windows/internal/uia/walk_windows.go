package uia

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// maxDepth is far beyond any real tree, and ends the walk of a provider that leads in a circle.
const maxDepth = 500

var errTooDeep = fmt.Errorf("the element tree is nested more than %d deep", maxDepth)

// Snapshot reads the elements of windows, given bottom to top.
func (c *Client) Snapshot(
	ctx context.Context,
	windows []backends.Window,
	scope backends.Scope,
) (*backends.Snapshot, error) {
	return do(ctx, c, func(j *job) *backends.Snapshot {
		var trees []Window
		for _, w := range windows {
			root := j.element(
				j.get(j.automation, IUIAutomation_ElementFromHandleBuildCache, uintptr(w.ID), j.self.ptr()),
			)
			modal := w.Kind == backends.DialogWindow && win32.Window(w.ID).Traits().Blocking
			trees = append(trees, Window{w, modal, j.walk(root, 0)})
		}
		if j.err != nil {
			return nil
		}
		snapshot, elements := Flatten(trees, scope)
		j.memory.keepAll(snapshot.Nodes, elements)
		return snapshot
	})
}

// walk fetches all that lies below an element. A cache request cannot be told to stay out of a long
// grid, so it takes a subtree in one request only where there is no grid, and steps around the others.
func (j *job) walk(e *Element, depth int) *Element {
	switch {
	case depth > maxDepth:
		j.err = errTooDeep
		return e
	case e.Leaf() || e.TopLevel && depth > 0:
		return e
	case e.Grid && e.List():
		return j.grid(e)
	case e.List() || j.get(e.remote, IUIAutomationElement_FindFirst, TreeScope_Descendants, j.isGrid.ptr()) == nil:
		e = j.fetch(e, j.subtree)
		j.count(e)
		for d := range e.Descendants() {
			j.count(d)
		}
		return e
	}
	e = j.fetch(e, j.children)
	for i, child := range e.Children {
		e.Children[i] = j.walk(child, depth+1)
	}
	return e
}

// fetch reads an element again, with as much below it as a cache request says.
func (j *job) fetch(e *Element, request *object) *Element {
	e = j.element(j.get(e.remote, IUIAutomationElement_BuildUpdatedCache, request.ptr()))
	if request != j.self {
		j.cachedChildren(e, request == j.subtree)
	}
	return e
}

func (j *job) cachedChildren(e *Element, deep bool) {
	for _, o := range j.items(j.get(e.remote, IUIAutomationElement_GetCachedChildren)) {
		child := j.element(o)
		if deep && !child.TopLevel {
			j.cachedChildren(child, true)
		}
		e.Children = append(e.Children, child)
	}
}

// element decodes a cached element, and adds what its window knows better.
func (j *job) element(o *object) *Element {
	e := Decode(cached{j, o})
	e.remote = o
	if w := win32.Window(e.Handle); w != 0 {
		e.TopLevel = w.Root() == w
		if e.Has(backends.Editable) && w.IsEdit() {
			e.State &^= backends.Multiline
			if win32.EnterAddsLine(w.Info().DwStyle, w.Root().Class() == win32.DialogClass) {
				e.State |= backends.Multiline
			}
		}
	}
	return e
}

// relative steps from an element by one of the tree walker's methods. It returns nil where there is none.
func (j *job) relative(e *Element, method int) *Element {
	if o := j.get(j.walker, method, e.remote.ptr(), j.self.ptr()); o != nil {
		return j.element(o)
	}
	return nil
}

// known returns the last node with a handle, and its element as it is now.
func (j *job) known(ref backends.Ref) (backends.Node, *Element) {
	seen := j.memory.entries[ref]
	return seen.node, j.fetch(&Element{remote: seen.remote}, j.self)
}

// Read reads one element afresh. Its role and its place are those that it had in the last snapshot.
func (c *Client) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	return do(ctx, c, func(j *job) backends.Node { return j.refresh(j.known(ref)) })
}

func (j *job) refresh(last backends.Node, e *Element) backends.Node {
	unnamed := e.Name == "" && last.Name != ""
	if !e.Leaf() && !e.List() && (unnamed || last.Role == backends.RoleCombobox && e.Value == "") {
		e = j.fetch(e, j.subtree)
	}
	n := e.Node(last.Role)
	n.Ref = last.Ref
	n.Window = last.Window
	n.Index = last.Index
	n.Rows = last.Rows
	n.State |= last.State & backends.Modal
	if e.Grid {
		n.Rows = e.Rows
	}
	return n
}

// Focused reads the element that takes the keys, in the window that is in front.
func (c *Client) Focused(ctx context.Context, front backends.WindowID) (backends.Node, error) {
	return do(ctx, c, func(j *job) backends.Node {
		e := j.element(j.get(j.automation, IUIAutomation_GetFocusedElementBuildCache, j.self.ptr()))
		if seen, ok := j.memory.entries[backends.Ref(e.ID)]; ok {
			return j.refresh(seen.node, e)
		}
		n := e.Node(e.Role())
		n.Window = front
		if j.err == nil {
			j.memory.keep(n, e.remote)
		}
		return n
	})
}

// At returns the node of the last snapshot that would take a click at a point, or "" when the
// application cannot tell.
func (c *Client) At(ctx context.Context, p backends.Point) (backends.Ref, error) {
	return do(ctx, c, func(j *job) (ref backends.Ref) {
		j.attempt(func() {
			e := j.element(
				j.get(j.automation, IUIAutomation_ElementFromPointBuildCache, uintptr(win32.Packed(p)), j.self.ptr()),
			)
			for depth := 0; e != nil && depth < maxDepth && !e.TopLevel && !e.GroupBox(); depth++ {
				if seen, ok := j.memory.entries[backends.Ref(e.ID)]; ok && seen.age == j.memory.age &&
					e.Bounds.Contains(p) {
					ref = seen.node.Ref
					return
				}
				e = j.relative(e, IUIAutomationTreeWalker_GetParentElementBuildCache)
			}
		})
		return ref
	})
}
