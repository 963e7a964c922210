package bundles

import (
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/strictyaml"
)

// Action is what a step does. It is spelt as the step's key.
type Action string

// The actions.
const (
	Click       Action = "click"
	DoubleClick Action = "double_click"
	RightClick  Action = "right_click"
	Expand      Action = "expand"
	Drag        Action = "drag"
	Scroll      Action = "scroll"
	Type        Action = "type"
	Choose      Action = "choose"
	Check       Action = "check"
	Press       Action = "press"
	WaitFor     Action = "wait_for"
	Read        Action = "read"
	HandOver    Action = "hand_over"
)

// Unchecked is the value of Saves for a save that no contract describes.
const Unchecked = "unchecked"

// Step is one action, with what must hold before and after it.
type Step struct {
	// If makes the step conditional on something being on screen. A step that is conditional on a
	// dialog runs whenever that dialog is in the way.
	If *Target `yaml:"if" json:"if,omitempty"`

	Click       *Target `yaml:"click" json:"click,omitempty"`
	DoubleClick *Target `yaml:"double_click" json:"double_click,omitempty"`
	RightClick  *Target `yaml:"right_click" json:"right_click,omitempty"`
	// Expand clicks a section or tree row, unless it is open already.
	Expand *Target `yaml:"expand" json:"expand,omitempty"`
	Drag   *Target `yaml:"drag" json:"drag,omitempty"`
	To     *Target `yaml:"to" json:"to,omitempty"`
	Scroll *Target `yaml:"scroll" json:"scroll,omitempty"`
	// Down and Right are wheel notches, negative for up and left.
	Down   int             `yaml:"down" json:"down,omitempty"`
	Right  int             `yaml:"right" json:"right,omitempty"`
	Type   *Value          `yaml:"type" json:"type,omitempty"`
	Choose *Value          `yaml:"choose" json:"choose,omitempty"`
	Check  *Value          `yaml:"check" json:"check,omitempty"`
	Press  *backends.Chord `yaml:"press" json:"press,omitempty"`
	// Into is the field to fill, or what must have the focus for a key. Keys go to the main window
	// when it is absent.
	Into    *Target `yaml:"into" json:"into,omitempty"`
	WaitFor *Target `yaml:"wait_for" json:"wait_for,omitempty"`
	Read    *Target `yaml:"read" json:"read,omitempty"`
	// HandOver waits for a person while something shows, such as the field for a second factor.
	HandOver *Target `yaml:"hand_over" json:"hand_over,omitempty"`
	// As names the output that Read fills.
	As string `yaml:"as" json:"as,omitempty"`

	// Each names a list parameter. Steps in a row that name one are a loop, which runs for each of its items.
	Each string `yaml:"each" json:"each,omitempty"`
	// SkipFirst leaves the step out for the first item, as suits a form that opens with one blank line.
	SkipFirst bool `yaml:"skip_first" json:"skip_first,omitempty"`

	// Was is the target as it was recorded, once a repair has changed it. Later repairs find the
	// step's recorded screen by it.
	Was *Target `yaml:"was" json:"was,omitempty"`

	// Transient marks a field that no longer holds its value at the save, such as a search box.
	Transient bool `yaml:"transient" json:"transient,omitempty"`
	// Identity is read just before the action. It says which record, form or dialog is on screen.
	Identity Band `yaml:"identity" json:"identity,omitempty"`
	// Saves names the contract file that the step's write must meet, or is Unchecked. Steps in a row
	// that name one file are one save, such as a button and its confirmation.
	Saves string `yaml:"saves" json:"saves,omitempty"`
	// Expect is what shows after the action, and ExpectGone what no longer does.
	Expect     *Target `yaml:"expect" json:"expect,omitempty"`
	ExpectGone *Target `yaml:"expect_gone" json:"expect_gone,omitempty"`
	// Timeout is how many seconds the step may wait, even on a screen that has stopped changing.
	Timeout int `yaml:"timeout" json:"timeout,omitempty"`
}

