package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/replay/target"
)

func TestTheWayOutOfADialog(t *testing.T) {
	for buttons, want := range map[string]string{
		"Install now|Later":      "Later, tried true",
		"Cancel|Remind me later": "Remind me later, tried true",
		"Next":                   "Next, tried true",
		"Voriger|Schließen":      "Schließen, tried true",
		"Read more|Continue":     "Continue, tried false",
		"Yes|No":                 "merely dismisses",
		"Delete|Send report":     "delete or send",
		"Delete later|Yes":       "merely dismisses",
	} {
		s := withButtons(buttons)
		button, harmless, err := dismissButton(s, s.TopDialog(), false)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s, tried %t", s.Nodes[button].Name, harmless)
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
		button, harmless, err := dismissButton(s, s.TopDialog(), awaited)
		if err != nil || s.Caption(button) != want || harmless == awaited {
			t.Errorf("awaited %t: got element %d, harmless %t, %v; want %s", awaited, button, harmless, err, want)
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
