package target

import (
	"image"
	"image/draw"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
)

// Spotter finds a bundle's pictures on one display, whose scale it remembers. The zero value is ready to use.
type Spotter struct{ finder vision.Finder }

// Spot searches a frame of the screen for a picture, and makes each place that shows it an image with
// that name as its Picture. Several places are then ambiguous like any other target, and a greyed one is
// disabled. The positions of later nodes may change.
func (p *Spotter) Spot(s *Screen, frame *backends.Frame, name string, picture image.Image) {
	for _, seen := range p.find(frame, picture) {
		s.markPicture(name, frame.Screen(seen.Bounds), seen.Faded)
	}
}

// Places lists where a frame of the screen shows a picture, and not greyed.
func (p *Spotter) Places(frame *backends.Frame, picture image.Image) []backends.Rect {
	var places []backends.Rect
	for _, seen := range p.find(frame, picture) {
		if !seen.Faded {
			places = append(places, frame.Screen(seen.Bounds))
		}
	}
	return places
}

func (p *Spotter) find(frame *backends.Frame, picture image.Image) []vision.Sighting {
	wanted := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(wanted, wanted.Rect, picture, picture.Bounds().Min, draw.Src)
	return p.finder.Find(vision.Gray(frame.Image), vision.Gray(wanted))
}
