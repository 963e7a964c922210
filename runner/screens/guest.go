package screens

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/environ"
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

// openOwnGuest is [OpenGuest] with the user's token.
func openOwnGuest(ctx context.Context, flow *bundles.Flow) (b backends.Backend, url string, err error) {
	token, err := environ.Secret(waa.TokenVariable)
	if err != nil {
		return nil, "", err
	}
	return OpenGuest(ctx, flow, token)
}
