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

// Confirm asks a question on a terminal, and is true only for a yes. It is for a program's last question.
func Confirm(ctx context.Context, in, out *os.File, question string) (bool, error) {
	answer, _, err := NewConsole(ctx, in, out).Ask(question + " [y/N] ")
	answer = strings.ToLower(answer)
	return answer == "y" || answer == "yes", err
}

// Console asks questions on a terminal. Whatever is typed before the first shows is dropped. It goes on reading
// the terminal, so it is for a program's last questions.
type Console struct {
	in, out *os.File
	keys    keyboard
	begun   bool
}

// NewConsole makes a console, which reads nothing until it is first asked to.
func NewConsole(ctx context.Context, in, out *os.File) *Console {
	return &Console{in: in, out: out, keys: keyboard{ctx, make(chan byte)}}
}

// Show prints a question and its numbered answers, broken at the terminal's edge.
func (c *Console) Show(question string, answers []string) {
	const usualWidth = 80
	width, _, err := term.GetSize(int(c.out.Fd()))
	if err != nil || width == 0 {
		width = usualWidth
	}
	fmt.Fprintf(c.out, "\n%s\n", strings.Join(questionLines(question, answers, width), "\n"))
}

// Ask reads a line after a prompt. It is not answered if the person presses Ctrl-C or Ctrl-D.
func (c *Console) Ask(prompt string) (answer string, answered bool, err error) {
	cooked, err := term.MakeRaw(int(c.in.Fd()))
	if err != nil {
		return "", false, err
	}
	defer func() { _ = term.Restore(int(c.in.Fd()), cooked) }() // If that fails, nothing more can be done.
	if !c.begun {
		c.begun = true
		go c.keys.fill(c.in)
		if !c.keys.drain() {
			return "", false, nil
		}
	}
	console := struct {
		io.Reader
		io.Writer
	}{c.keys, c.out}
	answer, err = term.NewTerminal(console, prompt).ReadLine()
	if errors.Is(err, io.EOF) {
		_, err = fmt.Fprint(c.out, "\r\n")
		return "", false, err
	}
	return strings.TrimSpace(answer), err == nil, err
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
