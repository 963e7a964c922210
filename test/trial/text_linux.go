package trial

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/image/draw"
)

// The size of text in the applications' default fonts, in pixels, with room for an aim that is a little off.
const (
	letterWidth = 8
	lineHeight  = 22
	sideRoom    = 14
)

// enlargement brings screen text to the size that Tesseract reads best.
const enlargement = 3

// lettersPerSlip is how many letters excuse one that is misread, as a mnemonic's underlined letter often is.
const lettersPerSlip = 4

// textBox gives the box that holds some text whose middle is at the origin.
func textBox(text string) image.Rectangle {
	half := image.Pt(len(text)*letterWidth/2+sideRoom, lineHeight/2)
	return image.Rectangle{Min: half.Mul(-1), Max: half}
}

// legible gives a patch enlarged and dark on white, also where it is selected.
func legible(patch *image.Gray) *image.Gray {
	ink := image.NewGray(patch.Rect)
	for y := range patch.Rect.Dy() {
		paper := background(patch, y)
		for i := y * patch.Stride; i < (y+1)*patch.Stride; i++ {
			ink.Pix[i] = 255 - (max(patch.Pix[i], paper) - min(patch.Pix[i], paper))
		}
	}
	return enlarged(ink)
}

// enlarged gives a patch at the size for reading, with a white margin.
func enlarged(patch *image.Gray) *image.Gray {
	place := image.Rectangle{Max: patch.Rect.Max.Mul(enlargement)}
	page := image.NewGray(place.Inset(-lineHeight))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	draw.CatmullRom.Scale(page, place, patch, patch.Rect, draw.Src, nil)
	return page
}

// background gives the commonest shade in a row and its neighbours. In one row alone, bold text can outweigh it.
func background(patch *image.Gray, y int) uint8 {
	const neighbours = 3
	first := max(y-neighbours, 0)
	end := min(y+neighbours+1, patch.Rect.Dy())
	counts := make([]int, 256)
	for _, shade := range patch.Pix[first*patch.Stride : end*patch.Stride] {
		counts[shade]++
	}
	return uint8(slices.Index(counts, slices.Max(counts)))
}

// resembles reports whether what was read holds some text, but for case, punctuation and a few misread letters.
func resembles(read, text string) bool {
	have := letters(read)
	want := letters(text)
	for start := range have {
		part := have[start:min(start+len(want), len(have))]
		if levenshtein.ComputeDistance(string(part), string(want)) <= len(want)/lettersPerSlip {
			return true
		}
	}
	return false
}

func letters(text string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(text)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
