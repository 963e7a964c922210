package driver

import (
	"regexp"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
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

// standingBars is how many progress bars were on every screen of a demonstration that had several.
func standingBars(recorded []bundles.Outline) int {
	if len(recorded) < 2 {
		return 0
	}
	least := len(progressBars(&recorded[0].Snapshot))
	for i := range recorded {
		least = min(least, len(progressBars(&recorded[i].Snapshot)))
	}
	return least
}

func progressBars(s *backends.Snapshot) (bars []*backends.Node) {
	for i := range s.Nodes {
		if n := &s.Nodes[i]; n.Role == backends.RoleProgress && !n.Is(backends.Hidden) {
			bars = append(bars, n)
		}
	}
	return bars
}

// muteBars makes mere pictures of a screen's progress bars, unless it has more than always stand there.
func muteBars(s *backends.Snapshot, standing int) {
	if bars := progressBars(s); len(bars) <= standing {
		for _, bar := range bars {
			bar.Role = backends.RoleImage
		}
	}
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