// actions lists the actions that the step has keys for. A valid step has one.
func (s *Step) actions() []Action {
	var found []Action
	for _, a := range []struct {
		action Action
		set    bool
	}{
		{Click, s.Click != nil}, {DoubleClick, s.DoubleClick != nil}, {RightClick, s.RightClick != nil},
		{Expand, s.Expand != nil}, {Drag, s.Drag != nil}, {Scroll, s.Scroll != nil},
		{Type, s.Type != nil}, {Choose, s.Choose != nil}, {Check, s.Check != nil}, {Press, s.Press != nil},
		{WaitFor, s.WaitFor != nil}, {Read, s.Read != nil}, {HandOver, s.HandOver != nil},
	} {
		if a.set {
			found = append(found, a.action)
		}
	}
	return found
}

// Action is what a valid step does.
func (s *Step) Action() Action { return s.actions()[0] }

// Target is the element that the step acts on. It is nil for keys that go to the main window.
func (s *Step) Target() *Target {
	return first(
		s.Click,
		s.DoubleClick,
		s.RightClick,
		s.Expand,
		s.Drag,
		s.Scroll,
		s.WaitFor,
		s.Read,
		s.HandOver,
		s.Into,
	)
}

// Aimed returns the step with another target.
func (s Step) Aimed(t *Target) Step {
	old := s.Target()
	for _, slot := range []**Target{&s.Click, &s.DoubleClick, &s.RightClick, &s.Expand, &s.Drag, &s.Scroll, &s.WaitFor, &s.Read, &s.HandOver, &s.Into} {
		if *slot == old && old != nil {
			*slot = t
		}
	}
	return s
}

// Value is what the step puts into a field, or nil.
func (s *Step) Value() *Value { return first(s.Type, s.Choose, s.Check) }

// Dismisses reports whether the step is conditional on a dialog and does not save.
func (s *Step) Dismisses() bool {
	return s.If != nil && s.If.Role == backends.RoleDialog && s.Saves == ""
}

func first[T any](choices ...*T) *T {
	for _, c := range choices {
		if c != nil {
			return c
		}
	}
	return nil
}

// Lines writes the step as an item of a YAML list.
func (s *Step) Lines(indent string) []string {
	lines := strictyaml.Pairs(*s)
	for i := range lines {
		mark := "  "
		if i == 0 {
			mark = "- "
		}
		lines[i] = indent + mark + lines[i]
	}
	return lines
}

// String says what the step does. It names parameters and never holds their values.
func (s Step) String() string {
	t := s.Target()
	var text string
	switch action := s.Action(); action {
	case DoubleClick:
		text = fmt.Sprint("double-click ", t)
	case RightClick:
		text = fmt.Sprint("right-click ", t)
	case Drag:
		text = fmt.Sprint("drag ", t, " to ", s.To)
	case Type:
		text = fmt.Sprint("type ", s.Type)
		if t != nil {
			text += fmt.Sprint(" into ", t)
		}
	case Choose:
		text = fmt.Sprint("choose ", s.Choose, " in ", t)
	case Check:
		text = fmt.Sprint("set ", t, " to ", s.Check)
	case Press:
		text = fmt.Sprint("press ", s.Press)
		if t != nil {
			text += fmt.Sprint(" in ", t)
		}
	case WaitFor:
		text = fmt.Sprint("wait for ", t)
	case HandOver:
		text = fmt.Sprint("wait for a person at ", t)
	case Read:
		text = fmt.Sprint("read ", t, " as ", s.As)
	default:
		text = fmt.Sprint(action, " ", t)
	}
	if s.If != nil {
		text += fmt.Sprint(", if ", s.If, " shows")
	}
	if s.Each != "" {
		text += ", for each of {" + s.Each + "}"
	}
	if s.SkipFirst {
		text += " but the first"
	}
	return text
}

// Opens reports whether the step only shows a tab or a section, and so can be done any number of times.
func (s *Step) Opens() bool {
	return s.Saves == "" && (s.Expand != nil || s.Click != nil && s.Click.Role == backends.RoleTab)
}
