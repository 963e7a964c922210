//go:build linux

package mac

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// act sends a person's events, which no permission holds back.
func (m *Mac) act(events ...event) {
	for _, e := range events {
		m.Do(func() {
			e.flags |= m.heldFlags()
			m.input.posted = append(m.input.posted, e)
		})
	}
}

// Move moves the mouse.
func (m *Mac) Move(to backends.Point) { m.act(event{kind: moved, at: to}) }

// Click clicks the left button.
func (m *Mac) Click(at backends.Point) { m.Perform(backends.Click{At: at}) }

// Type types text. A line break is Return.
func (m *Mac) Type(text string) { m.Perform(backends.Text(text)) }

// Press presses a key, written like "meta+s".
func (m *Mac) Press(chord string) {
	var c backends.Chord
	if err := c.UnmarshalText([]byte(chord)); err != nil {
		m.t.Fatal(err)
	}
	m.Perform(c)
}

// Perform does anything that a backend can send, as a person.
func (m *Mac) Perform(in backends.Input) {
	switch in := in.(type) {
	case backends.Click:
		m.Move(in.At)
		down := event{kind: []int{leftDown, rightDown, otherDown}[in.Button], at: in.At}
		down.fields[buttonNumber] = int64(in.Button)
		for down.fields[clickState] == 0 || down.fields[clickState] == 1 && in.Double {
			down.fields[clickState]++
			up := down
			up.kind++
			m.act(down, up)
		}
	case backends.Drag:
		m.act(event{kind: leftDown, at: in.From}, event{kind: dragged, at: in.To}, event{kind: leftUp, at: in.To})
	case backends.Scroll:
		turn := event{kind: wheel, at: in.At}
		turn.fields[wheelUp] = -int64(in.DY)
		turn.fields[wheelLeft] = -int64(in.DX)
		m.act(turn)
	case backends.Chord:
		m.pressChord(in)
	case backends.Text:
		for _, r := range in {
			m.typeRune(r)
		}
	}
}

func (m *Mac) strike(code, flags int, text string) {
	down := event{kind: keyDown, flags: flags, text: text}
	down.fields[keyCode] = int64(code)
	up := down
	up.kind = keyUp
	m.act(down, up)
}

func (m *Mac) pressChord(c backends.Chord) {
	if c.Mods&backends.Primary != 0 {
		c.Mods |= backends.Meta
	}
	flags := 0
	for mod, flag := range flagsOf {
		if c.Mods&mod != 0 {
			flags |= flag
		}
	}
	code := slices.Index([]rune(m.shortcutLayout()[0]), []rune(c.Key)[0])
	for named, key := range keyNames {
		if key == c.Key {
			code = int(named)
		}
	}
	m.strike(code, flags, "")
}

// typeRune uses the layout's key for a character. Any other arrives as an input method delivers it.
func (m *Mac) typeRune(r rune) {
	if r == '\n' {
		r = '\r'
	}
	for level, keys := range m.Layout {
		if code := slices.Index([]rune(keys), r); code >= 0 {
			m.strike(code, level*shift, "")
			return
		}
	}
	m.strike(0, 0, string(r))
}
