package main

import (
	"context"
	"errors"
	"fmt"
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

func personIsThere() bool { return tui.IsTerminal(os.Stdin, os.Stderr) }

// askOpenQuestions asks those of a bundle or a contract's file, if a person is at the terminal.
func askOpenQuestions(cmd *cobra.Command, path, reason string) error {
	if !personIsThere() {
		return nil
	}
	ctx := context.WithoutCancel(cmd.Context()) // The Ctrl-C that ends a recording is no answer.
	draft, err := openDraft(ctx, path, reason)
	if err != nil {
		return err
	}
	return interview{draft: draft, console: tui.NewConsole(ctx, os.Stdin, os.Stderr)}.run()
}

// askNewQuestions is askOpenQuestions for what has just been made, and printed without its questions.
func askNewQuestions(cmd *cobra.Command, path string, questions []contract.Asked) error {
	if !personIsThere() || len(questions) == 0 {
		return nil
	}
	say(
		cmd.ErrOrStderr(),
		"\nReprise has %s. Ctrl-C leaves the rest for later.",
		words.Count(len(questions), "question"),
	)
	if err := askOpenQuestions(cmd, path, ""); err != nil {
		return err
	}
	say(cmd.ErrOrStderr(), "\n`reprise edit %s` shows the result, and asks whatever is still open.", path)
	return nil
}

// questioner is a terminal at which a person answers.
type questioner interface {
	Show(question string, answers []string)
	Ask(prompt string) (answer string, answered bool, err error)
}

// interview puts a draft's open questions to a person, and saves each answer at once.
type interview struct {
	draft   *edit.Draft
	console questioner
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
	v.console.Show(q.ID+": "+q.Text, q.Answers)
	for {
		typed, answered, err := v.console.Ask("Its number, or Enter to leave it open: ")
		if typed == "" {
			return answered, err
		}
		choice := contract.Choice{Question: q.ID}
		choice.Answer, _ = strconv.Atoi(typed) // Anything else is no answer that the question has.
		refusal := v.draft.Answer(choice, "")
		if needed, ok := errors.AsType[*bundles.TextNeededError](refusal); ok {
			typed, answered, err = v.console.Ask("The text in place of {" + needed.Param + "}: ")
			if !answered {
				return false, err
			}
			refusal = v.draft.Answer(choice, typed)
		}
		if refusal == nil {
			return true, v.draft.Save()
		}
		v.console.Show(fmt.Sprintf("That was not taken: %v.", refusal), nil)
	}
}
