package evals

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"
	"unicode"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/evals/agent"
)

// Ending is how an agent's work ended.
type Ending string

// The endings. None of them says that the task succeeded.
const (
	Finished Ending = "done"
	GaveUp   Ending = "gave_up"
	Limited  Ending = "limit"
	Failed   Ending = "error"
)

// Pace is how an agent may work.
type Pace struct {
	// Turns is the most actions on one task, and Settle how long the screen gets to answer each.
	Turns  int
	Settle time.Duration
}

// ArenaPace is that of Windows Agent Arena's own runner, with which its published scores were taken.
var ArenaPace = Pace{Turns: 15, Settle: 3 * time.Second}

const (
	// maxFailures is how many calls in a row may fail for a passing reason.
	maxFailures = 3
	// firstPause is the least wait after such a failure, and doubles with each. No wait is over longestPause.
	firstPause   = time.Second
	longestPause = 2 * time.Minute
)

// pauseAfter is how long to wait after the nth failure in a row, from zero.
func pauseAfter(err error, nth int) time.Duration {
	pause := firstPause << nth
	if busy, ok := errors.AsType[*agent.BusyError](err); ok {
		pause = max(pause, busy.Wait)
	}
	return min(pause, longestPause)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// take does an action. Input of unknown fate is an error that ends the work, since the agent might send it again.
func take(ctx context.Context, guest *waa.Guest, action agent.Action, screen image.Rectangle) (agent.Turn, error) {
	inputs, refusal := inputsFor(action, screen)
	for i, in := range inputs {
		refusal = guest.Send(ctx, in)
		if refusal != nil && (i > 0 || backends.MaybeSent(refusal)) {
			return agent.Turn{
					Action: action,
				}, fmt.Errorf("the action %.100s may or may not have arrived: %w",
					action, refusal)
		} else if refusal != nil {
			break
		}
	}
	if refusal != nil {
		return agent.Turn{Action: action, Refusal: refusal.Error()}, nil
	}
	return agent.Turn{Action: action}, nil
}

func inputsFor(a agent.Action, screen image.Rectangle) ([]backends.Input, error) {
	at := backends.Point(a.At)
	var in backends.Input
	switch a.Kind {
	case agent.Wait:
		return nil, nil
	case agent.Type:
		return typing(a.Text)
	case agent.Key:
		var chord backends.Chord
		if err := chord.UnmarshalText([]byte(a.Text)); err != nil {
			return nil, err
		}
		return []backends.Input{chord}, nil
	case agent.Click, agent.DoubleClick:
		in = backends.Click{At: at, Double: a.Kind == agent.DoubleClick}
	case agent.RightClick:
		in = backends.Click{At: at, Button: backends.Right}
	case agent.Drag:
		in = backends.Drag{From: at, To: backends.Point(a.To)}
	case agent.Scroll:
		in = backends.Scroll{At: at, DY: max(-bundles.MaxNotches, min(a.Notches, bundles.MaxNotches))}
	default:
		return nil, fmt.Errorf("the action is not one of %v", agent.Kinds)
	}
	if !a.At.In(screen) || a.Kind == agent.Drag && !a.To.In(screen) {
		return nil, errors.New("the action needs a point on the screen")
	}
	return []backends.Input{in}, nil
}

// typing presses Enter and Tab where text has them.
func typing(text string) (inputs []backends.Input, err error) {
	keys := map[byte]backends.Key{'\n': backends.Enter, '\t': backends.Tab}
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		end := strings.IndexFunc(text, unicode.IsControl)
		if end < 0 {
			return append(inputs, backends.Text(text)), nil
		}
		if keys[text[end]] == "" {
			return nil, errors.New("the text holds a control character")
		}
		if end > 0 {
			inputs = append(inputs, backends.Text(text[:end]))
		}
		inputs = append(inputs, backends.Chord{Key: keys[text[end]]})
		text = text[end+1:]
	}
	return inputs, nil
}
