package backends

import "time"

// Backlog is how many events a recording keeps for a slow handler: minutes of fast typing.
const Backlog = 1 << 14

// EventKind says what a person did.
type EventKind int

// The kinds of event.
const (
	Listening  EventKind = iota // the recording has begun, and no later event will be missed
	ButtonDown                  // At, Button and Chord.Mods are set
	ButtonUp                    // At and Button are set
	Wheel                       // At, DX and DY are set
	KeyDown                     // Chord is set, and Text when the key types something
	// WindowClosed is a request to close a window that came from outside its content: its title bar, a key of
	// the window manager, or a browser's tab. Window is set. The application may keep the window, and ask first.
	WindowClosed
	// AddressOpened is a page that the person opened in the browser itself, and not from a page: by the address
	// bar, a bookmark or Reload. Text is the address.
	AddressOpened
	// FileChosen is a file that the person gave to a web page. Text is its full path, or only its name if it was
	// dropped or pasted, and Target the control.
	FileChosen
	// WentBack is the browser's own Back.
	WentBack
	// TabSwitched is a move to another of the application's tabs, whose place among them is Tab.
	TabSwitched
	// Downloaded is the start of a download. Text is the name that the page gives the file.
	Downloaded
)

// Event is one thing that a person did in the pinned application. A modifier or dead key on its own
// is no event, and nor is input to another application, or moving and sizing a window.
type Event struct {
	Kind EventKind
	// Time is when it happened, not when it was delivered.
	Time   time.Time
	At     Point
	Button Button
	// Target is the element that took a press or a key, by the platform's own hit test or the page's event: the
	// innermost one there that a snapshot lists. It is empty where the platform cannot be trusted to tell.
	Target Ref
	Window WindowID
	// Front is the window that had the keyboard at a key, where the platform tells.
	Front  Window
	DX, DY int
	Tab    int
	Chord  Chord
	// Text is what the key types under the current layout. Enter, Tab and shortcuts type nothing.
	Text string
	// Field is the text box that had the focus, as it was just before the event, where the platform tells.
	Field *Node
	// Held is set when the application does not get this event, or any later one, until the handler
	// returns. The screen can then still be read as it was before the event.
	Held bool
}
