package layout

import (
	"cmp"
	"image"
	"slices"
)

// Mark is a line of text, or an icon.
type Mark struct {
	// Bounds is empty when the mark is a caret alone.
	Bounds image.Rectangle
	// Baseline is the row below the letters that have no tail.
	Baseline int
	Icon     bool
	// Caret is set when a text cursor stands in or beside the mark, at CaretAt.
	Caret   bool
	CaretAt image.Rectangle
	// Contrast is the largest difference in any colour between the ink and what lies behind it.
	Contrast int

	background, ink int // brightness
	tint            int // how much bluer than red the ink is
	parts           []image.Rectangle
	// clip is as far as the background reaches.
	clip image.Rectangle
}

// Height is that of the mark's capitals.
func (m *Mark) Height() int { return m.Baseline - m.Bounds.Min.Y }

// markFinder turns a picture's ink into lines of text and icons.
type markFinder struct {
	pic *Picture
	// ink is a mask of the sharp edges, from which find erases all that is no mark.
	ink   *image.Gray
	boxes []image.Rectangle
	found []Mark
}

// join groups parts, from left to right, into those that share a line with no wide gap or wall between.
func (f *markFinder) join(parts, walls []image.Rectangle) [][]image.Rectangle {
	slices.SortFunc(parts, func(a, b image.Rectangle) int { return cmp.Or(a.Min.X-b.Min.X, a.Min.Y-b.Min.Y) })
	var lines [][]image.Rectangle
	var bounds []image.Rectangle
	for _, r := range parts {
		into := -1
		for i, line := range bounds {
			if !f.continues(line, r) || r.Min.X > line.Max.X && slices.ContainsFunc(walls, between(line, r).Overlaps) {
				continue
			}
			if into < 0 {
				into = i
				lines[i] = append(lines[i], r)
				bounds[i] = line.Union(r)
			} else if line.Dy() < f.pic.Units(0.6) || bounds[into].Union(line).Dy() <= f.pic.Units(1.6) {
				lines[into] = append(lines[into], lines[i]...)
				bounds[into] = bounds[into].Union(line)
				lines[i] = nil
				bounds[i] = image.Rectangle{}
			}
		}
		if into < 0 {
			lines = append(lines, []image.Rectangle{r})
			bounds = append(bounds, r)
		}
	}
	return slices.DeleteFunc(lines, func(line []image.Rectangle) bool { return line == nil })
}

func (f *markFinder) continues(line, r image.Rectangle) bool {
	shared := min(line.Max.Y, r.Max.Y) - max(line.Min.Y, r.Min.Y)
	least := min(line.Dy(), r.Dy())
	gap := r.Min.X - line.Max.X
	switch {
	case shared < -f.pic.Unit || line.Empty() || gap > max(f.pic.Units(1.05), line.Dy()*3/4):
		return false
	case least < f.pic.Units(0.45) && gap <= 1: // a dot, an accent or an underscore
		return shared >= -f.pic.Units(0.2)
	}
	return 2*shared >= least
}

