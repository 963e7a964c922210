package browser

import (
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
