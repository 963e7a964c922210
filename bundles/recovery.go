package bundles

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// recovery checks the steps that bring the application back to the flow's start.
func (v *validator) recovery() {
	for i, s := range v.flow.Rejections {
		path := fmt.Sprintf("rejections[%d]", i)
		telling := s.If != nil && (s.If.Mentioning != nil || s.If.Showing != nil)
		v.require(telling && s.If.Role == backends.RoleDialog, path, "a rejection needs `if: {role: dialog, mentioning: TEXT}`, with words that only a refusal says")
		v.require(s.Click != nil || s.Press != nil, path, "a rejection closes its dialog with click or press")
	}
	for i, s := range v.flow.Steps {
		v.require(s.HandOver == nil || s.Saves == "", fmt.Sprintf("steps[%d].saves", i), "hand_over sends nothing, so it cannot save")
	}
}

// SetupOnly reports whether a parameter serves only to sign in, and so says nothing of what is written.
func (f *Flow) SetupOnly(name string) bool {
	uses := func(s Step) bool { return slices.Contains(s.Params(), name) }
	return slices.ContainsFunc(f.Setup, uses) && !slices.ContainsFunc(f.Steps, uses)
}
