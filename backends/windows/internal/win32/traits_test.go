package win32

import (
	"testing"

	"github.com/reprise/reprise/backends"
)

func TestKindOfWindow(t *testing.T) {
	const framed = WS_CAPTION | WS_POPUP
	for name, c := range map[string]struct {
		Traits
		want backends.WindowKind
	}{
		"main window":                {Traits{Class: "Notepad", Style: WS_CAPTION}, backends.MainWindow},
		"full-screen remote desktop": {Traits{Class: "TscShellContainerClass", Style: WS_POPUP}, backends.MainWindow},
		"program built on a dialog":  {Traits{Class: DialogClass, Style: framed | WS_MINIMIZEBOX, ExStyle: WS_EX_DLGMODALFRAME}, backends.MainWindow},
		"message box with no owner":  {Traits{Class: DialogClass, Style: framed, ExStyle: WS_EX_DLGMODALFRAME}, backends.DialogWindow},
		"owned form":                 {Traits{Class: "TForm2", Style: framed, Owned: true}, backends.DialogWindow},
		"modal with its own frame":   {Traits{Class: "HwndWrapper", Style: WS_POPUP, Owned: true, Blocking: true}, backends.DialogWindow},
		"menu":                       {Traits{Class: menuClass, Style: WS_POPUP}, backends.PopupWindow},
		"drop-down list":             {Traits{Class: "ComboLBox", Style: WS_CHILD}, backends.PopupWindow},
		"a toolkit's popup":          {Traits{Class: "HwndWrapper", Style: WS_POPUP, ExStyle: WS_EX_NOACTIVATE}, backends.PopupWindow},
		"tooltip":                    {Traits{Class: "WindowsForms10.tooltips_class32.app", Style: WS_POPUP, Owned: true}, ""},
		"click-through overlay":      {Traits{Style: WS_POPUP, ExStyle: WS_EX_LAYERED | WS_EX_TRANSPARENT}, ""},
	} {
		if got := c.Kind(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEnterInADialogsTextBoxWouldSubmitIt(t *testing.T) {
	if EnterAddsLine(ES_MULTILINE, true) || !EnterAddsLine(ES_MULTILINE|ES_WANTRETURN, true) ||
		!EnterAddsLine(ES_MULTILINE, false) ||
		EnterAddsLine(0, false) {
		t.Error("Enter adds a line only in a text box of several lines that gets the key")
	}
}

func TestANegativeXLeavesYAlone(t *testing.T) {
	if got := Packed(backends.Point{X: -1920, Y: 5}); got != 0x00000005_FFFFF880 {
		t.Errorf("got %#x", got)
	}
}
