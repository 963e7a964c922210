package target

import (
	"image"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
)

// Spot is the earlier form of [Spotter.Spot].
func Spot(s *Screen, frame *backends.Frame, finder *vision.Finder, name string, picture *image.Gray) {
	for _, seen := range finder.Find(vision.Gray(frame.Image), picture) {
		s.markPicture(name, frame.Screen(seen.Bounds), seen.Faded)
	}
}
