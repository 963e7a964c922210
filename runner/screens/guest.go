package screens

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/bundles"
)

// OpenGuest opens the waa backend at a flow's URL. It also gives the URL that asks for the same view again.
func OpenGuest(ctx context.Context, flow *bundles.Flow, token string) (b backends.Backend, url string, err error) {
	guest, err := waa.Dial(ctx, flow.URL, token)
	if err != nil {
		return nil, "", err
	}
	if b, err = guest.Open(ctx, flow.Window); err == nil && b.Kind() == backends.Pixels {
		b, err = asPixels(b, nil)
	}
	return b, guest.URL(), err
}
