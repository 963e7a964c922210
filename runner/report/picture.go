package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/png"
	"net/http"
)

// Picture is a screen: patches laid over the picture before it, or one patch that covers it all.
type Picture struct {
	Size image.Point
	// Over is the position of the picture under the patches, or -1.
	Over    int
	Patches []Patch
}

// Patch is an encoded part of a picture.
type Patch struct {
	image.Rectangle
	// Data is a PNG or JPEG file.
	Data []byte

	// runs hold its pixels until it is encoded.
	runs []run
}

// Href is an attribute that holds the patch itself. Base64 needs no escaping, which would take longer than the rest of the page.
func (p Patch) Href() template.HTMLAttr {
	return template.HTMLAttr(
		`href="data:` + http.DetectContentType(p.Data) + ";base64," + base64.StdEncoding.EncodeToString(p.Data) + `"`,
	)
}

// Encoder encodes a run's screens. A step changes little of one, and only that part is encoded. Encoding
// slows the application on a small machine, so as much as can be kept cheaply waits for Flush.
type Encoder struct {
	pictures []Picture
	// waiting counts the runs that are kept.
	waiting int

	last   *image.RGBA
	layers int
	buffer *png.EncoderBuffer
}

const (
	// maxLayers bounds how many pictures a browser must draw to show one.
	maxLayers = 16
	// margin keeps a patch's edge, which a browser blurs as it scales, in pixels that did not change.
	margin = 4
	// maxWaiting runs take a megabyte, and hold about five whole windows.
	maxWaiting = 1 << 17
)

// Add appends a screen, which must not be empty.
func (e *Encoder) Add(screen *image.RGBA) {
	p := Picture{Size: screen.Rect.Size(), Over: -1}
	parts := []image.Rectangle{screen.Rect}
	e.layers++
	if e.last != nil && e.last.Rect == screen.Rect && e.layers < maxLayers {
		p.Over = len(e.pictures) - 1
		parts = changed(e.last, screen)
	} else {
		e.layers = 0
	}
	for _, part := range parts {
		pixels, _ := screen.SubImage(part).(*image.RGBA)
		patch := Patch{Rectangle: part, runs: pack(pixels, maxWaiting-e.waiting)}
		e.waiting += len(patch.runs)
		if patch.runs == nil {
			patch.Data = e.encode(pixels)
		}
		p.Patches = append(p.Patches, patch)
	}
	e.pictures = append(e.pictures, p)
	e.last = screen
}

func (e *Encoder) encode(pixels *image.RGBA) []byte {
	var b bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: e}
	_ = encoder.Encode(&b, pixels) // Only an empty picture fails.
	return b.Bytes()
}

// Flush encodes what waits, and gives the pictures so far. It may draw in a buffer, which may be nil.
func (e *Encoder) Flush(buffer []byte) []Picture {
	for _, picture := range e.pictures {
		for i := range picture.Patches {
			if p := &picture.Patches[i]; p.runs != nil {
				pixels := unpack(p.runs, p.Size(), buffer)
				p.Data = e.encode(pixels)
				p.runs = nil
				buffer = pixels.Pix
			}
		}
	}
	e.waiting = 0
	return e.pictures
}

// AddFile appends a screen that is encoded already.
func (e *Encoder) AddFile(data []byte, size image.Point) {
	e.pictures = append(e.pictures, Picture{size, -1, []Patch{{Rectangle: image.Rectangle{Max: size}, Data: data}}})
	e.last = nil
}

// Get and Put let the encoder keep its megabyte of working memory from one picture to the next.
func (e *Encoder) Get() *png.EncoderBuffer  { return e.buffer }
func (e *Encoder) Put(b *png.EncoderBuffer) { e.buffer = b }

// changed gives a box around each band of rows in which two pictures of one size differ.
func changed(a, b *image.RGBA) []image.Rectangle {
	var boxes []image.Rectangle
	for y, width := 0, b.Rect.Dx(); y < b.Rect.Dy(); y++ {
		was, now := a.Pix[y*a.Stride:][:4*width], b.Pix[y*b.Stride:][:4*width]
		if bytes.Equal(was, now) {
			continue
		}
		left := 0
		right := len(now) - 1
		for was[left] == now[left] {
			left++
		}
		for was[right] == now[right] {
			right--
		}
		box := image.Rect(left/4, y, right/4+1, y+1).Inset(-margin).Intersect(b.Rect)
		if n := len(boxes); n > 0 && boxes[n-1].Max.Y >= box.Min.Y {
			boxes[n-1] = boxes[n-1].Union(box)
		} else {
			boxes = append(boxes, box)
		}
	}
	return boxes
}
