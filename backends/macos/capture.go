//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// captureLimit ends the wait for a picture that ScreenCaptureKit never delivers.
const captureLimit = 10 * time.Second

// Capture takes a picture at the resolution of the sharpest display that the area touches.
func (s *Screen) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	return call(ctx, s, func(sc *apple.Scope) (*backends.Frame, error) {
		s.shooting.Lock()
		defer s.shooting.Unlock()
		displays, err := sc.Displays()
		if err != nil {
			return nil, err
		}
		displays = slices.DeleteFunc(displays, func(d apple.Display) bool { return d.Bounds.Intersect(area).Empty() })
		if len(displays) == 0 {
			return nil, fmt.Errorf("the area %+v lies on no display", area)
		}
		frame, scale := &backends.Frame{}, 1
		for _, d := range displays {
			frame.Area = frame.Area.Union(d.Bounds.Intersect(area))
			scale = max(scale, d.Scale)
		}
		frame.Image = image.NewRGBA(image.Rect(0, 0, frame.Area.W*scale, frame.Area.H*scale))
		for _, d := range displays {
			if err := s.camera.Shoot(ctx, sc, d, frame); err != nil {
				// The display may have been unplugged and plugged in again, which spoils what the camera keeps.
				s.camera.Close(s.sys)
				return nil, errors.Join(errors.New("the screen cannot be captured"), err)
			}
		}
		return frame, nil
	})
}
