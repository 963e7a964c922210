package driver

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/choice"
)

const (
	// maxMoves is how often a list is scrolled or paged in one direction: some 3,000 entries.
	maxMoves = 400
	// movesPastMatch is how far a list is read beyond its value, to see whether it comes twice.
	movesPastMatch = 20
	// shortestQuery is how many characters a list commonly wants before it searches.
	shortestQuery = 3
)

// direction is a way through a list, and the sign of the wheel's notches.
type direction int

const (
	upwards   direction = -1
	downwards direction = 1
)

// listSearch finds a value in a list: by looking, by typing where the list takes text, and by scrolling or paging.
type listSearch struct {
	*dropDown
	// opened is set once the list has been opened, and first is what it then held.
	opened bool
	first  choice.Entries
	// offered is the last that it was seen to offer.
	offered choice.Entries
}

// pick clicks the value in a panel, which is nil if nothing has opened. Again is set when another opening may help.
func (l *listSearch) pick(ctx context.Context, p *choice.Panel) (again bool, err error) {
	if l.opened && entriesOf(p).Same(l.first) {
		return false, l.failure()
	}
	l.opened = true
	l.first = entriesOf(p)
	found, searched, err := l.find(ctx, p)
	switch {
	case err != nil:
		return false, err
	case !found:
		return !searched, l.failure()
	}
	if err := l.scrollToValue(ctx); err != nil {
		return false, err
	}
	return false, l.clickValue(ctx, l.locate)
}

func (l *listSearch) failure() error {
	if len(l.offered) > 0 || l.takesText() {
		return notOffered(l.step, l.value, l.offered.Texts())
	}
	note := DialogNote(l.view.screen, l.step.Into, l.item.values)
	const message = "The list of choices did not open, to offer %q.%s"
	return Stopf(Unexpected, entryTarget(l.step), message, l.value.Text, note)
}

// locate gives the value's entry, or -1.
func (l *listSearch) locate(p *choice.Panel) int {
	if found := entriesOf(p).Matching(l.value); len(found) == 1 {
		return found[0].Node
	}
	return -1
}

func (l *listSearch) holdsValue(p *choice.Panel) bool { return len(entriesOf(p).Matching(l.value)) > 0 }

// find reports whether the list offers the value exactly once, and whether text was typed to learn that.
func (l *listSearch) find(ctx context.Context, p *choice.Panel) (found, searched bool, err error) {
	ownField := p != nil && p.SearchField() >= 0
	keysTaken := p != nil && p.InPopup() && !ownField
	searchable := ownField || l.takesText()
	if !searchable || keysTaken || l.holdsValue(p) && !p.Overflows() {
		if found, err = l.read(ctx, p, SettleTime); found || err != nil || !searchable || l.value.Text == "" {
			return found, false, err
		}
	}
	if keysTaken {
		l.close(ctx)
	}
	for _, query := range l.queries(ownField) {
		if p, err = l.search(ctx, query); err != nil {
			return false, true, err
		}
		if found, err = l.read(ctx, p, 0); found || err != nil || len(l.offered.Matching(l.value)) > 1 {
			break
		}
	}
	return found, true, err
}

// queries lists what to type, in turn. A list may show more of an entry than it searches, so the last is short.
// The control's own field first gets a little less than the value, so that only a pick can make it read back right.
func (l *listSearch) queries(ownField bool) []string {
	text := []rune(l.value.Text)
	queries := []string{l.value.Text, string(text[:min(len(text), shortestQuery)])}
	if !ownField && len(text) > shortestQuery {
		queries = slices.Insert(queries, 0, strings.TrimSpace(string(text[:len(text)-1])))
	}
	return slices.Compact(queries)
}

// search types a query, and gives the panel once it has answered.
func (l *listSearch) search(ctx context.Context, query string) (*choice.Panel, error) {
	field, err := l.searchField(ctx)
	if err != nil {
		return nil, err
	}
	before := entriesOf(l.panel(field.screen))
	if err := l.keyboard.replace(ctx, field, query); err != nil {
		return nil, err
	}
	unrelated := func(e choice.Entry) bool {
		return !strings.Contains(strings.ToLower(e.Text), strings.ToLower(query))
	}
	return l.await(ctx, SettleTime, func(p *choice.Panel) bool {
		entries := entriesOf(p)
		return l.holdsValue(p) && (!entries.Same(before) || !slices.ContainsFunc(entries, unrelated))
	}), nil
}

// searchField finds the field that takes the query: the panel's, or else the control's.
func (l *listSearch) searchField(ctx context.Context) (element, error) {
	screen, err := l.view.look(ctx)
	if err != nil {
		return element{}, err
	}
	field := -1
	if p := l.panel(screen); p != nil {
		field = p.SearchField()
	}
	if control := screen.Find(l.control.node().Ref); field < 0 && control >= 0 {
		field = choice.TextField(screen, control)
	}
	if field < 0 {
		return element{}, disturbed{Stopf(Moving, l.step.Into, "The list closed while it was being searched.")}
	}
	return element{screen, field, screen.Visible(field).Center()}, nil
}

