package agent

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"
)

// Task is one thing to do on a desktop.
type Task struct {
	ID          string `json:"id"`
	Domain      string `json:"domain"`
	Instruction string `json:"instruction"`
	// File is the task's definition, for the environment's own set-up and scoring. A built-in task has none.
	File string `json:"file,omitempty"`
}

// Observation is all that an agent is told at one turn.
type Observation struct {
	Instruction string
	// Handover says what a replay did before it stopped. It is empty for an agent that starts the task.
	Handover string
	// Turns are the agent's own so far.
	Turns []Turn
	// Screen is the whole screen just now. Actions are in its pixels.
	Screen image.Image
}

// Turn is an action, and why it was not done if it was not.
type Turn struct {
	Action  Action
	Refusal string
}

// Kind is what an action does.
type Kind string

// The kinds of action.
const (
	Click       Kind = "left_click"   // At
	DoubleClick Kind = "double_click" // At
	RightClick  Kind = "right_click"  // At
	Drag        Kind = "drag"         // At, To
	Scroll      Kind = "scroll"       // At, Notches
	Type        Kind = "type"         // Text
	Key         Kind = "key"          // Text, such as "ctrl+s" or "enter"
	Wait        Kind = "wait"
	Done        Kind = "done"
	GiveUp      Kind = "give_up" // the task cannot be done
)

// Kinds lists every kind of action.
var Kinds = []Kind{Click, DoubleClick, RightClick, Drag, Scroll, Type, Key, Wait, Done, GiveUp}

// Action is what an agent wants done next.
type Action struct {
	Kind   Kind
	At, To image.Point
	// Notches turns the wheel. Positive is down.
	Notches int
	Text    string
	// Note is the agent's own, and comes back to it in Turns.
	Note string
}

// Usage counts the tokens of one call to a model.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

// Total is the input and the output together.
func (u Usage) Total() int { return u.Input + u.Output }

// Agent chooses actions. It keeps nothing between turns.
type Agent interface {
	// Worst is the most that Act can use on an observation. That much is reserved before each call.
	Worst(Observation) Usage
	// Act calls its model exactly once. The usage is zero when the reply gave none.
	Act(context.Context, Observation) (Action, Usage, error)
}

var (
	// ErrBilling marks a call that was refused for lack of credit.
	ErrBilling = errors.New("billing error")
	// ErrPassing marks a failure after which another call may succeed.
	ErrPassing = errors.New("passing failure")
)

// BusyError is a passing failure that comes from the service's load or its limit on the rate of calls.
type BusyError struct {
	// Wait is how long the service asks for, or zero.
	Wait time.Duration
}

func (e *BusyError) Error() string { return "the service is busy" }

func (e *BusyError) Unwrap() error { return ErrPassing }

func (a Action) String() string {
	switch a.Kind {
	case Click, DoubleClick, RightClick:
		return fmt.Sprint(a.Kind, " ", a.At)
	case Drag:
		return fmt.Sprint(a.Kind, " ", a.At, " to ", a.To)
	case Scroll:
		return fmt.Sprint(a.Kind, " ", a.Notches, " at ", a.At)
	case Type, Key:
		return fmt.Sprintf("%s %q", a.Kind, a.Text)
	}
	return string(a.Kind)
}
