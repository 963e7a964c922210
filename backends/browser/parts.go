package browser

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

// This file gives meaning to what a page builds from plain elements, of which its accessibility tree says nothing.

//go:embed text.js
var richText string

// editsText reports whether an element is the root of an editor of rich text.
func editsText(f *frame, ax *axNode) bool {
	if ax.property("editable").String() != "richtext" || !f.isElement(ax.Node) {
		return false
	}
	value, has := f.lookUp(ax.Node, "contenteditable")
	return has && value != "false" || f.tag(ax.Node) == "BODY"
}

// asButton makes a button of a plain element that takes clicks and shows one text, or an icon. One that shows
// more is a card or a row, which its texts do not name.
func asButton(f *frame, id cdp.BackendNodeID, it *outline.Item) {
	texts := it.Texts()
	if len(texts) > 1 || holdsControl(it) {
		return
	}
	name := strings.Join(texts, "")
	if images := collect(it.Children, backends.RoleImage); name == "" && len(images) == 1 {
		name = images[0].Name
	}
	for _, other := range []string{it.Name, f.attribute(id, "title")} {
		if name == "" {
			name = other
		}
	}
	if name != "" {
		it.Role = backends.RoleButton
		it.Name = name
	}
}

func holdsControl(it *outline.Item) bool {
	return slices.ContainsFunc(it.Children, func(child *outline.Item) bool {
		plain := []backends.Role{backends.RoleGroup, backends.RoleLabel, backends.RoleImage}
		return !slices.Contains(plain, child.Role) || holdsControl(child)
	})
}

// errorStyle is how style sheets name the look of an error, whatever the page's language.
var errorStyle = regexp.MustCompile(`(?i)error|invalid|danger`)

// errorReach is how many elements around a text may give it that look. Further out lie whole forms.
const errorReach = 5

// errorsBesideFields lists what a page objects to in a cell of a form. In a list, red text is only a record's data.
func errorsBesideFields(cell *outline.Item) (texts []*outline.Item) {
	if len(collect(cell.Children, backends.RoleTextbox, backends.RoleCombobox)) == 0 {
		return nil
	}
	for it := range cell.All() {
		if it.Role == backends.RoleLabel && it.Is(backends.Invalid) {
			texts = append(texts, it)
		}
	}
	return texts
}

// showsError reports whether a page presents a text as an error.
func showsError(f *frame, text cdp.BackendNodeID) bool {
	id := text
	for range errorReach {
		id = f.parent(id)
		if tag := f.tag(id); tag == "" || tag == "BODY" || tag == "FORM" || tag == "BUTTON" {
			return false
		}
		if errorStyle.MatchString(f.attribute(id, "class")) || errorStyle.MatchString(f.attribute(id, "id")) {
			return true
		}
	}
	return false
}

// objection gives the node for the browser's own bubble beside a field that it finds wrong. It has no place.
func objection(f *frame, text string) *outline.Item {
	return &outline.Item{
		Node: backends.Node{
			Ref:   f.ref(0) + "/objection",
			Role:  backends.RoleStatus,
			Name:  text,
			State: backends.Invalid,
		},
	}
}
