package driver

import (
	"regexp"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

var (
	busyText = lexicon.Pattern(`^{busy}\b|^[^.]{1,40}(\.\.\.|…)$`)
	// A page's dots are mostly those of a placeholder or a shortened text, and its requests tell more.
	busyPageText = lexicon.Pattern(`^{busy}\b`)
)

// Busy reports whether the application says that it is working.
func Busy(screen *target.Screen) bool { return saysBusy(screen, busyText()) }

func saysBusy(screen *target.Screen, busy *regexp.Regexp) bool {
	for i := range screen.Nodes {
		n := &screen.Nodes[i]
		text := n.Role == backends.RoleLabel || n.Role == backends.RoleStatus
		says := n.Role == backends.RoleProgress || text && busy.MatchString(n.Name)
		if says && !screen.Visible(i).Empty() && !target.IsControl(screen.Nodes[max(n.Parent, 0)].Role) {
			return true
		}
	}
	return false
}

// activityOf tells what a web page has begun since a moment, and whether the application is one.
func activityOf(b backends.Backend, since time.Time) (activity backends.Activity, isPage bool) {
	page, isPage := b.(backends.Page)
	if isPage {
		activity = page.Activity(since)
	}
	return activity, isPage
}

// working reports whether the application says that it is working, or is a page that waits for something that it
// has begun since a moment.
func working(b backends.Backend, screen *target.Screen, since time.Time) bool {
	if activity, isPage := activityOf(b, since); isPage {
		return activity.Busy() || saysBusy(screen, busyPageText())
	}
	return Busy(screen)
}
