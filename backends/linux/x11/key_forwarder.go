//go:build linux

package x11

import (
	"slices"
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends/internal/keysym"
)

// transientPress is a press of a key that had its meaning for a moment only.
type transientPress struct {
	code    byte
	stamp   uint32
	meaning []keyGroup
}

// keyForwarder saves the characters that a held click would cost. Programs that type for a person, such as
// xdotool and password managers, give a spare key each character that the layout lacks, press it and
// clear it again. A press that waited behind a click reaches the application after its meaning has gone,
// so the forwarder catches it on the way, and hands the character over in its place.
type keyForwarder struct {
	mu      sync.Mutex
	rebound keymap // only the keys that were changed one at a time
	presses []transientPress
}

// note runs ahead of the recording's handler, as the server's activity comes in.
func (f *keyForwarder) note(it item) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if it.category == fromClient && it.data[0] == opChangeKeyboardMapping && it.data[1] == 1 {
		f.rebound.followCore(it.data)
	}
	if it.category != fromServer || it.client != 0 {
		return
	}
	if e := deviceEventOf(it.data); e.kind == xproto.KeyPress && f.rebound.symbol(e.detail, 0).Char() != 0 {
		f.presses = append(f.presses, transientPress{e.detail, e.stamp, f.rebound.keys[e.detail]})
	}
}

// since forgets the presses before a time, and gives the keys of the others.
func (f *keyForwarder) since(stamp uint32) (codes []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.presses = slices.DeleteFunc(f.presses, func(p transientPress) bool { return int32(p.stamp-stamp) < 0 })
	for _, p := range f.presses {
		codes = append(codes, p.code)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// meaning gives what a caught key meant when it was pressed.
func (f *keyForwarder) meaning(key *heldPress) keysym.Sym {
	f.mu.Lock()
	defer f.mu.Unlock()
	same := func(p transientPress) bool { return p.code == key.detail && p.stamp == key.stamp }
	i := slices.IndexFunc(f.presses, same)
	if i < 0 {
		return keysym.None
	}
	var then keymap
	then.keys[key.detail] = f.presses[i].meaning
	f.presses = f.presses[i+1:]
	return then.symbol(key.detail, key.state)
}
