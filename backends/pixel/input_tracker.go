package pixel

import (
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
)

const (
	// maxEntries is more fields than a form shows.
	maxEntries = 64
	// showTime is how long a field may take to answer a click or to show what was typed.
	showTime = 300 * time.Millisecond
)

// editingKeys leave the focus in its field.
var editingKeys = []backends.Key{backends.Home, backends.End, backends.LeftKey, backends.RightKey, backends.Delete}

// inputTracker follows the input so far: where the focus is, and what was typed into which field.
type inputTracker struct {
	// field is where the focus is believed to be, and left where it was before. After a click the belief
	// waits until trustAt, or until the field's pixels no longer have this digest. Until then a caret in left is stale.
	field, left backends.Rect
	digest      uint32
	trustAt     time.Time
	// entries are the runs of typing, oldest first. The last may be open.
	entries []*typedText
	open    bool
	// selected is set while all of the field is selected, so that typing replaces it.
	selected bool
	// opener is where a click may just have opened a menu.
	opener *backends.Point

	// lag is how long the last input took to send, by which a remote screen answers later too.
	lag time.Duration
}

// note follows one input, and reports whether it may change more than a field's text.
func (t *inputTracker) note(in backends.Input, s *scene) (acts bool) {
	switch in := in.(type) {
	case backends.Text:
		t.typing(s).text += string(in)
		return false
	case backends.Scroll:
		return in.DX != 0 || in.DY != 0
	case backends.Click:
		t.leaveField()
		t.opener = &in.At
		if f := s.fieldAt(in.At); f != nil {
			t.field = f.Bounds
			t.digest = f.digest
		}
	case backends.Chord:
		return t.key(in, s)
	}
	return true
}

func (t *inputTracker) key(c backends.Chord, s *scene) (acts bool) {
	shortcut := c.Mods&(backends.Ctrl|backends.Meta|backends.Primary) != 0
	f := s.fieldAt(t.field.Center())
	switch {
	case shortcut && c.Key == "a":
		t.selected = true
	case c == backends.Chord{Key: backends.Backspace}:
		e := t.typing(s)
		last := &e.text
		if *last == "" {
			last = &e.base
		}
		runes := []rune(*last)
		*last = string(runes[:max(len(runes)-1, 0)])
	case c.Key == backends.Enter && !shortcut && f != nil && !t.field.Empty() && f.Is(backends.Multiline):
		t.typing(s).text += "\n"
	case shortcut && c.Key == "c":
	case slices.Contains(editingKeys, c.Key):
		t.selected = false
	default:
		t.leaveField()
		t.opener = nil
		return true
	}
	return false
}

// typing returns the open run of typing, or opens one.
func (t *inputTracker) typing(s *scene) *typedText {
	if !t.open {
		e := &typedText{field: t.field, began: time.Now()}
		if f := s.fieldAt(t.field.Center()); f != nil && !t.field.Empty() {
			e.base = f.Value
		}
		t.entries = append(t.entries[max(len(t.entries)-maxEntries, 0):], e)
		t.open = true
	}
	e := t.entries[len(t.entries)-1]
	e.exact = false
	e.current = false
	if t.selected {
		e.base = ""
		e.text = ""
		t.selected = false
	}
	return e
}

// pending reports whether the latest keys have yet to show.
func (t *inputTracker) pending() bool {
	return t.open && t.entries[len(t.entries)-1].text != "" && !t.entries[len(t.entries)-1].current
}

// copied takes the clipboard's word for what the field holds.
func (t *inputTracker) copied(text string) {
	if t.open && t.selected {
		e := t.entries[len(t.entries)-1]
		e.base = ""
		e.text = text
		e.exact = true
	}
}

// explain gives a field the text that was typed into it, when that is what OCR may have read, and
// marks it secret when what was typed does not show.
func (t *inputTracker) explain(f *element, changed bool) {
	for i, e := range slices.Backward(t.entries) {
		own := !e.field.Empty() && f.Bounds.Contains(e.field.Center())
		open := t.open && i == len(t.entries)-1
		if !own && (e.shown || !changed) {
			continue
		}
		if text, ok := e.explains(f, open && own); ok {
			f.Value = text
			e.field = f.Bounds
			e.shown = true
			e.current = true
			if open {
				t.field = f.Bounds
				t.trustAt = time.Time{}
			}
			return
		}
		if own && !e.shown && f.Value == "" && strings.TrimSpace(e.text) != "" &&
			time.Since(e.began) > showTime+2*t.lag {
			f.State |= backends.Secret
		}
		if own {
			if e.shown && !open {
				t.entries = slices.Delete(t.entries, i, i+1) // The field has moved on, to another record perhaps.
			}
			return
		}
	}
}

// focus marks the field that takes the keys.
func (t *inputTracker) focus(fields []*element) {
	carets := slices.DeleteFunc(slices.Clone(fields), func(f *element) bool { return !f.caret })
	waiting := time.Now().Before(t.trustAt)
	if len(carets) == 1 && (!waiting || t.field.Empty() && carets[0].Bounds != t.left) {
		t.field = carets[0].Bounds
	}
	for _, f := range fields {
		if !t.field.Empty() && f.Bounds.Contains(t.field.Center()) &&
			(!waiting || f.caret || f.digest != t.digest && (len(carets) == 0 || carets[0].Bounds == t.left)) {
			f.State |= backends.Focused
			t.trustAt = time.Time{}
			return
		}
	}
}

// leaveField notes input after which the focus may be anywhere.
func (t *inputTracker) leaveField() {
	t.left = t.field
	t.trustAt = time.Now().Add(showTime + t.lag)
	t.open = false
	t.selected = false
	t.field = backends.Rect{}
}

// typedText is a run of typing into one field.
type typedText struct {
	field backends.Rect
	// text follows base, which the field held, unless it replaced it.
	base, text string
	began      time.Time
	// shown is set once the field was seen to hold it, and exact once the clipboard said so.
	// Current is like shown, until the next key.
	shown, exact, current bool
}

func (e *typedText) explains(f *element, focused bool) (string, bool) {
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
