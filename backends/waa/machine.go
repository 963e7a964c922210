package waa

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
)

// Open gives the guest's backend, which closes the guest with itself. One of kind Pixels has the whole
// desktop as one window with this title.
func (g *Guest) Open(ctx context.Context, title string) (backends.Backend, error) {
	if g.own {
		return &relay{g}, nil
	}
	if g.view != pixelView {
		t := newTree(g)
		err := t.try(ctx)
		if err == nil {
			g.view = treeView
			return t, nil
		}
		if g.view == treeView || ctx.Err() != nil {
			return nil, errors.Join(err, g.Close())
		}
	}
	g.view = pixelView
	return newDesktop(g, title), nil
}

// URL is the guest's address, with the view that Open chose.
func (g *Guest) URL() string {
	if g.view == "" || g.own {
		return g.origin
	}
	return g.origin + "?view=" + string(g.view)
}

// Screenshot takes a picture of the whole screen. Windows Agent Arena's server draws the pointer in.
func (g *Guest) Screenshot(ctx context.Context) (*image.RGBA, error) {
	return picture(g.get(ctx, "/screenshot"))
}

// maxPixels is an 8K screen.
const maxPixels = 7680 * 4320

func picture(data []byte, failure error) (*image.RGBA, error) {
	if failure != nil {
		return nil, failure
	}
	if size, err := png.DecodeConfig(
		bytes.NewReader(data),
	); err == nil &&
		int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, fmt.Errorf(
			"the guest's picture of %d by %d pixels is larger than an 8K screen",
			size.Width,
			size.Height,
		)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the guest's picture: %w", err)
	}
	if rgba, ok := decoded.(*image.RGBA); ok {
		return rgba, nil
	}
	return crop(decoded, decoded.Bounds()), nil
}

func crop(from image.Image, area image.Rectangle) *image.RGBA {
	part := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(part, part.Rect, from, area.Min, draw.Src)
	return part
}

// Send delivers input to whichever application is there. Ask backends.MaybeSent about an error.
func (g *Guest) Send(ctx context.Context, in backends.Input) error {
	return deliver(ctx, in, func(wire *input) (err error) {
		if g.own {
			_, err = g.call(ctx, "drive", request{Input: wire})
		} else {
			_, err = g.python(ctx, order{Do: "send", Input: wire})
		}
		return err
	})
}

// deliver sends input once. Whatever goes wrong after a connection is made may have come after the input.
func deliver(ctx context.Context, in backends.Input, send func(*input) error) error {
	if err := errors.Join(gesture.Check(in), ctx.Err()); err != nil {
		return backends.Unsent(err)
	}
	err := send(newInput(in))
	if failure := (*net.OpError)(nil); errors.As(err, &failure) && failure.Op == "dial" {
		return backends.Unsent(err)
	}
	return err
}

// Execute runs a program in the guest and returns what it printed. The program must succeed.
func (g *Guest) Execute(ctx context.Context, args ...string) (string, error) {
	result, err := decode[executed](post(ctx, g, "/execute", command{args}))
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("%s ended with %d in the guest: %.300s", args[0], result.Code, result.Error)
	}
	return result.Output, err
}

// Launch starts a program in the guest.
func (g *Guest) Launch(ctx context.Context, args ...string) error {
	_, err := post(ctx, g, "/setup/launch", command{args})
	return err
}
