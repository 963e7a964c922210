package compile

import (
	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/teach/record"
)

// surface is all that differs between compiling for an element tree and for pixels.
type surface interface {
	// knownByPicture reports whether elements of a role have no words to be found by.
	knownByPicture(backends.Role) bool
	// scrollsByItself reports whether replay can bring a target into view without this scroll.
	scrollsByItself(*action) bool
	// landmarks are the roles whose coming shows that a step has worked, most telling first.
	landmarks() []backends.Role
}

func surfaceOf(r *record.Recording) surface {
	if len(r.Screens) > 0 && r.Screens[0].Inferred {
		return pixels{}
	}
	return tree{}
}

type tree struct{}

func (tree) knownByPicture(r backends.Role) bool { return r == backends.RoleCanvas }
func (tree) scrollsByItself(*action) bool        { return true }

func (tree) landmarks() []backends.Role {
	return []backends.Role{backends.RoleHeading, backends.RoleTab, backends.RoleButton}
}

type pixels struct{}

func (pixels) knownByPicture(r backends.Role) bool {
	return r == backends.RoleCanvas || r == backends.RoleImage
}

// scrollsByItself holds only for lists, since pixels tell nothing of what else is out of view.
func (pixels) scrollsByItself(a *action) bool {
	return a.on(backends.RoleTable) || a.enclosing(backends.RoleTable) >= 0
}

// landmarks leaves out tabs and buttons: a tab or a tooltip may pass for a button, and not always.
func (pixels) landmarks() []backends.Role { return []backends.Role{backends.RoleHeading} }
