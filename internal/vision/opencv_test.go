//go:build gocv

package vision

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"
)

func searchInGo(img, pattern *image.Gray) []Match {
	correlate = correlateGo
	defer func() { correlate = correlateOpenCV }()
	return Search(img, pattern)
}

// trial is a busy screen, and a noisy copy of 160x64 of its pixels.
func trial(t testing.TB, size image.Point, seed uint64) (img, pattern *image.Gray) {
	s := busyScreen(t, size.X, size.Y, seed)
	r := rand.New(rand.NewPCG(seed, 2))
	at := image.Pt(r.IntN(size.X-400), r.IntN(size.Y-120))
	return Gray(s.RGBA), noisyPart(t, s, image.Rect(0, 0, 160, 64).Add(at))
}

func TestTheGoKernelFindsWhatOpenCVDoes(t *testing.T) {
	for seed := range uint64(8) {
		img, pattern := trial(t, image.Pt(1280, 800), seed)
		if want, _ := exhaustive(img, pattern); searchInGo(img, pattern)[0].Bounds.Min != want {
			t.Errorf("seed %d: want %v", seed, want)
		}
	}
}

// BenchmarkSearch times Search over each kernel beside OpenCV's exhaustive MatchTemplate.
func BenchmarkSearch(b *testing.B) {
	for name, size := range map[string]image.Point{"1080p": {1920, 1080}, "4K": {3840, 2160}} {
		b.Run(name, func(b *testing.B) {
			const trials = 24
			var inGo, overOpenCV, everywhere, same float64
			timed := func(total *float64, work func()) {
				start := time.Now()
				work()
				*total += time.Since(start).Seconds() * 1000 / trials
			}
			for seed := range uint64(trials) {
				img, pattern := trial(b, size, 100+seed)
				var first, second []Match
				timed(&inGo, func() { first = searchInGo(img, pattern) })
				timed(&overOpenCV, func() { second = Search(img, pattern) })
				timed(&everywhere, func() { correlateOpenCV(img, pattern) })
				if want, _ := exhaustive(img, pattern); first[0].Bounds.Min == want && second[0].Bounds.Min == want {
					same += 100.0 / trials
				}
			}
			b.ReportMetric(inGo, "go-ms")
			b.ReportMetric(overOpenCV, "gocv-ms")
			b.ReportMetric(everywhere, "MatchTemplate-ms")
			b.ReportMetric(everywhere/inGo, "times-faster")
			b.ReportMetric(same, "%-same-answer")
		})
	}
}
