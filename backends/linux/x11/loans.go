//go:build linux

package x11

import (
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends/internal/keysym"
)

// loanTime is how long after the last input borrowed keys are given back. Every program reloads the
// layout then, and a window manager that is doing so holds a click back: Openbox for about 65 ms.
const loanTime = time.Second

// A loan is a key's code and its plain symbol. The root window lists them, so that the keys of a run
// that was killed are spare again for the next.
const loanSize = 5

// loans gives the keys that are borrowed, and that nobody has given another meaning since.
func (s *Screen) loans(m *keymap) map[byte][]keysym.Sym {
	keys := map[byte][]keysym.Sym{}
	for loan := range slices.Chunk(s.property(s.root, s.atoms.loans)(), loanSize) {
		if len(loan) == loanSize && m.symbol(loan[0], 0) == keysyms(loan[1:])[0] {
			keys[loan[0]] = nil
		}
	}
	return keys
}

// borrow gives spare keys a meaning until the input pauses.
func (s *sender) borrow(keys map[byte][]keysym.Sym) error {
	m, err := s.readKeymap()
	if err != nil {
		return err
	}
	var list []byte
	for code := range s.loans(m) {
		list = order.AppendUint32(append(list, code), uint32(m.symbol(code, 0)))
	}
	for code, symbols := range keys {
		list = order.AppendUint32(append(list, code), uint32(symbols[0]))
	}
	xproto.ChangeProperty(
		s.conn,
		xproto.PropModeReplace,
		s.root,
		s.atoms.loans,
		xproto.AtomCardinal,
		8,
		uint32(len(list)),
		list,
	)
	if s.repayment == nil {
		s.repayment = time.AfterFunc(loanTime, func() {
			_ = s.sending.take(context.Background()) // fails only when its context ends
			defer s.sending.leave()
			s.repay()
		})
	}
	return s.bind(keys)
}

// repay gives the borrowed keys back. Its caller has the turn to send. What it cannot give back stays listed.
func (s *Screen) repay() {
	if s.repayment == nil {
		return
	}
	s.repayment.Stop()
	s.repayment = nil
	select {
	case <-s.done:
		return
	default:
	}
	m, err := s.readKeymap()
	if err != nil {
		return
	}
	if keys := s.loans(m); len(keys) == 0 || s.bind(keys) == nil {
		_ = xproto.DeletePropertyChecked(s.conn, s.root, s.atoms.loans).Check() // a stale list matches no key
	}
}
