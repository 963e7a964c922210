package vision

import (
	"image"
	"slices"
)

const (
	// leastScore is what a place must reach. An icon drawn afresh at another scale scores from 0.88.
	leastScore = 0.85
	// sureScore is reached only at the right scale.
	sureScore = 0.97
	// margin is how far the best place must lead. Any place closer than that counts as a second match.
	margin = 0.06
	// fadedContrast lies between a greyed control, near 0.5, and a redrawn or compressed one, above 0.8.
	fadedContrast = 0.65
)

// scales are the ratios between any two of the usual display scales from 75% to 200%, likeliest first.
var scales = []float64{1, 1.25, 1.5, 2, 0.75, 1.75, 0.8, 2.0 / 3, 0.5, 1.2, 4.0 / 3, 0.6, 0.875, 1.125}

// Sighting is a place that shows a picture.
type Sighting struct {
	Bounds image.Rectangle
	// Faded is set when it is greyed out.
	Faded bool
}

// Finder finds recorded pictures on one display. It works out the display's scale from the first
// picture that it finds, and again only when a picture is not to be found at that scale.
type Finder struct{ scale float64 }

// Find returns the place that shows a picture, with every other that comes within the margin.
func (f *Finder) Find(img, picture *image.Gray) []Sighting {
	var best []Match
	if f.scale != 0 {
		best = Search(img, Resize(picture, f.scale))
	}
	if score(best) < leastScore {
		for _, scale := range scales {
			const smallest = 8 // A picture of fewer pixels a side matches too much.
			pattern := Resize(picture, scale)
			if scale < 1 && min(pattern.Rect.Dx(), pattern.Rect.Dy()) < smallest {
				continue
			}
			if found := Search(img, pattern); score(found) > max(score(best), leastScore) {
				best = found
				f.scale = scale
			}
			if score(best) >= sureScore {
				break
			}
		}
	}
	top := score(best)
	if top < leastScore {
		return nil
	}
	best = slices.DeleteFunc(best, func(m Match) bool { return m.Score < top-margin })
	strongest := 0.0
	for _, m := range best {
		strongest = max(strongest, m.Contrast)
	}
	sightings := make([]Sighting, len(best))
	for i, m := range best {
		// Under the opposite theme the recorded contrast says nothing, and only a twin can show fading.
		full := 1.0
		if m.Inverse {
			full = strongest
		}
		sightings[i] = Sighting{m.Bounds, m.Contrast < fadedContrast*full}
	}
	return sightings
}

func score(matches []Match) float64 {
	if len(matches) == 0 {
		return 0
	}
	return matches[0].Score
}
