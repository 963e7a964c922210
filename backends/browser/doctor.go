package browser

import (
	"context"
	"os"

	"github.com/reprise/reprise/backends"
)

// Doctor starts or reaches the browser, and asks for its version. It opens no page.
func Doctor(ctx context.Context, o Options) backends.Ability {
	product, err := tryBrowser(ctx, o)
	const fix = "Install a recent Chrome, Chromium or Edge, and check REPRISE_BROWSER if it is set."
	ability := backends.Tried("browser", product, err, fix)
	ability.Optional = true
	return ability
}

func tryBrowser(ctx context.Context, o Options) (product string, err error) {
	ctx, cancel := context.WithTimeout(ctx, openLimit)
	defer cancel()
	if o.Profile, err = os.MkdirTemp("", "reprise-browser"); err != nil {
		return "", err
	}
	defer os.RemoveAll(o.Profile)
	o.Headless = true
	b, err := connect(ctx, o)
	if err != nil {
		return "", err
	}
	defer b.Close()
	return b.conn.version(ctx)
}
