package tui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// IsTerminal reports whether a person can be asked through these files.
func IsTerminal(in, out *os.File) bool {
	return term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd()))
}

// Confirm asks a question on a terminal, and is true only for a yes. Whatever is typed before the
// question shows is dropped. It goes on reading in, so it is for a program's last question.
func Confirm(ctx context.Context, in, out *os.File, question string) (bool, error) {
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return false, err
	}
	defer func() { _ = term.Restore(int(in.Fd()), cooked) }() // If that fails, nothing more can be done.
	keys := keyboard{ctx, make(chan byte)}
	go keys.fill(in)
	if !keys.drain() {
		return false, nil
	}
	console := struct {
		io.Reader
		io.Writer
	}{keys, out}
	answer, err := term.NewTerminal(console, question+" [y/N] ").ReadLine()
	if errors.Is(err, io.EOF) {
		_, err = fmt.Fprint(out, "\r\n")
		return false, err
	}
	if err != nil {
		return false, err
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", nil
}

// keyboard is a terminal's input, byte by byte.
type keyboard struct {
	ctx   context.Context
	bytes chan byte
}

func (t keyboard) fill(in io.Reader) {
	defer close(t.bytes)
	buffered := bufio.NewReader(in)
	for {
		b, err := buffered.ReadByte()
		if err != nil {
			return
		}
		t.bytes <- b
	}
}

// drain drops keys until there has been a pause. It is false after Ctrl-C.
func (t keyboard) drain() bool {
	const interrupt = 3
	for {
		select {
		case b, open := <-t.bytes:
			if !open || b == interrupt {
				return false
			}
		case <-t.ctx.Done():
			return false
		case <-time.After(pause):
			return true
		}
	}
}

func (t keyboard) Read(p []byte) (int, error) {
	select {
	case b, open := <-t.bytes:
		if open {
			return copy(p, []byte{b}), nil
		}
	case <-t.ctx.Done():
	}
	return 0, io.EOF
}
