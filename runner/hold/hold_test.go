package hold

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestATokenAdmitsOneConnectionAndTheHoldLeavesNothingBehind(t *testing.T) {
	home := t.TempDir()
	s, err := Listen(home, "run")
	if err != nil {
		t.Fatal(err)
	}
	first := s.ticket
	if info, err := os.Stat(filepath.Dir(first.Socket)); err != nil ||
		info.Mode().Perm()&0o077 != 0 && os.Getuid() >= 0 {
		t.Errorf("the socket's folder is not private: %v", err)
	}
	c, err := Dial(t.Context(), home, "run")
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, token := range []string{first.Token, ""} {
		if _, err := dial(t.Context(), ticket{first.Socket, token}); err == nil {
			t.Errorf("the token %q was admitted", token)
		}
	}
	go func() { call := <-s.Calls; call.Reply <- Reply{Proposal: string(call.Op)} }()
	if reply, err := c.Ask(t.Context(), Request{Op: Click}); err != nil || reply.Proposal != "click" {
		t.Errorf("got %+v, %v", reply, err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	_, asked := c.Ask(t.Context(), Request{Op: Viewport})
	_, dialled := Dial(t.Context(), home, "run")
	if _, err := os.Stat(
		filepath.Dir(first.Socket),
	); !errors.Is(asked, ErrNotHeld) || !errors.Is(dialled, ErrNotHeld) ||
		err == nil {
		t.Errorf("after the hold: %v, %v, %v", asked, dialled, err)
	}
}
