package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/replay"
)

// stepPrompt is `run --step`.
type stepPrompt struct {
	out   io.Writer
	lines chan string
	// rest is set once the person has let the run go on by itself.
	rest bool
}

func newStepPrompt(cmd *cobra.Command) *stepPrompt {
	return &stepPrompt{out: cmd.ErrOrStderr(), lines: linesOf(cmd.InOrStdin())}
}

// linesOf reads on until the program ends, so that Ctrl-C need not wait for a line.
func linesOf(in io.Reader) chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			lines <- strings.ToLower(strings.TrimSpace(scanner.Text()))
		}
	}()
	return lines
}

var errEndedByPerson = errors.New("the person ended the run")

func (p *stepPrompt) pause(ctx context.Context, next replay.Preview) error {
	for !p.rest {
		say(p.out, "Next, %s: %s", placeOf(next.Position), next.Action)
		for _, line := range next.Explain() {
			say(p.out, "  %s", line)
		}
		fmt.Fprint(p.out, "Enter does it, l looks again, c does the rest, q stops: ")
		select {
		case <-ctx.Done():
			return ctx.Err()
		case answer, open := <-p.lines:
			switch {
			case !open || answer == "q":
				return errEndedByPerson
			case answer == "":
				return nil
			}
			p.rest = answer == "c"
		}
	}
	return nil
}
