//go:build linux

package linux

import (
	"slices"

	"github.com/godbus/dbus/v5"
)

const (
	objectEvents = "org.a11y.atspi.Event.Object"
	windowEvents = "org.a11y.atspi.Event.Window"
	// focusHistory covers a table, its cell and the cell's editor, which all claim the focus.
	focusHistory = 4
)

// wantedEvents leaves out the caret and the selection of text, which no snapshot holds.
var wantedEvents = []string{
	"object:state-changed", "object:children-changed", "object:property-change", "object:text-changed",
	"object:bounds-changed", "object:selection-changed", "object:visible-data-changed", "object:model-changed",
	"object:active-descendant-changed", "object:row-inserted", "object:row-deleted", "object:row-reordered",
	"object:column-inserted", "object:column-deleted", "object:column-reordered", "window:activate", "window:deactivate",
}

// listener takes the program's events. The connection calls it in turn with the answers to calls.
type listener struct{ *application }

func (l listener) DeliverSignal(iface, member string, signal *dbus.Signal) {
	if iface != objectEvents && iface != windowEvents || len(signal.Body) < 2 {
		return
	}
	source := object{signal.Sender, signal.Path}
	detail, _ := signal.Body[0].(string)
	on := signal.Body[1] == int32(1)
	switch member {
	case "TextCaretMoved", "TextSelectionChanged", "TextAttributesChanged":
		return // sent because another program asked for them
	case "StateChanged":
		if !l.onState(source, detail, on) {
			return
		}
	case "BoundsChanged":
		l.moved.Add(1)
	case "PropertyChange", "TextChanged":
		if detail == "accessible-value" {
			l.moved.Add(1)
		}
		l.memory.doubt(source)
	case "ChildrenChanged", "ModelChanged", "RowInserted", "RowDeleted", "RowReordered",
		"ColumnInserted", "ColumnDeleted", "ColumnReordered":
		l.memory.doubt(source)
		l.reshaped.Add(1)
	}
	l.bump()
}

// onState reports whether the change can show in a snapshot.
func (l listener) onState(source object, name string, on bool) bool {
	switch name {
	case "defunct":
		l.memory.forget(source)
		// The toolkit also discards what it made only to answer us.
		return false
	case "showing", "visible":
		l.reshaped.Add(1)
	case "focused":
		if on {
			l.mu.Lock()
			defer l.mu.Unlock()
			others := slices.DeleteFunc(slices.Clone(l.focuses), func(o object) bool { return o == source })
			l.focuses = append(others[max(0, len(others)-focusHistory+1):], source)
		}
	}
	return true
}
