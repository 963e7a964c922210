package waa

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"

	"github.com/reprise/reprise/backends"
)

// maxPixels is an 8K screen.
const maxPixels = 7680 * 4320

func decodePNG(data []byte, failure error) (*image.RGBA, error) {
	if failure != nil {
		return nil, failure
	}
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err == nil && int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, fmt.Errorf("the guest's picture of %d by %d pixels is larger than an 8K screen",
			size.Width, size.Height)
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

// frame cuts an area out of a picture of the whole screen.
func frame(screen *image.RGBA, area backends.Rect) (*backends.Frame, error) {
	shown := area.Intersect(backends.Rect{W: screen.Rect.Dx(), H: screen.Rect.Dy()})
	if shown.Empty() {
		return nil, fmt.Errorf("the area %v lies off the screen", area)
	}
	return &backends.Frame{
		Image: crop(screen, image.Rect(shown.X, shown.Y, shown.X+shown.W, shown.Y+shown.H)),
		Area:  shown,
	}, nil
}
