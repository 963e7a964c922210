package tui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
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
	defer term.Restore(int(in.Fd()), cooked) //nolint:errcheck // Nothing more can be done for the terminal.
	keys := typed{ctx, make(chan byte)}
	go keys.fill(in)
	if !keys.drain() {
		return false, nil
	}
	answer, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, out}, question+" [y/N] ").ReadLine()
	if errors.Is(err, io.EOF) {
		_, err = fmt.Fprint(out, "\r\n")
		return false, err
	}
	return err == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), err
}

// typed is a terminal's input, byte by byte.
type typed struct {
	ctx   context.Context
	bytes chan byte
}

func (t typed) fill(in io.Reader) {
	defer close(t.bytes)
	for buffered := bufio.NewReader(in); ; {
		b, err := buffered.ReadByte()
		if err != nil {
			return
		}
		t.bytes <- b
	}
}

// drain drops keys until there has been a pause. It is false after Ctrl-C.
func (t typed) drain() bool {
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

func (t typed) Read(p []byte) (int, error) {
	select {
	case b, open := <-t.bytes:
		if open {
			return copy(p, []byte{b}), nil
		}
	case <-t.ctx.Done():
	}
	return 0, io.EOF
}
