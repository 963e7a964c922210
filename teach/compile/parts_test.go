package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/script"

	"github.com/reprise/reprise/bundles"
)

// added gives what a demonstration adds to a bundle, or the error.
func added(t *testing.T, s *script.Script, part compile.Part, saying string) string {
	t.Helper()
	const flow = "version: 1\nwindow: App\nsteps:\n  - press: ctrl+s\n"
	recording, _, err := record.Interpret(&s.Timeline, nil)
	rig.Check(t, err)
	bundle, err := bundles.Parse("", bundles.Files{bundles.FlowFile: []byte(flow)})
	rig.Check(t, err)
	bundle, err = compile.AddPart(recording, bundle, part, saying)
	if err != nil {
		return err.Error()
	}
	return strings.TrimPrefix(string(bundle.Files[bundles.FlowFile]), flow)
}

func TestAPartIsRecordedByItself(t *testing.T) {
	const signIn = `window "App"
  textbox label="User" ref="user" value=%q %s
  textbox label="Password" ref="password" secret %s
  button "Go" ref="go"`
	const form = `window "App"
  heading "Order for Acme Ltd"
  button "Save" ref="save"
  button "Don't save" ref="leave"`
	const refusal = form + `
dialog "Error" modal
  label "Acme Ltd owes 1200 and is over the credit limit"
  button "OK" ref="ok"`
	atUser := func(user string) string { return fmt.Sprintf(signIn, user, "focused", "") }
	atPassword := fmt.Sprintf(signIn, "ann", "", "focused")
	signedIn := script.Start(atUser("")).Types("ann").Sees(atUser("ann")).Types("\t").Sees(atPassword).
		Types("hunter2").Sees(atPassword).Clicks("go").Sees(form)
	left := script.Start(form).Clicks("leave").Sees(form)
	saved := script.Start(form).Clicks("save").Sees(form)
	refused := script.Start(refusal).Clicks("ok").Sees(form)
	for _, c := range []struct {
		shown        *script.Script
		part         compile.Part
		saying, want string
	}{
		{signedIn, compile.Setup, "", "params:\n  password: {type: secret}\n  user: {type: text}\nsetup:\n  - type: {param: user}"},
		{left, compile.Reset, "", "reset:\n  - click: {role: button, name: Don't save}\n"},
		{saved, compile.Reset, "", "leaves a form without saving"},
		{refused, compile.Rejection, "", "if: {role: dialog, name: Error, mentioning: and is over the credit limit}"},
		{refused, compile.Rejection, "credit limit", "mentioning: credit limit}"},
		{refused, compile.Rejection, "on hold", "give words of it"},
		{left, compile.Rejection, "", "no dialog was closed"},
		{left, "steps", "", "unknown part"},
	} {
		if got := added(t, c.shown, c.part, c.saying); !strings.Contains(got, c.want) {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}
