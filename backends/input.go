package backends

import "time"

// Input is something to send: a Click, Drag, Scroll, Chord, Text or CloseWindow, or in a browser an OpenAddress,
// GoBack, SwitchTab or GiveFile. A backend refuses, as [Unsent], what its platform cannot do.
type Input interface{ input() }

// Button is a mouse button.
type Button int

// The mouse buttons.
const (
	Left Button = iota
	Right
	Middle
)

// Click presses and releases a mouse button. Two clicks sent apart never make a double click, unless
// they fall on the same point.
type Click struct {
	At     Point
	Button Button
	Double bool
	// Mods are held down during the click.
	Mods Modifiers
}

// Drag holds the left button from one point to another.
type Drag struct{ From, To Point }

// Scroll turns the wheel over a point, by notches. Positive is down and to the right.
type Scroll struct {
	At     Point
	DX, DY int
}

// Text is typed as real keystrokes, and arrives exactly under any keyboard layout or lock key. It
// holds no control characters: Enter and Tab are chords.
type Text string

// CloseWindow asks one of the application's windows to close, as its title bar's button does.
type CloseWindow struct{ Window WindowID }

// OpenAddress loads an http or https address in the browser's current tab, as its address bar does. One that
// starts with a slash is a path on the site that the browser was opened at.
type OpenAddress string

// GoBack goes to the page before, as the browser's own button does.
type GoBack struct{}

// SwitchTab goes to one of the application's tabs. They count from one, oldest first.
type SwitchTab int

// GiveFile clicks a page's control that asks for a file, and answers with the one at a full path.
type GiveFile struct {
	At   Point
	Path string
}

func (GoBack) input() {}

func (SwitchTab) input() {}

func (GiveFile) input() {}

func (CloseWindow) input() {}

func (OpenAddress) input() {}

func (Click) input() {}

func (Drag) input() {}

func (Scroll) input() {}

func (Text) input() {}

const (
	// DoubleClickTime is the longest pause that the usual toolkits allow within a double click.
	DoubleClickTime = 450 * time.Millisecond
	// SeparateClickTime is a pause after which a second click is safely a click of its own.
	SeparateClickTime = DoubleClickTime + 50*time.Millisecond
)
