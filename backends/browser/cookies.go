package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// signInLasts is how long a sign-in that would end with the browser is kept: a working day.
const signInLasts = 12 * time.Hour

// keepSignIn gives session cookies an expiry, so that the browser keeps them in its own protected store.
// If it fails, the next run meets the sign-in page.
func (b *Backend) keepSignIn(ctx context.Context) {
	jar, _ := devtools.Call(ctx, b.browser, storage.GetCookies, storage.GetCookiesParams{})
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
		_, _ = devtools.Call(ctx, b.browser, storage.SetCookies, storage.SetCookiesParams{Cookies: kept})
	}
}
