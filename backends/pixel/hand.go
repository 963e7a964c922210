package pixel

import (
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
)

// hand is what is known of the input so far. It holds keystrokes, and gives out only those that show.
type hand struct {
	// field is where the focus is believed to be. After a click, look is what it looked like before,
	// and the belief waits until that changes or trustAt comes.
	// Until then a caret in the field that was left is an old one.
	field, left backends.Rect
	look        uint32
	trustAt     time.Time
	// entries are the runs of typing, oldest first. The last may be open.
	entries []*entry
	open    bool
	// selected is set while all of the field is selected, so that typing replaces it.
	selected bool
	// opener is where a click may just have opened a menu.
	opener *backends.Point

	unanswered uint64
	answerBy   time.Time
	lag        time.Duration
	misses     int
}

// entry is a run of typing into one field.
type entry struct {
	field backends.Rect
	// text follows base, which the field held, unless it replaced it.
	base, text string
	began      time.Time
	// shown is set once the field was seen to hold it, and exact once the clipboard said so.
	// Current is like shown, until the next key.
	shown, exact, current bool
}

const (
	// mostEntries is more fields than a form shows.
	mostEntries = 64
	// showTime is how long a field may take to answer a click or to show what was typed.
	showTime = 300 * time.Millisecond
)

// note follows one input, and reports whether it may change more than a field's text.
func (h *hand) note(in backends.Input, s *scene) (acts bool) {
	switch in := in.(type) {
	case backends.Text:
		h.typing(s).text += string(in)
		return false
	case backends.Scroll:
		return in.DX != 0 || in.DY != 0
	case backends.Click:
		h.left, h.trustAt = h.field, time.Now().Add(showTime+h.lag)
		h.open = false
		h.selected = false
		h.field = backends.Rect{}
		h.opener = &in.At
		if f := s.fieldAt(in.At); f != nil {
			h.field = f.Bounds
			h.look = f.look
		}
	case backends.Chord:
		return h.key(in, s)
	}
	return true
}

func (h *hand) key(c backends.Chord, s *scene) (acts bool) {
	shortcut := c.Mods&(backends.Ctrl|backends.Meta|backends.Primary) != 0
	f := s.fieldAt(h.field.Center())
	switch {
	case shortcut && c.Key == "a":
		h.selected = true
	case c == backends.Chord{Key: backends.Backspace}:
		e := h.typing(s)
		last := &e.text
		if *last == "" {
			last = &e.base
		}
		runes := []rune(*last)
		*last = string(runes[:max(len(runes)-1, 0)])
	case c.Key == backends.Enter && !shortcut && f != nil && !h.field.Empty() && f.Is(backends.Multiline):
		h.typing(s).text += "\n"
	case shortcut && c.Key == "c":
	case slices.Contains([]backends.Key{backends.Home, backends.End, backends.LeftKey, backends.RightKey, backends.Delete}, c.Key):
		h.selected = false
	default:
		h.left, h.trustAt = h.field, time.Now().Add(showTime+h.lag)
		h.open = false
		h.selected = false
		h.field = backends.Rect{}
		h.opener = nil
		return true
	}
	return false
}

// typing returns the open entry, or opens one.
func (h *hand) typing(s *scene) *entry {
	if !h.open {
		e := &entry{field: h.field, began: time.Now()}
		if f := s.fieldAt(h.field.Center()); f != nil && !h.field.Empty() {
			e.base = f.Value
		}
		h.entries = append(h.entries[max(len(h.entries)-mostEntries, 0):], e)
		h.open = true
	}
	e := h.entries[len(h.entries)-1]
	e.exact = false
	e.current = false
	if h.selected {
		e.base = ""
		e.text = ""
		h.selected = false
	}
	return e
}

// pending reports whether the latest keys have yet to show.
func (h *hand) pending() bool {
	return h.open && h.entries[len(h.entries)-1].text != "" && !h.entries[len(h.entries)-1].current
}

// copied takes the clipboard's word for what the field holds.
func (h *hand) copied(text string) {
	if h.open && h.selected {
		e := h.entries[len(h.entries)-1]
		e.base = ""
		e.text = text
		e.exact = true
	}
}

// explain gives a field the text that was typed into it, when that is what OCR may have read, and
// marks it secret when what was typed does not show.
func (h *hand) explain(f *element, changed bool) {
	for i, e := range slices.Backward(h.entries) {
		own := !e.field.Empty() && f.Bounds.Contains(e.field.Center())
		open := h.open && i == len(h.entries)-1
		if !own && (e.shown || !changed) {
			continue
		}
		if text, ok := e.explains(f, open && own); ok {
			f.Value = text
			e.field = f.Bounds
			e.shown = true
			e.current = true
			if open {
				h.field = f.Bounds
				h.trustAt = time.Time{}
			}
			return
		}
		if own && !e.shown && f.Value == "" && strings.TrimSpace(e.text) != "" &&
			time.Since(e.began) > showTime+2*h.lag {
			f.State |= backends.Secret
		}
		if own {
			if e.shown && !open {
				h.entries = slices.Delete(h.entries, i, i+1) // The field has moved on, to another record perhaps.
			}
			return
		}
	}
}

func (e *entry) explains(f *element, focused bool) (string, bool) {
	switch {
	case f.Is(backends.Secret):
		return "", e.text != ""
	case e.exact && focused:
		return e.text, true
	case f.Value == "":
		return "", false
	case e.exact && 3*levenshtein.ComputeDistance(vision.Shape(e.text), vision.Shape(f.Value)) <= len(e.text):
		return e.text, true
	case e.base != "" && vision.Resembles(e.base+e.text, f.Value, false):
		return e.base + e.text, true
	}
	return e.text, vision.Resembles(e.text, f.Value, f.full)
}

// focus marks the field that takes the keys.
func (h *hand) focus(fields []*element) {
	carets := slices.DeleteFunc(slices.Clone(fields), func(f *element) bool { return !f.caret })
	waiting := time.Now().Before(h.trustAt)
	if len(carets) == 1 && (!waiting || h.field.Empty() && carets[0].Bounds != h.left) {
		h.field = carets[0].Bounds
	}
	for _, f := range fields {
		if !h.field.Empty() && f.Bounds.Contains(h.field.Center()) &&
			(!waiting || f.caret || f.look != h.look && (len(carets) == 0 || carets[0].Bounds == h.left)) {
			f.State |= backends.Focused
			h.trustAt = time.Time{}
			return
		}
	}
}
