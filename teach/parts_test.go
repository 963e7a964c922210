package teach

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
)

// part gives what a demonstration adds to a bundle, or the error.
func (s *script) part(t *testing.T, part Part, saying string) string {
	t.Helper()
	const flow = "version: 1\nwindow: App\nsteps:\n  - press: ctrl+s\n"
	recording, _, err := interpret(&s.timeline, nil)
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := bundles.Parse("", bundles.Files{bundles.FlowFile: []byte(flow)})
	if err == nil {
		bundle, err = CompilePart(recording, bundle, part, saying)
	}
	if err != nil {
		return err.Error()
	}
	return strings.TrimPrefix(string(bundle.Files[bundles.FlowFile]), flow)
}

func TestAPartIsRecordedByItself(t *testing.T) {
	signIn := func(user string, focus int) string {
		on := map[int]string{focus: " focused"}
		return fmt.Sprintf(
			"window \"App\"\n  textbox label=\"User\" ref=\"user\" value=%q%s\n  textbox label=\"Password\" ref=\"password\" secret%s\n  button \"Go\" ref=\"go\"",
			user,
			on[0],
			on[1],
		)
	}
	const form = "window \"App\"\n  heading \"Order for Acme Ltd\"\n  button \"Save\" ref=\"save\"\n  button \"Don't save\" ref=\"leave\""
	refused := func() *script {
		return new(
			script,
		).sees(form + "\ndialog \"Error\" modal\n  label \"Acme Ltd owes 1200 and is over the credit limit\"\n  button \"OK\" ref=\"ok\"").
			clicks("ok").
			sees(form)
	}
	for _, c := range [][2]string{
		{new(script).sees(signIn("", 0)).types("ann").sees(signIn("ann", 0)).types("\t").sees(signIn("ann", 1)).types("hunter2").sees(signIn("ann", 1)).clicks("go").sees(form).part(t, Setup, ""),
			"params:\n  password: {type: secret}\n  user: {type: text}\nsetup:\n  - type: {param: user}"},
		{new(script).sees(form).clicks("leave").sees(form).part(t, Reset, ""), "reset:\n  - click: {role: button, name: Don't save}\n"},
		{new(script).sees(form).clicks("save").sees(form).part(t, Reset, ""), "leaves a form without saving"},
		{refused().part(t, Rejection, ""), "if: {role: dialog, name: Error, mentioning: and is over the credit limit}"},
		{refused().part(t, Rejection, "credit limit"), "mentioning: credit limit}"},
		{refused().part(t, Rejection, "on hold"), "give words of it"},
		{new(script).sees(form).clicks("leave").sees(form).part(t, Rejection, ""), "no dialog was closed"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got\n%s\nwant\n%s", c[0], c[1])
		}
	}
}
