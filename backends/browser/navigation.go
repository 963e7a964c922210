package browser

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// journey follows a tab from one page to the next, to tell the person's doing from the page's.
type journey struct {
	// opened is the navigation that is under way, as an event.
	opened *backends.Event
	// requested is set from a page's asking for a navigation until that starts.
	requested bool
	// leaving is when the page last asked for another in its place, until that has come or will not.
	leaving time.Time
	// scripted is set once the page has said that it goes back or closes by itself.
	scripted bool
	// visited is set once the tab has shown a page. Its first one is its opener's doing, or ours.
	visited bool
	// trail has the addresses that have led to the tab's own, which is the last. In history is set while the navigation
	// under way is to one that it has had.
	trail     []string
	inHistory bool
}

// longestTrail is more than a browser's own history holds.
const longestTrail = 100

// leavingLimit is how long a page may take to begin a navigation that it has asked for. From then on the browser holds
// back every question to it.
const leavingLimit = time.Second

// isLeaving reports whether the page is about to be replaced, so that input to it would be lost.
func (j *journey) isLeaving() bool { return time.Since(j.leaving) < leavingLimit }

func (j *journey) started(e *page.EventFrameStartedNavigating) {
	j.opened = nil
	if j.visited && !j.requested {
		j.opened = &backends.Event{Kind: backends.AddressOpened, Time: time.Now(), Text: e.URL}
	}
	j.requested = false
	j.inHistory = e.NavigationType == page.FrameStartedNavigatingNavigationTypeHistoryDifferentDocument ||
		e.NavigationType == page.FrameStartedNavigatingNavigationTypeHistorySameDocument
}

// arrived gives the event for a navigation that has come to its page, or nil if a page caused it.
func (j *journey) arrived(address string) *backends.Event {
	opened := j.opened
	if j.scripted {
		opened = nil
	}
	trail := j.trail[max(len(j.trail)-longestTrail, 0):]
	for i := len(trail) - 2; i >= 0 && j.inHistory; i-- {
		if trail[i] != address {
			continue
		}
		if opened != nil {
			opened = &backends.Event{Kind: backends.WentBack, Time: opened.Time}
		}
		trail = trail[:i]
		break
	}
	*j = journey{visited: true, requested: j.requested, trail: append(trail, address)}
	return opened
}

// goBack waits for the page before, which the browser's answer does not.
func goBack(ctx context.Context, t *tab) error {
	history, err := devtools.Call(ctx, t.Session, page.GetNavigationHistory, cdp.Empty{})
	before := history.CurrentIndex - 1
	if err == nil && (before < 0 || history.Entries[before].URL == blankPage) {
		err = errors.New("the tab has no page to go back to")
	}
	if err != nil {
		return backends.Unsent(err)
	}
	entry := page.NavigateToHistoryEntryParams{EntryID: history.Entries[before].ID}
	if _, err := devtools.Call(ctx, t.Session, page.NavigateToHistoryEntry, entry); err != nil {
		return err
	}
	for ctx.Err() == nil {
		// It fails between two pages.
		now, err := devtools.Call(ctx, t.Session, page.GetNavigationHistory, cdp.Empty{})
		if err == nil && now.CurrentIndex <= before {
			return nil
		}
		time.Sleep(retryPause)
	}
	return context.Cause(ctx)
}

func switchTab(ctx context.Context, tabs *tabSet, to backends.SwitchTab) error {
	t, err := tabs.switchTo(int(to))
	if err != nil {
		return backends.Unsent(err)
	}
	_, err = devtools.Call(ctx, t.Session, page.BringToFront, cdp.Empty{})
	return err
}

// load sends a tab to an address, and reports whether it stayed in the same document.
func load(ctx context.Context, t *tab, address string) (sameDocument bool, err error) {
	arrived, err := devtools.Call(ctx, t.Session, page.Navigate, page.NavigateParams{URL: address})
	if err == nil && arrived.ErrorText != "" {
		err = errors.New(arrived.ErrorText)
	}
	return arrived.LoaderID == "", err
}

// resolve gives an address in full. A path lies on the same site as the start address.
func resolve(start string, address backends.OpenAddress) (string, error) {
	base, err := url.Parse(start)
	if err != nil {
		return "", err
	}
	full, err := base.Parse(string(address))
	if err != nil {
		return "", err
	}
	return full.String(), nil
}

var errUnsavedWork = errors.New("the page has unsaved work, and asks whether to leave it")

// restart leaves the application with its oldest tab alone, on a new document from an address.
func restart(ctx context.Context, tabs *tabSet, address string, discard bool) error {
	all := tabs.all()
	if len(all) == 0 {
		return backends.ErrClosed
	}
	t := all[0]
	for _, newer := range all[1:] {
		closing := target.CloseTargetParams{TargetID: target.ID(newer.root)}
		if _, err := devtools.Call(ctx, devtools.Session{Conn: t.Conn}, target.CloseTarget, closing); err != nil {
			return err
		}
		tabs.forget(newer)
	}
	if _, err := tabs.answerDialog(ctx, t, backends.Chord{Key: backends.Escape}); err != nil {
		return err
	}
	asked := tabs.answerLeaving(t, discard)
	sameDocument, err := load(ctx, t, address)
	if err == nil && sameDocument {
		err = reload(ctx, tabs, t)
	}
	if asked() && !discard {
		return errUnsavedWork
	}
	return err
}

// reload waits for the new document, which the browser's answer does not.
func reload(ctx context.Context, tabs *tabSet, t *tab) error {
	before := tabs.documentOf(t.session)
	_, err := devtools.Call(ctx, t.Session, page.Reload, page.ReloadParams{})
	for err == nil && tabs.documentOf(t.session) == before && !tabs.stayed(t) {
		time.Sleep(retryPause)
		err = context.Cause(ctx)
	}
	return err
}

// closeWindow closes the front tab as its own button does, so that the page may ask first.
func closeWindow(ctx context.Context, t *tab, window backends.WindowID) error {
	if window != t.window {
		return backends.Unsent(backends.ErrGone)
	}
	_, err := devtools.Call(ctx, t.Session, page.Close, cdp.Empty{})
	return cmp.Or(err, context.Cause(ctx))
}
