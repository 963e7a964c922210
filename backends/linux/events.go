//go:build linux

package linux

import (
	"slices"
	"strings"
)

const (
	objectEvents = "org.a11y.atspi.Event.Object"
	windowEvents = "org.a11y.atspi.Event.Window"
	// focusHistory covers a table, its cell and the cell's editor, which all claim the focus.
	focusHistory = 4
	// shownHistory covers a popup and what shows after it: its scroll bars, or the menus nested in it.
	shownHistory = 16
)

// wantedEvents leaves out the caret and the selection of text, which no snapshot holds. It names
// the properties, as GTK otherwise announces two private ones for each cell that it makes to answer us.
var wantedEvents = []string{
	"object:state-changed",
	"object:children-changed",
	"object:text-changed",
	"object:property-change:accessible-name",
	"object:property-change:accessible-description",
	"object:property-change:accessible-value",
	"object:bounds-changed",
	"object:selection-changed",
	"object:visible-data-changed",
	"object:model-changed",
	"object:active-descendant-changed",
	"object:row-inserted",
	"object:row-deleted",
	"object:row-reordered",
	"object:column-inserted",
	"object:column-deleted",
	"object:column-reordered",
	"window:activate",
	"window:deactivate",
}

// onEvent takes the program's events, in turn with the answers to calls over the bus.
func (a *application) onEvent(s signal) {
	if s.iface != objectEvents && s.iface != windowEvents {
		return
	}
	source, detail := s.source, s.detail
	switch s.member {
	case "TextCaretMoved", "TextSelectionChanged", "TextAttributesChanged":
		return // sent because another program asked for them
	case "StateChanged":
		if !a.onState(source, detail, s.on) {
			return
		}
	case "BoundsChanged":
		a.moved.Add(1)
	case "PropertyChange", "TextChanged":
		if s.member == "PropertyChange" && !strings.HasPrefix(detail, "accessible-") {
			return
		}
		if detail == "accessible-value" {
			a.moved.Add(1)
		}
		a.memory.doubt(source)
	case "ChildrenChanged", "ModelChanged", "RowInserted", "RowDeleted", "RowReordered",
		"ColumnInserted", "ColumnDeleted", "ColumnReordered":
		a.memory.doubt(source)
		a.reshaped.Add(1)
	}
	a.bump()
}

// onState reports whether the change can show in a snapshot.
func (a *application) onState(source object, name string, on bool) bool {
	switch name {
	case "defunct":
		if on {
			a.memory.forget(source)
		}
		// The toolkit also discards what it made only to answer us.
		return false
	case "showing", "visible":
		a.reshaped.Add(1)
		a.note(&a.shown, shownHistory, source, on)
	case "focused":
		if on {
			a.note(&a.focuses, focusHistory, source, true)
		}
	}
	return true
}

// note makes an object the newest of a history, or takes it out. Readers may keep the old slice.
func (a *application) note(history *[]object, limit int, o object, in bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	*history = slices.DeleteFunc(slices.Clone(*history), func(other object) bool { return other == o })
	if in {
		*history = append((*history)[max(0, len(*history)-limit+1):], o)
	}
}
