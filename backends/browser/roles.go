package browser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// roles maps the browser's roles. The rest are groups, and "" is left out with all it holds.
var roles = map[string]backends.Role{
	"dialog":                    backends.RoleDialog,
	"alertdialog":               backends.RoleDialog,
	"toolbar":                   backends.RoleToolbar,
	"status":                    backends.RoleStatus,
	"heading":                   backends.RoleHeading,
	"StaticText":                backends.RoleLabel,
	"image":                     backends.RoleImage,
	"progressbar":               backends.RoleProgress,
	"Canvas":                    backends.RoleCanvas,
	"button":                    backends.RoleButton,
	"link":                      backends.RoleLink,
	"treeitem":                  backends.RoleLink,
	"DisclosureTriangle":        backends.RoleExpander,
	"DisclosureTriangleGrouped": backends.RoleExpander,
	"textbox":                   backends.RoleTextbox,
	"searchbox":                 backends.RoleTextbox,
	"spinbutton":                backends.RoleTextbox,
	"Date":                      backends.RoleTextbox,
	"DateTime":                  backends.RoleTextbox,
	"InputTime":                 backends.RoleTextbox,
	"checkbox":                  backends.RoleCheckbox,
	"switch":                    backends.RoleCheckbox,
	"radio":                     backends.RoleRadio,
	"combobox":                  backends.RoleCombobox,
	"option":                    backends.RoleOption,
	"slider":                    backends.RoleSlider,
	"scrollbar":                 backends.RoleSlider,
	"menubar":                   backends.RoleMenuBar,
	"menu":                      backends.RoleMenu,
	"listbox":                   backends.RoleMenu,
	"MenuListPopup":             backends.RoleMenu,
	"menuitem":                  backends.RoleMenuItem,
	"menuitemcheckbox":          backends.RoleMenuItem,
	"menuitemradio":             backends.RoleMenuItem,
	"tablist":                   backends.RoleTabList,
	"tab":                       backends.RoleTab,
	"table":                     backends.RoleTable,
	"grid":                      backends.RoleTable,
	"treegrid":                  backends.RoleTable,
	"row":                       backends.RoleRow,
	"columnheader":              backends.RoleHeader,
	"cell":                      backends.RoleCell,
	"gridcell":                  backends.RoleCell,
	"rowheader":                 backends.RoleCell,

	"InlineTextBox": "",
	"LineBreak":     "",
	"ListMarker":    "",
	"tooltip":       "",
}

var states = map[string]backends.State{
	"disabled":  backends.Disabled,
	"focused":   backends.Focused,
	"multiline": backends.Multiline,
	"required":  backends.Required,
	"checked":   backends.Checked,
	"pressed":   backends.Checked,
	"selected":  backends.Selected,
	"expanded":  backends.Expanded,
	"modal":     backends.Modal,
}

// axNode is the part of an accessibility node that is used. Decoding the rest would double the cost of a reading.
type axNode struct {
	ID          string            `json:"nodeId"`
	Node        cdp.BackendNodeID `json:"backendDOMNodeId"`
	Ignored     bool              `json:"ignored"`
	Children    []string          `json:"childIds"`
	Role        axValue           `json:"role"`
	Name        axValue           `json:"name"`
	Description axValue           `json:"description"`
	Value       axValue           `json:"value"`
	Properties  []struct {
		Name  string  `json:"name"`
		Value axValue `json:"value"`
	} `json:"properties"`
}

type axValue struct {
	Value   jsonv2.Value `json:"value"`
	Related []struct {
		Node cdp.BackendNodeID `json:"backendDOMNodeId"`
	} `json:"relatedNodes"`
}

// String gives a string's content, and any other value as it is written.
func (v axValue) String() (text string) {
	if devtools.Decode(v.Value, &text) != nil {
		return string(v.Value)
	}
	return text
}

func (n *axNode) property(name string) axValue {
	for _, p := range n.Properties {
		if p.Name == name {
			return p.Value
		}
	}
	return axValue{}
}

// describe turns one accessibility node into ours.
func (f *frame) describe(ax *axNode, role backends.Role) backends.Node {
	n := backends.Node{
		Ref:    f.ref(ax.Node),
		Role:   role,
		Name:   strings.TrimSpace(ax.Name.String()),
		ID:     f.attribute(ax.Node, "id"),
		Bounds: f.place(ax.Node),
	}
	for _, p := range ax.Properties {
		if state, ok := states[p.Name]; ok && p.Value.String() == "true" {
			n.State |= state
		}
	}
	popup := ax.property("hasPopup").Value != nil
	if popup || ax.property("expanded").Value != nil {
		n.State |= backends.Expandable
		if role == backends.RoleButton && !popup {
			n.Role = backends.RoleExpander
		}
	}
	labels := ax.property("labelledby").Related
	switch role {
	case backends.RoleTextbox, backends.RoleCombobox:
		if len(labels) > 0 {
			n.Name, n.Label = "", n.Name
		}
		if role == backends.RoleTextbox && f.holdsFocus(ax) { // A date field's focus is on its day or month.
			n.State |= backends.Focused
		}
		value, native := f.value(ax.Node)
		n.Value = value
		if !native {
			n.Value = ax.Value.String()
		}
		if strings.EqualFold(f.attribute(ax.Node, "type"), "password") {
			n.Value = ""
			n.State = n.State | backends.Secret
		}
		if (native || ax.property("editable").Value != nil) && ax.property("readonly").String() != "true" {
			n.State |= backends.Editable
		}
	case backends.RoleCheckbox, backends.RoleRadio:
		// A click on its label works it too, and many pages hide the box itself under a drawn one.
		for _, label := range labels {
			if f.tag(label.Node) == "LABEL" {
				f.standsFor[label.Node], n.Bounds = n.Ref, near(n.Bounds, f.place(label.Node))
			}
		}
	case backends.RoleButton, backends.RoleLink, backends.RoleImage:
		n.Name = cmp.Or(n.Name, ax.Description.String())
	}
	return n
}

func (f *frame) holdsFocus(ax *axNode) bool {
	return ax != nil &&
		(ax.property("focused").String() == "true" || slices.ContainsFunc(ax.Children, func(id string) bool { return f.holdsFocus(f.ax[id]) }))
}

// near joins a box and its label where the middle of the two lies on one of them, and else prefers the box.
func near(box, label backends.Rect) backends.Rect {
	const tiny = 4
	both := box.Union(label)
	switch {
	case box.W < tiny || box.X < 0:
		return label
	case slices.ContainsFunc([]backends.Rect{box, label}, func(r backends.Rect) bool { return r.Contains(both.Center()) }):
		return both
	}
	return box
}
