package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/verifier"
)

// Text is a result in words. Any part may be empty.
type Text struct {
	// Headline says where the run stopped.
	Headline string
	// Finding says what happened, Written what is known of the database, and Next what to do.
	Finding, Written, Next string
}

// Result words what came of an item.
func Result(r *replay.Result) Text {
	return Text{Headline: r.Headline(), Finding: r.Finding, Written: r.Written, Next: r.Next}
}

// Reason is the text in one paragraph, without the advice.
func (t Text) Reason() string {
	if t.Headline == "" {
		return t.body()
	}
	return t.Headline + ". " + t.body()
}

// Lines is the text as a person reads it: where the run stopped, what happened and what to do.
func (t Text) Lines() []string {
	lines := []string{t.Headline, t.body(), t.Next}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (t Text) body() string { return strings.TrimSpace(t.Finding + " " + t.Written) }

// Reversal tells of an earlier write that its recheck did not confirm.
func Reversal(late *verifier.Rechecked) string {
	return fmt.Sprintf("An earlier write is now %s: %s %s", late.Verdict, late.Summary(), late.Aftermath())
}
