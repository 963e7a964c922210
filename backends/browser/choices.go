package browser

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

// faceLines is how many times as high as its input the box drawn around a combobox may be.
const faceLines = 2.5

// shapeChoices gives the parts of a custom list what a person sees of them, and reports whether one is seen at all.
func shapeChoices(f *frame, id cdp.BackendNodeID, it *outline.Item) bool {
	switch it.Role {
	case backends.RoleMenu, backends.RoleLabel:
		return !forScreenReaders(f.layout, id)
	case backends.RoleButton, backends.RoleExpander, backends.RoleOption:
		// A calendar's day or title may have a name for screen readers in place of its text.
		if text := strings.Join(it.Texts(), " "); text != it.Name {
			it.Value = text
		}
	case backends.RoleCombobox:
		shapeCombobox(f, id, it)
	}
	return true
}

// forScreenReaders reports whether an element lies in a box of no size that hides what it holds.
func forScreenReaders(l *layout, id cdp.BackendNodeID) bool {
	const speck = 1
	for ; id != 0; id = l.parent(id) {
		overflow := l.style(id, styleOverflowY)
		if r := l.bounds(id); (overflow == "hidden" || overflow == "clip") && r.W <= speck && r.H <= speck {
			return true
		}
		if l.floats(id) {
			break
		}
	}
	return false
}

// shapeCombobox makes one control of a combobox and the box that is drawn around it. Its input is often tiny or
// unseen, and its value is then a text that lies beside it.
func shapeCombobox(f *frame, id cdp.BackendNodeID, it *outline.Item) {
	if _, readOnly := f.lookUp(id, "readonly"); readOnly {
		it.State &^= backends.Editable
	}
	if f.tag(id) == "SELECT" {
		return
	}
	face := id
	if f.tag(id) == "INPUT" {
		face = faceOf(f.layout, id)
	}
	if face != id {
		it.Bounds = f.place(face)
		f.standsFor[face] = it.Ref
	}
	if it.Value == "" || f.tag(id) != "INPUT" {
		it.Value = shownText(f, face, it.Ref)
	}
	// A list may name itself as one of its labels, so that a screen reader says its value.
	if it.Value != "" || strings.Contains(f.attribute(id, "aria-labelledby"), f.attribute(id, "id")) {
		it.Label = strings.TrimSpace(strings.TrimSuffix(it.Label, allText(f.layout, face)))
	}
}

// faceOf finds the box of an input that has no border of its own: the nearest around it that is drawn with one,
// as long as that is one line high and holds no other field or label.
func faceOf(l *layout, input cdp.BackendNodeID) cdp.BackendNodeID {
	tallest := int(faceLines * float64(max(l.bounds(input).H, 20)))
	face := input
	for id := l.parent(input); id != 0 && !hasBorder(l, face); id = l.parent(id) {
		foreign := slices.ContainsFunc(descendants(l, id), func(part cdp.BackendNodeID) bool {
			isField := slices.Contains([]string{"INPUT", "SELECT", "TEXTAREA", "LABEL"}, l.tag(part))
			return isField && part != input && !l.bounds(part).Empty()
		})
		if foreign || l.bounds(id).H > tallest {
			break
		}
		if hasBorder(l, id) {
			return id
		}
	}
	return face
}

func hasBorder(l *layout, id cdp.BackendNodeID) bool {
	width := l.style(id, styleBorder)
	shadow := l.style(id, styleShadow)
	return width != "" && width != "0px" || shadow != "" && shadow != "none"
}

// descendants lists what a node holds, in document order.
func descendants(l *layout, id cdp.BackendNodeID) []cdp.BackendNodeID {
	at := l.nodes[id]
	end := at + 1
	for end < len(l.Nodes.ParentIndex) && int(l.Nodes.ParentIndex[end]) >= at {
		end++
	}
	return l.Nodes.BackendNodeID[at+1 : end]
}

func textOf(l *layout, id cdp.BackendNodeID) string {
	if l.tag(id) != "#text" || l.bounds(id).Empty() {
		return ""
	}
	return l.text(int64(l.Nodes.NodeValue[l.nodes[id]]))
}

func allText(l *layout, id cdp.BackendNodeID) string {
	var text strings.Builder
	for _, part := range descendants(l, id) {
		text.WriteString(textOf(l, part))
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// shownText is the text on a combobox's face, without its placeholder and the signs on its buttons. All that the
// face holds takes a click for the combobox.
func shownText(f *frame, face cdp.BackendNodeID, combobox backends.Ref) string {
	var text strings.Builder
	box := f.bounds(face)
	for _, part := range descendants(f.layout, face) {
		if !box.Contains(f.bounds(part).Center()) {
			continue
		}
		f.standsFor[part] = combobox
		own := textOf(f.layout, part)
		holder := f.parent(part)
		hint := strings.Contains(strings.ToLower(f.attribute(holder, "class")+f.attribute(holder, "id")), "placeholder")
		sign := strings.Trim(own, "×✕✖▾▼⌄\u200b") == ""
		if !hint && !sign && !forScreenReaders(f.layout, part) && f.style(holder, styleVisibility) != "hidden" {
			text.WriteString(own)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}
