//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/keysym"
)

const (
	// An application looks a key up when it handles it, so a borrowed key keeps its meaning until then.
	// borrowLimit is how long a busy one gets, and borrowGuess one that cannot say when it has.
	borrowLimit = 10 * time.Second
	borrowGuess = 100 * time.Millisecond
)

func (s *sender) text(ctx context.Context, text backends.Text) error {
	var symbols []keysym.Sym
	for _, r := range text {
		symbols = append(symbols, keysym.Of(r))
	}
	return s.keys(ctx, symbols, nil)
}

func (s *sender) chord(ctx context.Context, c backends.Chord) error {
	var modifiers []keysym.Sym
	for i, mods := range []backends.Modifiers{backends.Ctrl | backends.Primary, backends.Alt, backends.Shift, backends.Meta} {
		if c.Mods&mods != 0 {
			modifiers = append(modifiers, []keysym.Sym{keysym.Ctrl, keysym.Alt, keysym.Shift, keysym.Super}[i])
		}
	}
	return s.keys(ctx, []keysym.Sym{keysym.OfKey(c.Key)}, modifiers)
}

// keys types symbols with modifiers held. Caps Lock is off meanwhile, and a symbol that the layout
// lacks borrows a spare key.
func (s *sender) keys(ctx context.Context, symbols, modifiers []keysym.Sym) error {
	m, err := s.readKeymap()
	if err != nil {
		return err
	}
	state, err := s.readLocks()
	if err != nil {
		return err
	}
	const caseLocks = maskCaps | maskShift | maskAltGr
	l := m.layout(state &^ caseLocks)
	loans := s.loans(m)
	if slices.ContainsFunc(symbols, l.lacks) {
		for code := range loans {
			m.keys[code] = nil
		}
		l = m.layout(state &^ caseLocks)
	}
	var held []byte
	for _, modifier := range modifiers {
		key, ok := l.strokes[modifier]
		if !ok {
			return fmt.Errorf("the keyboard layout lacks the modifier key %#x", uint32(modifier))
		}
		held = append(held, key.code)
	}
	if len(l.spare) == 0 && slices.ContainsFunc(symbols, l.lacks) {
		return errors.New("the keyboard layout lacks a character, and has no spare key to type it with")
	}
	if locks := byte(state) & caseLocks; locks != 0 {
		s.lock(locks, 0)
		defer s.lock(locks, locks)
	}
	for len(symbols) > 0 && err == nil {
		symbols, err = s.batch(ctx, l, symbols, held, loans)
	}
	return err
}

// batch types as many symbols as the spare keys allow, two on each, and returns the rest.
func (s *sender) batch(
	ctx context.Context,
	l layout,
	symbols []keysym.Sym,
	held []byte,
	loans map[byte][]keysym.Sym,
) (rest []keysym.Sym, err error) {
	lent, keys := map[keysym.Sym]stroke{}, map[byte][]keysym.Sym{}
	var strokes []stroke
	for _, symbol := range symbols {
		key, ok := l.strokes[symbol]
		if !ok {
			key, ok = lent[symbol]
		}
		if !ok {
			shift, canShift := l.strokes[keysym.Shift]
			if len(lent) == 2*len(l.spare) || len(lent) == len(l.spare) && !canShift {
				break
			}
			key.code = l.spare[len(lent)%len(l.spare)]
			if len(lent) >= len(l.spare) {
				key.held = []byte{shift.code}
			}
			lent[symbol] = key
			keys[key.code] = append(keys[key.code], symbol)
		}
		strokes = append(strokes, key)
	}
	if len(keys) > 0 {
		if err := s.borrow(keys); err != nil {
			return nil, err
		}
	}
	for _, key := range strokes {
		if err = ctx.Err(); err != nil {
			break
		}
		s.strike(slices.Concat(held, key.held, []byte{key.code}))
	}
	if len(keys) > 0 ||
		slices.ContainsFunc(strokes, func(key stroke) bool { _, lent := loans[key.code]; return lent }) {
		err = errors.Join(err, s.taken(ctx))
	}
	return symbols[len(strokes):], err
}

// strike presses keys in order and releases them in reverse. Nothing can interrupt it.
func (s *sender) strike(codes []byte) {
	for _, code := range codes {
		s.emit(xproto.KeyPress, code)
	}
	for _, code := range slices.Backward(codes) {
		s.emit(xproto.KeyRelease, code)
	}
}

// taken waits until the application has looked up the keys that it was sent.
func (s *Screen) taken(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, borrowLimit)
	defer cancel()
	err := s.drain(limited)
	if errors.Is(err, errNoPing) {
		return pause(ctx, borrowGuess)
	}
	if err != nil {
		return fmt.Errorf("the application did not take the text: %w", err)
	}
	return nil
}

// freeKeys makes sure that no modifier changes the meaning of our input. It releases those that a
// killed program left down, and the first time any other key too, which has no effect on one under a person's finger.
func (s *sender) freeKeys() error {
	// The server drops the release of a key that is up. It still makes XTEST's keyboard the current
	// one, whose layout can differ from the real keyboard's and is the one that counts.
	s.fake(xproto.KeyRelease, byte(s.setup.MinKeycode), backends.Point{})
	const modifiers = maskShift | maskCtrl | maskAlt | maskSuper | maskAltGr
	for try := 0; ; try++ {
		state, err := s.ask(request(s.opcodes[extKeys], xkbGetState, coreKeyboard))
		if err != nil {
			return errDisconnected
		}
		if pressed := state[9]; pressed&modifiers == 0 && s.swept {
			return nil
		}
		s.swept = true
		if try > 0 {
			return errors.New("a modifier key is held down")
		}
		down, err := xproto.QueryKeymap(s.conn).Reply()
		if err != nil {
			return errDisconnected
		}
		for code := range 8 * len(down.Keys) {
			if down.Keys[code/8]&(1<<(code%8)) != 0 {
				s.fake(xproto.KeyRelease, byte(code), backends.Point{})
			}
		}
	}
}
