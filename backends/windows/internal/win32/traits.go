package win32

import (
	"strings"

	"github.com/reprise/reprise/backends"
)

// Traits is what decides the kind of a top-level window.
type Traits struct {
	Class          string
	Style, ExStyle uint32
	// Owned is set when the owner shows. Delphi and Visual Basic give every main window an unseen owner.
	Owned bool
	// Blocking is set when the owner is disabled, which is how Windows makes a dialog modal.
	Blocking bool
}

// The system's own window classes.
const (
	DialogClass = "#32770"
	menuClass   = "#32768"
)

// Kind is "" for a window that takes no input: a tooltip, a shadow or a click-through overlay.
func (t Traits) Kind() backends.WindowKind {
	const clickThrough = WS_EX_LAYERED | WS_EX_TRANSPARENT
	framed := t.Style&WS_CAPTION == WS_CAPTION
	switch class := strings.ToLower(t.Class); {
	case strings.Contains(class, "tooltip") || class == "sysshadow" || t.ExStyle&clickThrough == clickThrough:
		return ""
	case class == menuClass || class == "combolbox" || t.Style&WS_CHILD != 0:
		return backends.PopupWindow
	case t.Owned && (framed || t.Blocking || class == DialogClass):
		return backends.DialogWindow
	case !framed && t.Style&WS_POPUP != 0 && (t.Owned || t.ExStyle&(WS_EX_TOOLWINDOW|WS_EX_NOACTIVATE) != 0):
		return backends.PopupWindow
	case class == DialogClass && t.ExStyle&WS_EX_DLGMODALFRAME != 0 && t.Style&WS_MINIMIZEBOX == 0:
		return backends.DialogWindow
	}
	return backends.MainWindow
}

// EnterAddsLine reports whether an edit control takes Enter itself. In a dialog, one that has not asked
// for it presses the default button instead.
func EnterAddsLine(style uint32, inDialog bool) bool {
	return style&ES_MULTILINE != 0 && (style&ES_WANTRETURN != 0 || !inDialog)
}
