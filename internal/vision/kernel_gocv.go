//go:build gocv

package vision

import (
	"image"
	"runtime"
	"slices"

	"gocv.io/x/gocv"
)

func init() { correlate = correlateOpenCV }

func correlateOpenCV(img, pattern *image.Gray) []float32 {
	imgPix := packed(img)
	patternPix := packed(pattern)
	a := matrix(img, imgPix)
	b := matrix(pattern, patternPix)
	result, mask := gocv.NewMat(), gocv.NewMat()
	for _, m := range []*gocv.Mat{&a, &b, &result, &mask} {
		defer m.Close()
	}
	gocv.MatchTemplate(a, b, &result, gocv.TmCcoeffNormed, mask)
	runtime.KeepAlive(imgPix)
	runtime.KeepAlive(patternPix)
	scores, _ := result.DataPtrFloat32() // It fails only for another element type.
	return slices.Clone(scores)
}

func packed(img *image.Gray) []byte {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	if img.Stride == w {
		return img.Pix[:w*h]
	}
	pix := make([]byte, 0, w*h)
	for y := range h {
		pix = append(pix, img.Pix[y*img.Stride:][:w]...)
	}
	return pix
}

// matrix shares pix, which must outlive it.
func matrix(img *image.Gray, pix []byte) gocv.Mat {
	m, _ := gocv.NewMatFromBytes(img.Rect.Dy(), img.Rect.Dx(), gocv.MatTypeCV8U, pix) // It fails only for no pixels.
	return m
}
