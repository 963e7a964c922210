package compile

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// excuseConfirmations makes a save's confirmation conditional when its dialog has a checkbox that the person left
// alone. That is how an application offers not to ask again, and many then ask only once after they start.
func excuseConfirmations(steps []*draft) {
	for i := 1; i < len(steps); i++ {
		save, answer := &steps[i-1].step, &steps[i].step
		asked := save.Expect != nil && save.Expect.Role == backends.RoleDialog
		if save.Saves == "" || answer.Saves != save.Saves || !asked || !hasCheckbox(steps[i]) {
			continue
		}
		answer.If = save.Expect
		answer.Timeout = max(answer.Timeout, save.Timeout)
		if answer.ExpectGone.Equal(answer.If) {
			answer.ExpectGone = nil // It would hold before the dialog has come, and so end the wait for it.
		}
		save.Expect = nil
	}
}

func hasCheckbox(answer *draft) bool {
	screen := answer.before
	dialog := screen.TopDialog()
	isCheckbox := func(n backends.Node) bool { return n.Role == backends.RoleCheckbox }
	return dialog >= 0 && slices.ContainsFunc(screen.Nodes[dialog:screen.End(dialog)], isCheckbox)
}
