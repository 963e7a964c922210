package vision

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// Match is a place that looks like a pattern.
type Match struct {
	Bounds image.Rectangle
	// Score is the size of the normalised correlation, up to 1.
	Score float64
	// Inverse is set when light and dark are swapped, as under a dark theme.
	Inverse bool
	// Contrast is the place's contrast as a share of the pattern's. Correlation is blind to it.
	Contrast float64
}

const (
	// coarsestSide and coarsestArea are the least that a shrunken pattern keeps of itself.
	coarsestSide, coarsestArea = 6, 80
	// slack is how far below the best a place may score and still be followed, from the finest level
	// up. A coarse level needs more, since a place may fall between its pixels.
	fineSlack, coarseSlack = 0.12, 0.3
	// mostPixels bounds the work at each level, on a screen full of near copies: the places that are
	// kept, times the pattern's size. Never fewer than fewestPlaces are.
	mostPixels, fewestPlaces = 50_000, 8
)

// place is a candidate's top left corner at one level.
type place struct {
	at    image.Point
	score float32
}

func (p place) size() float32 { return max(p.score, -p.score) }

// Search returns the places that look most like a pattern, best first: the best, and its close rivals.
// It tries every place in a shrunken copy, and then only the promising ones at each finer level.
func Search(img, pattern *image.Gray) []Match {
	size := pattern.Rect.Size()
	if size.X > img.Rect.Dx() || size.Y > img.Rect.Dy() || pattern.Rect.Empty() || variance(pattern) < 1 {
		return nil
	}
	images, patterns := []*image.Gray{img}, []*image.Gray{pattern}
	for s := size.Div(2); min(s.X, s.Y) >= coarsestSide && s.X*s.Y >= coarsestArea; s = s.Div(2) {
		smaller := halve(patterns[len(patterns)-1])
		if variance(smaller) < 1 {
			break
		}
		images = append(images, halve(images[len(images)-1]))
		patterns = append(patterns, smaller)
	}
	level := len(images) - 1
	places := promising(peaks(images[level], patterns[level]), level, patterns[level])
	for level--; level >= 0; level-- {
		for i, p := range places {
			places[i] = step(images[level], patterns[level], p.at.Mul(2))
		}
		places = promising(places, level, patterns[level])
		for i := range places[:min(len(places), fewestPlaces/2)] {
			places[i] = climb(images[level], patterns[level], places[i])
		}
		places = promising(places, level, patterns[level])
	}
	matches := make([]Match, len(places))
	own := variance(pattern)
	for i, p := range places {
		bounds := image.Rectangle{p.at, p.at.Add(size)}
		matches[i] = Match{bounds, float64(p.size()), p.score < 0, math.Sqrt(variance(Crop(img, bounds)) / own)}
	}
	return matches
}

// peaks lists the places that score no worse than their four neighbours.
func peaks(img, pattern *image.Gray) []place {
	const hopeless = 0.3
	scores := correlate(img, pattern)
	w := img.Rect.Dx() - pattern.Rect.Dx() + 1
	var found []place
	for i, score := range scores {
		size := max(score, -score)
		beats := func(j int) bool { return j < 0 || j >= len(scores) || size >= max(scores[j], -scores[j]) }
		if size > hopeless && beats(i-1) && beats(i+1) && beats(i-w) && beats(i+w) {
			found = append(found, place{image.Pt(i%w, i/w), score})
		}
	}
	return found
}

// step finds the best of a place and its neighbours.
func step(img, pattern *image.Gray, at image.Point) place {
	size, best := pattern.Rect.Size(), place{at: at}
	area := image.Rectangle{at, at.Add(size)}.Inset(-1).Intersect(img.Rect)
	w := area.Dx() - size.X + 1
	for i, score := range correlate(Crop(img, area), pattern) {
		if p := (place{area.Min.Add(image.Pt(i%w, i/w)), score}); p.size() > best.size() {
			best = p
		}
	}
	return best
}

// climb steps on for as long as that helps. Along a border the coarse level may be off by more than one.
func climb(img, pattern *image.Gray, p place) place {
	for {
		next := step(img, pattern, p.at)
		if next.at == p.at || next.size() <= p.size() {
			return p
		}
		p = next
	}
}

// promising keeps the places near the best score, and at the finest level one of any that overlap by half.
func promising(places []place, level int, pattern *image.Gray) []place {
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.size(), a.size()) })
	slack := float32(coarseSlack)
	reach := image.Pt(1, 1)
	if level <= 1 {
		slack = 2 * fineSlack
	}
	if level == 0 {
		slack = fineSlack
		reach = pattern.Rect.Size().Div(2)
	}
	most := max(mostPixels/(pattern.Rect.Dx()*pattern.Rect.Dy()), fewestPlaces)
	var kept []place
	for _, p := range places {
		if p.size() < places[0].size()-slack || len(kept) == most {
			break
		}
		if !slices.ContainsFunc(kept, func(k place) bool {
			d := k.at.Sub(p.at)
			return max(d.X, -d.X) < reach.X && max(d.Y, -d.Y) < reach.Y
		}) {
			kept = append(kept, p)
		}
	}
	return kept
}
