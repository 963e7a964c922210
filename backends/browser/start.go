package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// oldest is the first version in which a select can show its list inside the page.
const oldest = 135

func (b *Backend) show(ctx context.Context, o Options) error {
	if _, err := b.version(ctx); err != nil {
		return err
	}
	id, fresh, err := b.findTab(ctx, o.URL)
	if err != nil {
		return err
	}
	b.mu.Lock()
	b.first = id
	b.mu.Unlock()
	// New tabs wait until they are set up, so that none of their input or dialogs is missed.
	_, err = devtools.Call(ctx, b.browser, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "page"}},
	})
	if err != nil {
		return err
	}
	t, err := b.front()
	if err != nil {
		return err
	}
	devtools.Start(t.Session, page.BringToFront, cdp.Empty{})
	if fresh {
		arrived, err := devtools.Call(ctx, t.Session, page.Navigate, page.NavigateParams{URL: o.URL})
		if err == nil && arrived.ErrorText != "" {
			err = errors.New(arrived.ErrorText)
		}
		if err != nil {
			return err
		}
	}
	return b.untilReadable(ctx)
}

func (b *Backend) version(ctx context.Context) (string, error) {
	v, err := devtools.Call(ctx, b.browser, cdpbrowser.GetVersion, cdp.Empty{})
	_, number, _ := strings.Cut(v.Product, "/")
	var major int
	_, _ = fmt.Sscanf(number, "%d", &major)
	if err == nil && major < oldest {
		err = fmt.Errorf("the browser is %s; update it to version %d or later", v.Product, oldest)
	}
	return v.Product, err
}

func (b *Backend) findTab(ctx context.Context, address string) (id target.ID, fresh bool, err error) {
	all, err := devtools.Call(ctx, b.browser, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return "", false, err
	}
	for _, t := range all.TargetInfos {
		rest, under := strings.CutPrefix(t.URL, strings.TrimSuffix(address, "/"))
		if t.Type != "page" || !under || rest != "" && !strings.ContainsAny(rest[:1], "/?#") {
			continue
		}
		if id != "" {
			return "", false, errors.New("two of the browser's tabs show it; close all but one")
		}
		id = t.TargetID
	}
	if id != "" {
		return id, false, nil
	}
	made, err := devtools.Call(
		ctx,
		b.browser,
		target.CreateTarget,
		target.CreateTargetParams{URL: "about:blank", NewWindow: new(true), Width: 1200, Height: 800},
	)
	return made.TargetID, true, err
}
