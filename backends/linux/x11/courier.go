//go:build linux

package x11

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends/internal/keysym"
)

// fleetingPress is a press of a key that had its meaning for a moment only.
type fleetingPress struct {
	code    byte
	stamp   uint32
	meaning []keyGroup
}

// courier saves the characters that a held click would cost. Programs that type for a person, such as
// xdotool and password managers, give a spare key each character that the layout lacks, press it and
// clear it again. A press that waited behind a click reaches the application after its meaning has gone,
// so the courier catches it on the way, and hands the character over in its place.
type courier struct {
	mu      sync.Mutex
	lent    keymap // only the keys that were changed one at a time
	presses []fleetingPress
}

// note runs ahead of the recording's handler, as the server's activity comes in.
func (c *courier) note(it item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if it.category == fromClient && it.data[0] == opChangeKeyboardMapping && it.data[1] == 1 {
		c.lent.followCore(it.data)
	}
	if it.category != fromServer || it.client != 0 {
		return
	}
	if e := deviceEventOf(it.data); e.kind == xproto.KeyPress && c.lent.symbol(e.detail, 0).Char() != 0 {
		c.presses = append(c.presses, fleetingPress{e.detail, e.stamp, c.lent.keys[e.detail]})
	}
}

// since forgets the presses before a time, and gives the keys of the others.
func (c *courier) since(stamp uint32) (codes []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.presses = slices.DeleteFunc(c.presses, func(p fleetingPress) bool { return int32(p.stamp-stamp) < 0 })
	for _, p := range c.presses {
		codes = append(codes, p.code)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// meaning gives what a caught key meant when it was pressed.
func (c *courier) meaning(key *heldPress) keysym.Sym {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.presses, func(p fleetingPress) bool { return p.code == key.detail && p.stamp == key.stamp })
	if i < 0 {
		return keysym.None
	}
	var then keymap
	then.keys[key.detail] = c.presses[i].meaning
	c.presses = c.presses[i+1:]
	return then.symbol(key.detail, key.state)
}

// letGo hands a held click to the application, and after it the keys that waited.
func (r *recording) letGo(ctx context.Context, click *heldPress) error {
	if err := r.tap.catchUp(ctx); err != nil {
		return err
	}
	codes := r.courier.since(click.stamp)
	r.grabber.catchKeys(r.screen.root, codes, true)
	if err := r.release(ctx, click); err != nil {
		return err
	}
	if len(codes) == 0 {
		return r.grabber.sync(ctx)
	}
	m, err := r.screen.readKeymap()
	if err != nil {
		return err
	}
	spare := slices.DeleteFunc(m.layout(0).spare, func(code byte) bool { return slices.Contains(codes, code) })
	if len(spare) == 0 {
		return errors.New("the keyboard layout has no spare key")
	}
	own := spare[len(spare)-1]
	err = r.carry(ctx, own)
	// A key can still be caught while the grab is being taken off.
	r.grabber.catchKeys(r.screen.root, codes, false)
	return errors.Join(err, r.carry(ctx, own), r.screen.bind(map[byte][]keysym.Sym{own: nil}))
}

// carry delivers caught keys on a spare one of our own, until the application has taken all its input.
func (r *recording) carry(ctx context.Context, own byte) error {
	for {
		if err := errors.Join(
			r.screen.taken(ctx),
			r.grabber.sync(ctx),
			r.tap.catchUp(ctx),
		); err != nil ||
			len(r.grabber.caught) == 0 {
			return err
		}
		key := <-r.grabber.caught
		if err := r.screen.bind(map[byte][]keysym.Sym{own: {r.courier.meaning(key)}}); err != nil {
			return err
		}
		focus, err := xproto.GetInputFocus(r.screen.conn).Reply()
		if err != nil {
			return errDisconnected
		}
		// Real input would queue up behind the keys that still wait.
		event := xproto.KeyPressEvent{
			Detail:     xproto.Keycode(own),
			Time:       xproto.Timestamp(key.stamp),
			Root:       r.screen.root,
			Event:      focus.Focus,
			State:      key.state &^ (maskShift | maskCaps),
			SameScreen: true,
		}.Bytes()
		for _, event[0] = range []byte{xproto.KeyPress, xproto.KeyRelease} {
			xproto.SendEvent(r.screen.conn, false, xproto.SendEventDestItemFocus, 0, string(event))
		}
		if err := r.screen.sync(ctx); err != nil {
			return err
		}
		r.grabber.swallow(key.device)
	}
}
