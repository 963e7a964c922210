package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/replay/target"
)

func TestTheWayOutOfADialog(t *testing.T) {
	for buttons, want := range map[string]string{
		"Install now|Later":      "Later",
		"Cancel|Remind me later": "Remind me later",
		"Next":                   "Next",
		"Voriger|Schließen":      "Schließen",
		"Read more|Continue":     "Continue",
		"Yes|No":                 "merely dismisses",
		"Delete|Send report":     "delete or send",
		"Delete later|Yes":       "merely dismisses",
	} {
		s := withButtons(buttons)
		button, err := dismissButton(s, s.TopDialog(), false)
		got := fmt.Sprint(err)
		if err == nil {
			got = s.Nodes[button].Name
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", buttons, got, want)
		}
	}
}

func withButtons(labels string) *target.Screen {
	return screen("window\ndialog \"Notice\"\n  button \"" + strings.ReplaceAll(labels, "|", "\"\n  button \"") + "\"")
}

func TestCancelIsNoWayOutOfADialogThatTheFlowsOwnClickRaised(t *testing.T) {
	s := withButtons("Cancel|Continue")
	for awaited, want := range map[bool]string{false: "Cancel", true: "Continue"} {
		button, err := dismissButton(s, s.TopDialog(), awaited)
		if err != nil || s.Caption(button) != want {
			t.Errorf("awaited %t: got element %d, %v; want %s", awaited, button, err, want)
		}
	}
}

func TestTheButtonThatConfirmsASave(t *testing.T) {
	for labels, want := range map[string]string{
		"No|Yes":           "Yes",
		"Cancel|Save":      "Save",
		"OK":               ErrNotAQuestion.Error(),
		"Yes|Save|Cancel":  "not plain which",
		"Cancel|Yes, send": "not plain which",
	} {
		s := withButtons(labels)
		button, err := confirmButton(s, s.TopDialog())
		if err == nil && s.Caption(button) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got element %d, %v; want %s", labels, button, err, want)
		}
	}
}