// addLine parts the icons at either end of a line from its text.
func (f *markFinder) addLine(parts []image.Rectangle) {
	slices.SortFunc(parts, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
	var words [][]image.Rectangle
	right := 0
	for i, r := range parts {
		if i == 0 || r.Min.X-right >= max(f.pic.Units(0.25), 2) {
			words = append(words, nil)
		}
		words[len(words)-1] = append(words[len(words)-1], r)
		right = max(right, r.Max.X)
	}
	for len(words) > 1 {
		last := len(words) - 1
		// A tree's row starts with an arrow, which may have the text's colour, and then an icon.
		arrow := last > 1 && union(words[0]).Dx() <= f.pic.Units(1.3) && f.iconBeside(words[1], words[2:])
		if arrow || f.iconBeside(words[0], words[1:]) {
			f.add(words[0], true)
			words = words[1:]
		} else if f.iconBeside(words[last], words[:last]) {
			f.add(words[last], true)
			words = words[:last]
		} else {
			break
		}
	}
	f.add(slices.Concat(words...), false)
}

// iconBeside reports whether a word is an icon: about square, and of another colour than the widest
// word beside it, or reaching both above that word and below its baseline.
func (f *markFinder) iconBeside(word []image.Rectangle, others [][]image.Rectangle) bool {
	const otherColour = 60
	r := union(word)
	icon := f.pic.measureInk(r)
	if f.pic.PointsDown(&icon) {
		return true
	}
	if r.Dx() > r.Dy()*8/5 || r.Dy() < f.pic.Units(0.8) || r.Dx() < f.pic.Units(0.5) {
		return false
	}
	rest := slices.MaxFunc(others, func(a, b []image.Rectangle) int { return union(a).Dx() - union(b).Dx() })
	text := f.pic.measureInk(union(rest))
	tall := icon.Bounds.Min.Y < min(union(slices.Concat(others...)).Min.Y, text.Baseline-f.pic.Units(1.1)) &&
		icon.Bounds.Max.Y > text.Baseline
	return abs(icon.tint-text.tint) > otherColour || tall && 5*r.Dx() >= 4*r.Dy() && 4*r.Dx() <= 5*r.Dy()
}

// find takes the walls out of the ink, and joins what is left into lines of text and icons.
func (f *markFinder) find(straight edges, squares []image.Rectangle) {
	across, down := straight.walls(f.pic)
	down = slices.DeleteFunc(down, func(e image.Rectangle) bool {
		return e.Dy() < f.pic.Units(2) && min(gapTo(across, e, e.Min.Y, -1, 0), gapTo(across, e, e.Max.Y-1, 1, 0)) < 0
	})
	for _, e := range slices.Concat(across, down) {
		fill(f.ink, e, 0)
	}
	for _, b := range f.boxes {
		f.eraseRim(b)
		left := image.Rect(b.Min.X-1, b.Min.Y, b.Min.X, b.Max.Y)
		right := image.Rect(b.Max.X, b.Min.Y, b.Max.X+1, b.Max.Y)
		down = append(down, left, right)
	}
	for _, s := range squares {
		fill(f.ink, s.Inset(-1-s.Dx()/8), 0)
		if inside := f.pic.measureInk(s.Inset(s.Dx() / 5)); f.pic.PointsDown(&inside) {
			s = inside.Bounds // It is the button of a list of choices, and its arrow says so.
		}
		f.add([]image.Rectangle{s}, true)
	}
	var parts []image.Rectangle
	for _, b := range blobs(f.ink, 1) {
		parts = append(parts, f.solid(b, inkStep)...)
	}
	for _, line := range f.join(slices.DeleteFunc(parts, f.onRim), down) {
		f.addLine(line)
	}
}

// eraseRim removes a box's short sides and its corners, which are not straight enough to be walls.
func (f *markFinder) eraseRim(box image.Rectangle) {
	out := box.Inset(-4)
	in := box.Inset(1)
	corner := f.pic.Room(cornerUnits)/2 + 3
	for _, x := range [][2]int{{out.Min.X, in.Min.X}, {in.Max.X - 1, out.Max.X - 1}} {
		fill(f.ink, image.Rect(x[0]+1, box.Min.Y, x[1], box.Max.Y), 0)
		for _, y := range [][2]int{{out.Min.Y, in.Min.Y + corner - 2}, {in.Max.Y - corner + 2, out.Max.Y}} {
			if x[0] == out.Min.X {
				fill(f.ink, image.Rect(x[0], y[0], x[1]+corner, y[1]), 0)
			} else {
				fill(f.ink, image.Rect(x[0]-corner, y[0], x[1], y[1]), 0)
			}
		}
	}
}

// onRim reports whether a part lies along the inside of a box's border, as a focus ring's dashes do.
func (f *markFinder) onRim(part image.Rectangle) bool {
	return slices.ContainsFunc(f.boxes, func(box image.Rectangle) bool {
		return part.Overlaps(box) && !part.Overlaps(box.Inset(f.pic.Room(0.4))) &&
			min(part.Dx(), part.Dy()) <= f.pic.Room(0.4)
	})
}

// solid returns a blob that may be a word or an icon. One that is hollow or huge, such as a dotted
// focus ring, is looked at again for the sharper text that may touch it.
func (f *markFinder) solid(b blob, step int) []image.Rectangle {
	const faint, sharper = 80, 100
	r := b.bounds
	sparse := r.Dy() > f.pic.Units(1.2) && 10*b.pixels < 3*r.Dx()*r.Dy()
	hollow := sparse && r.Dx() > f.pic.Units(2.8)
	switch {
	case (min(r.Dx(), r.Dy()) <= 2+f.pic.Room(0.15) || sparse) && f.pic.sharpest(f.ink, r) < faint:
		return nil
	case r.Dy() <= 3 && r.Dx() > f.pic.Units(1.5), r.Dx() <= 3 && r.Dy() > f.pic.Units(2.1):
		return nil
	case !hollow && r.Dy() <= f.pic.Units(5):
		// An edge lies on the pixel before the change, and so before the ink.
		r.Min = image.Pt(min(r.Min.X+1, r.Max.X-1), min(r.Min.Y+1, r.Max.Y-1))
		return []image.Rectangle{r}
	case step == sharper || r.Dy() > f.pic.Units(5):
		return nil
	}
	mask := image.NewGray(r)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if f.pic.sharpest(f.ink, image.Rect(x, y, x+1, y+1)) >= sharper {
				mask.Pix[mask.PixOffset(x, y)] = 1
			}
		}
	}
	var parts []image.Rectangle
	for _, inner := range blobs(mask, 1) {
		parts = append(parts, f.solid(inner, sharper)...)
	}
	return parts
}

func (f *markFinder) add(parts []image.Rectangle, icon bool) {
	if m, ok := f.pic.markOf(parts, icon); ok {
		f.found = append(f.found, m)
	}
}

func between(left, right image.Rectangle) image.Rectangle {
	y := Middle(right).Y
	return image.Rect(left.Max.X-1, y, right.Min.X, y+1)
}
