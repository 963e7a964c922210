package vision

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"image"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/image/draw"
)

// LanguageVariable names the environment variable that lists Tesseract's languages, such as "deu+eng".
const LanguageVariable = "REPRISE_OCR_LANGUAGE"

// Line is a picture of one line of text, dark on white and cropped to its ink.
type Line struct {
	Image *image.Gray
	// Baseline is the row that the letters stand on, and Height that of a capital.
	Baseline, Height int
}

// Reading is what a line says.
type Reading struct {
	Text string
	// Confidence runs from 0 to 100.
	Confidence int
}

const (
	// mostEngines bounds memory: each takes about 20 MB.
	mostEngines = 2
	// mostRemembered is many screens' worth of lines, in a few megabytes.
	mostRemembered = 20_000
	rawLine        = 13 // Tesseract's mode for a picture that is known to be one line
)

// Reader reads lines of text. It reads no picture twice, so text costs time only when it changes.
// It is not safe for concurrent use.
type Reader struct {
	library *tesseract
	engines []uintptr
	known   map[uint64]Reading
	// Language is what the reader was started with.
	Language string
}

// NewReader loads Tesseract with the languages that LanguageVariable lists, by default English.
func NewReader() (*Reader, error) {
	library, err := loadTesseract()
	if err != nil {
		return nil, err
	}
	r := &Reader{library: library, known: map[uint64]Reading{}, Language: cmp.Or(os.Getenv(LanguageVariable), "eng")}
	r.engines = make([]uintptr, min(runtime.GOMAXPROCS(0), mostEngines))
	loaded := make([][]string, len(r.engines))
	var starting sync.WaitGroup
	for i := range r.engines {
		r.engines[i] = library.create()
		library.setVariable(r.engines[i], "debug_file", os.DevNull)
		starting.Go(func() { loaded[i] = r.start(r.engines[i]) })
	}
	starting.Wait()
	for language := range strings.SplitSeq(r.Language, "+") {
		if !slices.Contains(loaded[0], language) {
			r.Close()
			return nil, fmt.Errorf(
				"there is no data for Tesseract's language %q; install it (on Debian, the package tesseract-ocr-%s) or change %s",
				language,
				strings.ReplaceAll(language, "_", "-"),
				LanguageVariable,
			)
		}
	}
	return r, nil
}

// start returns the languages that loaded. Tesseract succeeds as long as one of them does.
func (r *Reader) start(engine uintptr) (languages []string) {
	t := r.library
	if t.start(engine, dataFolder(), r.Language) != 0 {
		return nil
	}
	t.setMode(engine, rawLine)
	t.setVariable(engine, "tessedit_do_invert", "0")
	list := t.languages(engine)
	defer t.freeList(list)
	for p := list; *p != nil; p = (**byte)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(p))) {
		languages = append(languages, goString(*p))
	}
	return languages
}

// Version is Tesseract's.
func (r *Reader) Version() string { return r.library.version() }

// Close frees the engines.
func (r *Reader) Close() {
	for _, engine := range r.engines {
		r.library.destroy(engine)
	}
	r.engines = nil
}

var seed = maphash.MakeSeed()

// Read reads each line.
func (r *Reader) Read(ctx context.Context, lines []Line) ([]Reading, error) {
	if len(r.known) > mostRemembered {
		clear(r.known)
	}
	keys := make([]uint64, len(lines))
	readings := make([]Reading, len(lines))
	var fresh []int
	for i, l := range lines {
		keys[i] = maphash.Bytes(seed, l.Image.Pix) + uint64(l.Image.Stride)
		if _, known := r.known[keys[i]]; !known && !slices.Contains(keys[:i], keys[i]) {
			fresh = append(fresh, i)
		}
	}
	var next atomic.Int64
	var reading sync.WaitGroup
	for _, engine := range r.engines {
		reading.Go(func() {
			for ctx.Err() == nil {
				n := int(next.Add(1))
				if n > len(fresh) {
					return
				}
				readings[fresh[n-1]] = r.read(engine, lines[fresh[n-1]])
			}
		})
	}
	reading.Wait()
	for _, i := range fresh[:min(int(next.Load()), len(fresh))] {
		r.known[keys[i]] = readings[i]
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for i, key := range keys {
		readings[i] = r.known[key]
	}
	return readings, nil
}

// capitals are the heights that a line's capitals are scaled to, in a strip of stripHeight. A line
// that reads unsurely at one is tried at the next.
var capitals = []int{20, 18, 22}

const (
	stripHeight = 36 // what Tesseract's network takes, so that it does not scale the line again
	sure        = 80
)

func (r *Reader) read(engine uintptr, l Line) (best Reading) {
	t := r.library
	for _, capital := range capitals {
		strip := l.strip(capital)
		t.setImage(engine, &strip.Pix[0], int32(strip.Rect.Dx()), stripHeight, 1, int32(strip.Stride))
		text := t.text(engine)
		got := Reading{strings.TrimSpace(goString(text)), int(t.confidence(engine))}
		t.freeText(text)
		if got.Text != "" && got.Confidence >= best.Confidence {
			best = got
		}
		if best.Confidence >= sure {
			break
		}
	}
	return best
}

// strip scales a line and stands it on a common baseline. Any more margin is read as punctuation.
func (l Line) strip(capital int) *image.Gray {
	const blur = 2
	factor := float64(capital) / float64(max(l.Height, 1))
	padded := white(l.Image.Rect.Inset(-blur).Size())
	draw.Draw(padded, padded.Rect.Inset(blur), l.Image, image.Point{}, draw.Src)
	scaled := Resize(padded, factor)
	strip := white(image.Pt(scaled.Rect.Dx(), stripHeight))
	top := (stripHeight+capital)/2 - 2 - int(float64(l.Baseline+blur)*factor+0.5)
	draw.Draw(strip, scaled.Rect.Add(image.Pt(0, top)), scaled, image.Point{}, draw.Src)
	return strip
}

func white(size image.Point) *image.Gray {
	return &image.Gray{Pix: slices.Repeat([]byte{255}, size.X*size.Y), Stride: size.X, Rect: image.Rectangle{Max: size}}
}
