package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// oldestVersion is the first version in which a select can show its list inside the page.
const oldestVersion = 135

const blankPage = "about:blank"

// signInLasts is how long a sign-in that would end with the browser is kept: a working day.
const signInLasts = 12 * time.Hour

// connection is the browser as a whole: one that was started, or one that was running already.
type connection struct {
	devtools.Session
	process *devtools.Process // nil for a browser that was running already
	display string
}

func dial(ctx context.Context, o Options) (*connection, error) {
	if !o.attaches() {
		return launch(o)
	}
	conn, err := devtools.Dial(ctx, o.Browser)
	if err != nil {
		return nil, err
	}
	return &connection{Session: devtools.Session{Conn: conn}, display: o.Browser + " " + o.URL}, nil
}

func launch(o Options) (c *connection, err error) {
	if o.Profile == "" {
		return nil, errors.New("a browser that is started needs a profile folder")
	}
	if o.Browser == "" {
		if o.Browser, err = devtools.Find(); err != nil {
			return nil, err
		}
	}
	noDisplay := runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == ""
	process, err := devtools.Launch(o.Browser, o.Profile, o.Headless || noDisplay)
	if err != nil {
		return nil, err
	}
	return &connection{Session: devtools.Session{Conn: process.Conn}, process: process, display: o.Profile}, nil
}

// keepSignIn gives session cookies an expiry, so that the browser keeps them in its own protected store.
// If it fails, the next run meets the sign-in page.
func (c *connection) keepSignIn(ctx context.Context) {
	jar, _ := devtools.Call(ctx, c.Session, storage.GetCookies, storage.GetCookiesParams{})
	var kept []*network.CookieParam
	for _, c := range jar.Cookies {
		if c.Session {
			kept = append(kept, &network.CookieParam{
				Name:         c.Name,
				Value:        c.Value,
				Domain:       c.Domain,
				Path:         c.Path,
				Secure:       c.Secure,
				HTTPOnly:     c.HTTPOnly,
				SameSite:     c.SameSite,
				Priority:     c.Priority,
				SourceScheme: c.SourceScheme,
				SourcePort:   c.SourcePort,
				PartitionKey: c.PartitionKey,
				Expires:      cdp.TimeSinceEpoch(time.Now().Add(signInLasts).Unix()),
			})
		}
	}
	if len(kept) > 0 {
		_, _ = devtools.Call(ctx, c.Session, storage.SetCookies, storage.SetCookiesParams{Cookies: kept})
	}
}

func (c *connection) version(ctx context.Context) (string, error) {
	v, err := devtools.Call(ctx, c.Session, cdpbrowser.GetVersion, cdp.Empty{})
	_, number, _ := strings.Cut(v.Product, "/")
	var major int
	_, _ = fmt.Sscanf(number, "%d", &major)
	if err == nil && major < oldestVersion {
		err = fmt.Errorf("the browser is %s; update it to version %d or later", v.Product, oldestVersion)
	}
	return v.Product, err
}

func (c *connection) findTab(ctx context.Context, address string) (id target.ID, fresh bool, err error) {
	all, err := devtools.Call(ctx, c.Session, target.GetTargets, target.GetTargetsParams{})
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
	window := target.CreateTargetParams{URL: blankPage, NewWindow: new(true), Width: 1200, Height: 800}
	made, err := devtools.Call(ctx, c.Session, target.CreateTarget, window)
	return made.TargetID, true, err
}

// quit ends a browser that was started.
func (c *connection) quit(ctx context.Context) error {
	c.keepSignIn(ctx)
	devtools.Start(c.Session, cdpbrowser.Close, cdp.Empty{})
	err := c.process.Wait()
	_ = c.Close() // The pipes' other ends have gone.
	return err
}

// Installed reports whether Chrome, Chromium or Edge is in one of its usual places.
func Installed() bool {
	_, err := devtools.Find()
	return err == nil
}
