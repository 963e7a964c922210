//go:build darwin || linux

package macos

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// maxElements is far above a real window's count. It ends the walk of a tree that never does.
const maxElements = 50_000

// walk is one reading of the tree, or of a part of it.
type walk struct {
	ctx     context.Context
	sc      *apple.Scope
	handles *handles
	scope   backends.Scope
	// free holds the application's windows that no element has claimed yet, front to back.
	free    []window
	windows map[backends.WindowID]backends.Window
	roots   []*outline.Item
	visited map[backends.Ref]bool
}

// claim finds the window that an element is the root of.
func (w *walk) claim(it *outline.Item, kind backends.WindowKind) bool {
	candidates := only(w.free, func(f window) bool { return sameTitle(it.Name, f.Title) })
	i := nearest(candidates, it.Bounds)
	if i < 0 {
		candidates = w.free
		i = nearest(candidates, it.Bounds)
		if i < 0 {
			return false
		}
	}
	found := candidates[i].Window.Window
	found.Kind = kind
	it.Window = found.ID
	w.windows[found.ID] = found
	w.free = only(w.free, func(f window) bool { return f.ID != found.ID })
	return true
}

// item reads an element with all that it holds. It gives nil for one that is left out or is a root of its own.
func (w *walk) item(e apple.Element, parent *element) (*outline.Item, error) {
	ref := w.handles.of(e)
	if w.visited[ref] {
		return nil, nil
	}
	w.visited[ref] = true
	if len(w.visited) > maxElements {
		return nil, fmt.Errorf("the application has more than %d elements", maxElements)
	}
	if err := w.ctx.Err(); err != nil {
		return nil, err
	}
	el, err := describe(w.sc, e, "")
	if err == nil {
		if role := el.roleIn(parent); role != el.node.Role {
			el, err = describe(w.sc, e, role)
		}
	}
	if err != nil || el.node.Role == "" || el.values[axMinimized].True() {
		return nil, err
	}
	el.node.Ref = ref
	it := &outline.Item{Node: el.node}
	ownWindow := el.axRole == "AXWindow" || el.axRole == "AXSheet" || el.axRole == "AXPopover"
	switch {
	case it.Role == backends.RoleMenuItem && it.Name == "", it.Role == backends.RoleOption && it.Name == "":
		return nil, nil // a separator
	case ownWindow:
		return nil, w.root(it, el)
	case it.Role == backends.RoleMenu && !w.claim(it, backends.PopupWindow):
		if w.scope != backends.Everything {
			return nil, nil
		}
		it.State |= backends.Hidden
	}
	return it, w.fill(it, el, parent)
}

// roleIn gives the role that an element has because of what holds it.
func (el *element) roleIn(parent *element) backends.Role {
	switch role := el.node.Role; {
	case parent == nil:
	case role == backends.RoleRadio && parent.node.Role == backends.RoleTabList:
		return backends.RoleTab
	case role == backends.RoleScroll && parent.axRole == "AXComboBox":
		return backends.RoleMenu
	case parent.choices && (role == backends.RoleMenuItem || role == backends.RoleTextbox || role == backends.RoleLabel):
		return backends.RoleOption
	}
	return el.node.Role
}

func (w *walk) root(it *outline.Item, el *element) error {
	kind := backends.MainWindow
	if it.Is(backends.Modal) || it.Role == backends.RoleDialog {
		it.Role = backends.RoleDialog
		kind = backends.DialogWindow
	}
	if !w.claim(it, kind) {
		return nil // It is in another Space, or not yet on screen.
	}
	if el.caption != 0 {
		w.visited[w.handles.of(el.caption)] = true // the text in the title bar
	}
	w.roots = append(w.roots, it)
	if err := w.fill(it, el, nil); err != nil {
		return err
	}
	if kind == backends.DialogWindow {
		it.Untitled()
	}
	titled := w.windows[it.Window]
	titled.Title = it.Name
	w.windows[it.Window] = titled
	return nil
}

// fill reads an element's children.
func (w *walk) fill(it *outline.Item, el, parent *element) error {
	switch it.Role {
	case backends.RoleTable:
		return w.table(it, el)
	case backends.RoleLabel, backends.RoleImage, backends.RoleTextbox, backends.RoleCheckbox, backends.RoleRadio,
		backends.RoleSlider, backends.RoleProgress, backends.RoleOption, backends.RoleTab:
		return nil
	}
	el.choices = parent != nil &&
		(parent.choices || it.Role == backends.RoleMenu && parent.node.Role == backends.RoleCombobox)
	list, err := w.sc.Attribute(el.Element, "AXChildren")
	if err != nil {
		return err
	}
	children := list.Elements()
	switch {
	case it.Role == backends.RoleMenuBar && len(children) > 0:
		children = children[1:] // The Apple menu is the system's.
	case it.Role == backends.RoleMenuItem:
		it.State |= when(len(children) > 0, backends.Expandable)
	case el.axRole == "AXComboBox":
		field, err := describe(w.sc, el.Element, backends.RoleTextbox)
		if err != nil {
			return err
		}
		field.node.Ref = it.Ref + textPart
		it.Children = append(it.Children, &outline.Item{Node: field.node})
	}
	for _, e := range children {
		child, err := w.item(e, el)
		if err != nil {
			return err
		}
		if child != nil {
			it.Children = append(it.Children, child)
			it.State |= when(child.Role == backends.RoleMenu && !child.Is(backends.Hidden), backends.Expanded)
		}
	}
	if it.Role == backends.RoleTabList {
		nestPage(it)
	}
	return nil
}

// nestPage puts the current page under its tab. A tab group holds the two side by side.
func nestPage(tabs *outline.Item) {
	isTab := func(it *outline.Item) bool { return it.Role == backends.RoleTab }
	if i := slices.IndexFunc(
		tabs.Children,
		func(it *outline.Item) bool { return isTab(it) && it.Is(backends.Selected) },
	); i >= 0 {
		tabs.Children[i].Children = slices.DeleteFunc(slices.Clone(tabs.Children), isTab)
		tabs.Children = slices.DeleteFunc(tabs.Children, func(it *outline.Item) bool { return !isTab(it) })
	}
}
