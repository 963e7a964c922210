package layout

import (
	"cmp"
	"image"
	"slices"
)

// join groups parts, from left to right, into those that share a line with no wide gap or wall between.
func (p *Page) join(parts, walls []image.Rectangle) [][]image.Rectangle {
	slices.SortFunc(parts, func(a, b image.Rectangle) int { return cmp.Or(a.Min.X-b.Min.X, a.Min.Y-b.Min.Y) })
	var lines [][]image.Rectangle
	var bounds []image.Rectangle
	for _, r := range parts {
		into := -1
		for i, line := range bounds {
			if !p.continues(line, r) || r.Min.X > line.Max.X && slices.ContainsFunc(walls, between(line, r).Overlaps) {
				continue
			}
			if into < 0 {
				into = i
				lines[i] = append(lines[i], r)
				bounds[i] = line.Union(r)
			} else if line.Dy() < p.Units(0.6) || bounds[into].Union(line).Dy() <= p.Units(1.6) {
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

func between(left, right image.Rectangle) image.Rectangle {
	y := Middle(right).Y
	return image.Rect(left.Max.X-1, y, right.Min.X, y+1)
}

func (p *Page) continues(line, r image.Rectangle) bool {
	shared := min(line.Max.Y, r.Max.Y) - max(line.Min.Y, r.Min.Y)
	least := min(line.Dy(), r.Dy())
	gap := r.Min.X - line.Max.X
	switch {
	case shared < -p.Unit || line.Empty() || gap > max(p.Units(1.05), line.Dy()*3/4):
		return false
	case least < p.Units(0.45) && gap <= 1: // a dot, an accent or an underscore
		return shared >= -p.Units(0.2)
	}
	return 2*shared >= least
}

// addLine parts the icons at either end of a line from its text.
func (p *Page) addLine(parts []image.Rectangle) {
	slices.SortFunc(parts, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
	var words [][]image.Rectangle
	right := 0
	for i, r := range parts {
		if i == 0 || r.Min.X-right >= max(p.Units(0.25), 2) {
			words = append(words, nil)
		}
		words[len(words)-1] = append(words[len(words)-1], r)
		right = max(right, r.Max.X)
	}
	for len(words) > 1 {
		last := len(words) - 1
		// A tree's row starts with an arrow, which may have the text's colour, and then an icon.
		arrow := last > 1 && union(words[0]).Dx() <= p.Units(1.3) && p.iconBeside(words[1], words[2:])
		if arrow || p.iconBeside(words[0], words[1:]) {
			p.addMark(words[0], true)
			words = words[1:]
		} else if p.iconBeside(words[last], words[:last]) {
			p.addMark(words[last], true)
			words = words[:last]
		} else {
			break
		}
	}
	p.addMark(slices.Concat(words...), false)
}

// iconBeside reports whether a word is an icon: about square, and of another colour than the widest
// word beside it, or reaching both above that word and below its baseline.
func (p *Page) iconBeside(word []image.Rectangle, others [][]image.Rectangle) bool {
	const otherColour = 60
	r := union(word)
	icon := p.measureInk(r)
	if p.PointsDown(&icon) {
		return true
	}
	if r.Dx() > r.Dy()*8/5 || r.Dy() < p.Units(0.8) || r.Dx() < p.Units(0.5) {
		return false
	}
	rest := slices.MaxFunc(others, func(a, b []image.Rectangle) int { return union(a).Dx() - union(b).Dx() })
	text := p.measureInk(union(rest))
	tall := icon.Bounds.Min.Y < min(union(slices.Concat(others...)).Min.Y, text.Baseline-p.Units(1.1)) &&
		icon.Bounds.Max.Y > text.Baseline
	return abs(icon.tint-text.tint) > otherColour || tall && 5*r.Dx() >= 4*r.Dy() && 4*r.Dx() <= 5*r.Dy()
}

func (p *Page) addMark(parts []image.Rectangle, icon bool) {
	m := p.measureInk(union(parts))
	size := m.Bounds.Size()
	speck := size.X < p.Units(0.35) || size.Y < p.Units(0.35) || max(size.X, size.Y) < p.Units(0.6)
	if speck && !m.Caret {
		return
	}
	m.parts = parts
	m.Icon = icon || speck || size.Y >= p.Units(1.15) && size.X <= size.Y*7/5 && len(parts) <= 2 ||
		size.Y >= p.Units(1.6) && size.X <= size.Y*7/5
	p.Marks = append(p.Marks, m)
}

func union(parts []image.Rectangle) (all image.Rectangle) {
	for _, r := range parts {
		all = all.Union(r)
	}
	return all
}