// read reads as much of a list as it takes to know whether it offers the value once. It waits for some time for a
// list that lacks the value to be filled.
func (l *listSearch) read(ctx context.Context, p *choice.Panel, patience time.Duration) (found bool, err error) {
	if !l.holdsValue(p) && (p == nil || !p.Overflows()) {
		p = l.await(ctx, patience, l.holdsValue)
	}
	entries := entriesOf(p)
	if len(entries) > 0 && p.Overflows() && (p.Virtual() || !l.holdsValue(p)) {
		if entries, err = l.readThrough(ctx, p); err != nil {
			return false, err
		}
	}
	// A single line may only say "No results".
	if len(entries) > 0 && (len(l.offered) == 0 || p.HasOptions() || len(entries) > 1) {
		l.offered = entries
	}
	return len(entries.Matching(l.value)) == 1, nil
}

// readThrough reads a list from its top to its end. It asks for another page, or waits for more to load, only
// while it has not met the value.
func (l *listSearch) readThrough(ctx context.Context, p *choice.Panel) (choice.Entries, error) {
	p, err := l.rewind(ctx, p)
	if err != nil {
		return nil, err
	}
	all := p.Entries()
	for moves, limit := 0, maxMoves; moves < limit; moves++ {
		met := len(all.Matching(l.value)) > 0
		if met {
			limit = min(limit, moves+movesPastMatch)
		}
		if met && !p.Virtual() {
			break
		}
		patience := SettleTime
		if met || p.Pager() >= 0 {
			patience = briefWait
		}
		next, err := l.scroll(ctx, p, downwards, patience)
		if next == nil && err == nil && !met && p.Pager() >= 0 {
			next, err = l.turnPage(ctx, p, (*choice.Panel).Pager)
		}
		if next == nil {
			return all, err
		}
		p = next
		all = all.Join(p.Entries())
	}
	return all, nil
}

// rewind goes to the top of a list, which may have opened at its last choice.
func (l *listSearch) rewind(ctx context.Context, p *choice.Panel) (*choice.Panel, error) {
	for range maxMoves {
		var next *choice.Panel
		var err error
		if p.Virtual() {
			next, err = l.scroll(ctx, p, upwards, briefWait)
		} else if p.BackPager() >= 0 {
			next, err = l.turnPage(ctx, p, (*choice.Panel).BackPager)
		}
		if next == nil {
			return p, err
		}
		p = next
	}
	return p, nil
}

// scrollToValue goes back to the value, in a list that was read past it or that only the wheel scrolls.
func (l *listSearch) scrollToValue(ctx context.Context) error {
	screen, err := l.view.look(ctx)
	p := l.panel(screen)
	for moves := 0; p != nil && err == nil && moves < maxMoves; moves++ {
		i := l.locate(p)
		shown := p.InView()
		if len(shown) == 0 || i >= 0 && (!p.InPopup() || inReach(p, i)) {
			break
		}
		way := upwards
		if i > shown[len(shown)/2].Node {
			way = downwards
		}
		p, err = l.scroll(ctx, p, way, SettleTime)
	}
	return err
}

// inReach reports whether a popup's entry would take a click. A long menu draws its arrows over those at its edges.
func inReach(p *choice.Panel, i int) bool {
	all, shown := p.Entries(), p.InView()
	at := slices.IndexFunc(shown, func(e choice.Entry) bool { return e.Node == i })
	underTop := at == 0 && all[0].Node != i
	underBottom := at == len(shown)-1 && all[len(all)-1].Node != i
	return at >= 0 && !underTop && !underBottom
}

// scroll moves a list by less than it shows. It gives nil when the list then reads the same for a time.
func (l *listSearch) scroll(
	ctx context.Context,
	p *choice.Panel,
	way direction,
	patience time.Duration,
) (*choice.Panel, error) {
	entries, shown := p.Entries(), p.InView()
	if len(shown) == 0 {
		return nil, nil
	}
	var err error
	if p.InPopup() || !l.view.strategy.readsExactly() {
		middle := shown[len(shown)/2].Node
		el := element{p.Screen, middle, p.Screen.Visible(middle).Center()}
		notches := max((len(shown)-1)/rowsPerNotch, 1)
		err = l.input.send(ctx, el, backends.Scroll{At: el.point, DY: int(way) * notches})
	} else { // At a list's end the wheel would scroll the page.
		edge := entries[0]
		if way == downwards {
			edge = entries[len(entries)-1]
		}
		l.view.invalidate()
		_ = l.view.backend.Reveal(ctx, p.Screen.Nodes[edge.Node].Ref, 0) // A list that does not move has ended.
	}
	if err != nil {
		return nil, err
	}
	moved := func(now *choice.Panel) bool {
		if len(entriesOf(now)) == 0 {
			return false
		}
		grew := now.Total() > p.Total()
		return grew || !now.Entries().Same(entries) || now.InPopup() && !now.InView().Same(shown)
	}
	if now := l.await(ctx, patience, moved); moved(now) {
		return now, nil
	}
	return nil, nil
}

// turnPage presses a button of the list. It gives nil when the list then reads the same.
func (l *listSearch) turnPage(
	ctx context.Context,
	p *choice.Panel,
	button func(*choice.Panel) int,
) (*choice.Panel, error) {
	if _, err := l.click(ctx, button); err != nil {
		return nil, err
	}
	turned := func(now *choice.Panel) bool { return len(entriesOf(now)) > 0 && !now.Entries().Same(p.Entries()) }
	if now := l.await(ctx, SettleTime, turned); turned(now) {
		return now, nil
	}
	return nil, nil
}
