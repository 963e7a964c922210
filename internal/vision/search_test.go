package vision

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/test/rig/paint"
)

// busyScreen is filled with buttons that differ only in their words, between icons and lines of text.
func busyScreen(t testing.TB, width, height int, seed uint64) *paint.Screen {
	s := paint.New(t, width, height, paint.Style{Font: int(seed % 4), Dark: seed%3 == 0})
	r := rand.New(rand.NewPCG(seed, 0))
	verbs := []string{"Save", "Open", "Print", "Send", "Close", "Find", "Edit", "Copy"}
	for y := 8; y+40 < height; y += 44 {
		for x := 8 + r.IntN(40); x+200 < width; x += 170 + r.IntN(50) {
			s.Icon(x+135, y+6, r.Uint32(), s.Ink)
			if r.IntN(2) == 0 {
				s.Button(x, y, fmt.Sprint(verbs[r.IntN(len(verbs))], " ", r.IntN(1000)), s.Ink)
			} else {
				s.Text(x, y+20, fmt.Sprintf("Invoice %d", r.IntN(1e6)), s.Ink)
			}
		}
	}
	return s
}

// exhaustive is the best place of all by the build's kernel, which under the tag gocv is OpenCV's MatchTemplate.
func exhaustive(img, pattern *image.Gray) (at image.Point, best float64) {
	w := img.Rect.Dx() - pattern.Rect.Dx() + 1
	for i, score := range correlate(img, pattern) {
		if size := math.Abs(float64(score)); size > best {
			at = image.Pt(i%w, i/w)
			best = size
		}
	}
	return at, best
}

// noisyPart cuts a pattern from a compressed copy, so that nothing matches exactly.
func noisyPart(t testing.TB, s *paint.Screen, area image.Rectangle) *image.Gray {
	part := image.NewRGBA(image.Rectangle{Max: area.Size()})
	for y := range area.Dy() {
		copy(part.Pix[y*part.Stride:][:part.Stride], s.Pix[s.PixOffset(area.Min.X, area.Min.Y+y):])
	}
	paint.Compress(t, part, 70)
	return Gray(part)
}

func TestTheKernelIsTheNormalisedCorrelation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		noise := func(label string, w, h int) *image.Gray {
			r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, label), uint64(len(label))))
			img := image.NewGray(image.Rect(0, 0, w, h))
			for i := range img.Pix {
				img.Pix[i] = uint8(r.Uint32())
			}
			return img
		}
		w := rapid.IntRange(4, 21).Draw(t, "w")
		h := rapid.IntRange(3, 9).Draw(t, "h")
		img := noise("image", w+5, h+3)
		pattern := noise("pattern", w, h)
		for i, got := range correlate(img, pattern) {
			var a, b, aa, bb, ab float64
			for j, p := range pattern.Pix {
				u := float64(img.GrayAt(i%6+j%w, i/6+j/w).Y)
				v := float64(p)
				a += u
				b += v
				aa += u * u
				bb += v * v
				ab += u * v
			}
			n := float64(w * h)
			if want := (n*ab - a*b) / math.Sqrt((n*aa-a*a)*(n*bb-b*b)); math.Abs(want-float64(got)) > 1e-3 {
				t.Fatalf("got %v at %d, want %v", got, i, want)
			}
		}
	})
}

func TestSearchAgreesWithTheExhaustiveSearch(t *testing.T) {
	for seed := range uint64(24) {
		s := busyScreen(t, 640, 300, seed)
		r := rand.New(rand.NewPCG(seed, 1))
		size := image.Pt(20+r.IntN(140), 20+r.IntN(44))
		at := image.Pt(r.IntN(450), r.IntN(200))
		img := Gray(s.RGBA)
		pattern := noisyPart(t, s, image.Rectangle{at, at.Add(size)})
		if variance(pattern) < 400 {
			continue
		}
		want, score := exhaustive(img, pattern)
		if got := Search(img, pattern); len(got) == 0 || got[0].Bounds.Min != want && got[0].Score < score-1e-3 {
			t.Errorf("seed %d, size %v: got %v, want %v with %.3f", seed, size, got[:min(len(got), 1)], want, score)
		}
	}
}

func TestAPictureIsFoundAtAnyScaleAndThemeWithItsTwins(t *testing.T) {
	toolbar := func(style paint.Style) *paint.Screen {
		s := paint.New(t, 420, 90, style)
		for i := range 8 {
			s.Icon(12+48*i, 12, uint32(i), s.Ink)
		}
		s.Icon(12, 52, 1, s.Ink)
		s.Icon(60, 52, 2, s.Grey)
		return s
	}
	recorded := toolbar(paint.Style{})
	icon := func(i int) *image.Gray {
		return Crop(Gray(recorded.RGBA), recorded.Place(12+48*i, 12, 20, 20).Inset(-2))
	}
	for _, style := range []paint.Style{{}, {Scale: 0.75}, {Scale: 1.25}, {Scale: 1.5, Dark: true}, {Scale: 2}} {
		s := toolbar(style)
		finder := Finder{}
		paint.Compress(t, s.RGBA, 70)
		img := Gray(s.RGBA)
		got := finder.Find(img, icon(4))
		if len(got) != 1 || got[0].Faded || !s.Place(12+48*4+5, 17, 10, 10).In(got[0].Bounds) {
			t.Errorf("%+v: the only such icon: %v", style, got)
		}
		if got := finder.Find(img, icon(1)); len(got) != 2 {
			t.Errorf("%+v: an icon with a twin: %v", style, got)
		}
		if got := finder.Find(img, icon(2)); len(got) != 2 || got[0].Faded == got[1].Faded {
			t.Errorf("%+v: an icon with a greyed twin: %v", style, got)
		}
		s.Fill(200, 8, 30, 30, s.Paper)
		if got := finder.Find(Gray(s.RGBA), icon(4)); got != nil {
			t.Errorf("%+v: an icon that is gone: %v", style, got)
		}
	}
}
