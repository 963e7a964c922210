package compile

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

const (
	// likenessWidth and likenessHeight bound the picture of a clicked place: an icon, or a word or two.
	likenessWidth  = 56
	likenessHeight = 24
	// wordMargin is how far around a picture text is read, so that a word which it cuts is read whole.
	wordMargin = 48

	unnamedPlace = "nothing names what was clicked, so it is known by its place"
)

// checkObstacles refuses a demonstration with an action that no step can repeat, and names that action.
func checkObstacles(actions []*action) error {
	for i, a := range actions {
		if a.Obstacle != "" {
			return fmt.Errorf("action %d (%s) cannot be a step: %s", i+1, a.summary(), a.Obstacle)
		}
	}
	return nil
}

// cellKeys do in a grid what depends on the current cell's column.
var cellKeys = []backends.Key{backends.Tab, backends.LeftKey, backends.RightKey, backends.Delete, "f2"}

// markStartingCells finds the clicks on a cell that put the focus where later keys need it.
func markStartingCells(actions []*action) {
	lastClick := map[backends.Ref]*action{}
	for _, a := range actions {
		table := a.enclosing(backends.RoleTable)
		if table < 0 || !a.on(backends.RoleCell) {
			continue
		}
		grid := a.before.Nodes[table].Ref
		switch {
		case a.Kind.Clicks():
			lastClick[grid] = a
		case (a.AtFocus || slices.ContainsFunc(cellKeys, a.Presses)) && lastClick[grid] != nil:
			lastClick[grid].startsAtCell = true
		}
	}
}

func percentOf(area backends.Rect, p backends.Point) []int {
	percent := func(offset, size int) int { return min(max((200*offset+size)/max(2*size, 1), 0), 100) }
	return []int{percent(p.X-area.X, area.W), percent(p.Y-area.Y, area.H)}
}

// addressPart is one part of a path, or one name or value of a query.
var addressPart = regexp.MustCompile(`[^/?&=#]+`)

// addressOf gives the page that was opened, with each value that the person named as its parameter. On the site of
// the start address it is a path, so that a run on another copy of the application stays there.
func addressOf(a *action, named map[string]string, start string) bundles.Address {
	opened, err := url.Parse(a.Address)
	if err != nil {
		return bundles.Address(a.Address)
	}
	site := opened.Scheme + "://" + opened.Host
	path := "/" + strings.TrimLeft(strings.TrimPrefix(a.Address, site), "/")
	path = addressPart.ReplaceAllStringFunc(path, func(part string) string {
		text, _ := url.QueryUnescape(part) // A malformed part is no value.
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if text == named[name] {
				return "{" + name + "}"
			}
		}
		return strings.NewReplacer("{", "%7B", "}", "%7D").Replace(part)
	})
	if home, err := url.Parse(start); err == nil && home.Scheme == opened.Scheme && home.Host == opened.Host {
		site = ""
	}
	return bundles.Address(site + path)
}
