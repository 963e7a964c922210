package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/teach/edit"
	"github.com/reprise/reprise/tui"
	"github.com/reprise/reprise/verifier/contract"
)

// askOpenQuestions asks those of a bundle or a contract's file, if a person is at the terminal.
func askOpenQuestions(cmd *cobra.Command, path, reason string) error {
	if !tui.IsTerminal(os.Stdin, os.Stderr) {
		return nil
	}
	draft, err := edit.Open(path, contract.Consent(reason))
	if err != nil {
		return err
	}
	// The Ctrl-C that ends a recording is no answer.
	console := tui.NewConsole(context.WithoutCancel(cmd.Context()), os.Stdin, os.Stderr)
	return interview{draft: draft, out: cmd.ErrOrStderr(), ask: console.Ask}.run()
}

// interview puts a draft's open questions to a person, and saves each answer at once.
type interview struct {
	draft *edit.Draft
	out   io.Writer
	ask   func(prompt string) (answer string, answered bool, err error)
}

func (v interview) run() error {
	var asked []string
	for {
		// One answer may settle other questions, or raise them.
		open := v.draft.Questions()
		next := slices.IndexFunc(open, func(q contract.Asked) bool { return !slices.Contains(asked, q.ID) })
		if next < 0 {
			return nil
		}
		asked = append(asked, open[next].ID)
		if goOn, err := v.put(open[next]); !goOn || err != nil {
			return err
		}
	}
}

// put asks one question until it is answered or passed over. It reports whether the person wants to go on.
func (v interview) put(q contract.Asked) (goOn bool, err error) {
	say(v.out, "\n%s", q)
	for {
		typed, answered, err := v.ask(fmt.Sprintf("Answer 1 to %d, or Enter to leave it open: ", len(q.Answers)))
		if typed == "" {
			return answered, err
		}
		choice := contract.Choice{Question: q.ID}
		choice.Answer, _ = strconv.Atoi(typed) // Anything else is no answer that the question has.
		refusal := v.draft.Answer(choice, "")
		if needed, ok := errors.AsType[*bundles.TextNeededError](refusal); ok {
			if typed, answered, err = v.ask(words.Printable("The text in place of {" + needed.Param + "}: ")); !answered {
				return false, err
			}
			refusal = v.draft.Answer(choice, typed)
		}
		if refusal == nil {
			return true, v.draft.Save()
		}
		say(v.out, "  That will not do: %v.", refusal)
	}
}
