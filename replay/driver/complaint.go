package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// promptAnswer is how soon a desktop application objects to what is on a form. A later complaint may be that it has
// given up waiting for its server, which then still writes.
const promptAnswer = 3 * time.Second

var (
	objects   = lexicon.Pattern(`\b{objection}\b`)
	undecided = lexicon.Pattern(`\b{undecided}\b`)
	accepts   = lexicon.Pattern(`\b{accepted}\b`)
)

// Complaint is what the application said, in a way that the flow was not taught, when a form was submitted.
type Complaint struct {
	// Text is what it said.
	Text string
	// InDialog is set for a message that is in a dialog of its own.
	InDialog bool
	// Marked is set when the application presents it as an error, and Worded when it reads like one.
	Marked, Worded bool
	// Submitted is when the form was.
	Submitted time.Time
}

// Stop is the stop for a complaint that is a rejection.
func (c *Complaint) Stop() *Stop { return refusal(nil, c.Text) }

// Note is a sentence, after a space, that quotes the complaint.
func (c *Complaint) Note() string { return fmt.Sprintf(" The application says: %.1000q.", c.Text) }

func refusal(dialog *bundles.Target, text string) *Stop {
	return Stopf(Rejected, dialog, "The application refused the record: %.1000q.", text)
}

// Standing is how far the application's state shows that it has turned a submitted form down.
type Standing int

// The standings. None of them says that nothing was written, which only the database can.
const (
	// Open means that the form may have been taken, or may yet be.
	Open Standing = iota
	// Returned means that the application is idle, and has handed the form back as it was filled.
	Returned
	// Answered means that besides, a page has sent nothing or has had its server's answer.
	Answered
)

// Submission is the last input that may have submitted a form, and what the application made of it.
type Submission struct {
	backend backends.Backend
	view    *view
	input   *input
	form    *form
	item    *item

	// step was done on the screen before, at a time, with some fields filled. The screen is nil until there is one.
	step   bundles.Step
	before *target.Screen
	at     time.Time
	fields []field
	// inputs is how many had been sent once it, and any confirmation of it, was done.
	inputs int
}

// during does a step's action, and notes it if it may submit a form. An answer to the application's question about
// the form, such as a confirmation, belongs to the same submission.
func (s *Submission) during(step *bundles.Step, el element, act func() (bool, error)) (acted bool, err error) {
	root := &el.screen.Nodes[el.screen.Root(el.index)]
	confirms := step.Sends() && s.current() && root.Role == backends.RoleDialog && s.before.Find(root.Ref) < 0
	submits := step.Sends() || step.Value() == nil && len(s.form.fields) > 0
	goesOn := step.Dismisses() && s.current()
	at := time.Now()
	fields := slices.Clone(s.form.fields)
	acted, err = act()
	if goesOn {
		s.inputs = s.input.sent.count
	}
	if !acted || !submits || step.Dismisses() {
		return acted, err
	}
	if !confirms {
		s.step = *step
		s.before = el.screen
		s.fields = fields
	}
	s.at = at
	s.inputs = s.input.sent.count
	return acted, err
}

// current reports whether a form has been submitted, with no input since.
func (s *Submission) current() bool { return s.before != nil && s.inputs == s.input.sent.count }

// AwaitWrites waits for a page's server to answer what the page has sent it. To leave sooner could cut that off.
func (s *Submission) AwaitWrites(ctx context.Context) {
	if s.before != nil {
		s.view.awaitRequests(ctx, s.at, stepTimeout, func(a backends.Activity) bool { return a.Writing })
	}
}

// Complaint finds what a screen says against the form, or gives nil.
func (s *Submission) Complaint(screen *target.Screen) *Complaint {
	if screen == nil || !s.current() {
		return nil
	}
	c := &Complaint{Submitted: s.at}
	var says []string
	if dialog := screen.TopDialog(); dialog >= 0 && s.isNew(screen, dialog) {
		if !onlyTells(screen, dialog) {
			return nil
		}
		c.InDialog = true
		c.Worded = objects().MatchString(screen.Nodes[dialog].Name)
		says = Says(screen, dialog)
		if len(says) == 0 {
			says = []string{screen.Nodes[dialog].Name}
		}
	} else {
		says, c.Marked = s.inline(screen)
	}
	c.Text = strings.Join(slices.Compact(says), " ")
	c.Worded = c.Worded || objects().MatchString(c.Text)
	if c.Text == "" || !c.Marked && !c.Worded && accepts().MatchString(c.Text) {
		return nil
	}
	return c
}

// isNew reports whether a dialog has opened since the form was submitted. A page that is loaded anew may show
// the form's own dialog again.
func (s *Submission) isNew(screen *target.Screen, dialog int) bool {
	holdsField := anyInside(screen, dialog, func(n backends.Node) bool { return n.Is(backends.Editable) })
	return s.before.Find(screen.Nodes[dialog].Ref) < 0 && !holdsField
}

// onlyTells reports whether a dialog leaves no choice, and offers to do nothing. One that asks may still save,
// whatever it says.
func onlyTells(screen *target.Screen, dialog int) bool {
	answers := slices.DeleteFunc(buttonLabels(screen, dialog), lexicon.PutOff.Has)
	if len(answers) != 1 {
		return len(answers) == 0
	}
	return lexicon.BackOut.Has(answers[0]) || lexicon.Acknowledge.Has(answers[0]) && !lexicon.Save.Has(answers[0])
}

// buttonLabels gives the words on each of a dialog's buttons that has any.
func buttonLabels(screen *target.Screen, dialog int) (labels []string) {
	for _, n := range screen.Nodes[dialog:screen.End(dialog)] {
		if label := target.Words(n.Name); n.Role == backends.RoleButton && len(label) > 0 {
			labels = append(labels, strings.Join(label, " "))
		}
	}
	return labels
}

// Announces reports whether a dialog is a message, other than an objection, that offers no way back. Many toolkits take
// Escape or the title bar for one of its buttons, and so do whatever it announces.
func Announces(screen *target.Screen, dialog int) bool {
	isForm := anyInside(screen, dialog, func(n backends.Node) bool {
		return n.Is(backends.Editable) || n.Role == backends.RoleTable
	})
	labels := buttonLabels(screen, dialog)
	if isForm || len(labels) == 0 || slices.ContainsFunc(labels, lexicon.BackOut.Has) {
		return false
	}
	text := strings.Join(append(Says(screen, dialog), screen.Nodes[dialog].Name), " ")
	return !onlyTells(screen, dialog) || !objects().MatchString(text)
}

// inline lists the new texts that the application marks as errors, or else those that read like one.
func (s *Submission) inline(screen *target.Screen) (says []string, marked bool) {
	activity, isPage := activityOf(s.backend, s.at)
	// A page that objected while it was filled in just sends nothing.
	unsent := isPage && !activity.Wrote && slices.ContainsFunc(screen.Nodes, isInvalidField)
	var invalid, fields, worded []string
	for i := range screen.Nodes {
		n := &screen.Nodes[i]
		switch {
		case isInvalidField(*n) && (unsent || !s.showed(n)):
			fields = append(fields, strings.TrimRight(screen.Label(i), " :*")+" is marked as wrong.")
		case !isProse(n) || n.Is(backends.Hidden) || !strings.ContainsFunc(n.Name, unicode.IsLetter):
		case n.Is(backends.Invalid) && (unsent || !s.showed(n)):
			invalid = append(invalid, n.Name)
		case objects().MatchString(n.Name) && !s.showed(n) && screen.Enclosing(i, backends.RoleRow) < 0:
			worded = append(worded, n.Name)
		}
	}
	switch {
	case len(invalid) > 0:
		return invalid, true
	case len(worded) > 0:
		return worded, len(fields) > 0
	}
	return fields, len(fields) > 0
}

func isInvalidField(n backends.Node) bool { return n.Is(backends.Invalid) && !isProse(&n) }

// showed reports whether the screen was saying the same when the form was submitted.
func (s *Submission) showed(n *backends.Node) bool {
	return slices.ContainsFunc(s.before.Nodes, func(old backends.Node) bool {
		same := old.Role == n.Role && old.Name == n.Name && old.Label == n.Label
		return same && old.Is(backends.Invalid) == n.Is(backends.Invalid)
	})
}

// MayYetWrite reports whether anything says that the application has not done with the form: its words, a request
// that is under way or that failed, or an answer so late that it may have run out of time.
func (s *Submission) MayYetWrite(c *Complaint) bool {
	activity, isPage := activityOf(s.backend, s.at)
	late := !isPage && s.view.changes.contentSince.Sub(s.at) > promptAnswer
	return late || activity.Writing || activity.Unsure || undecided().MatchString(c.Text)
}

// Standing judges a screen on which a complaint shows, or from which its dialog has gone.
func (s *Submission) Standing(ctx context.Context, screen *target.Screen, c *Complaint) Standing {
	activity, isPage := activityOf(s.backend, s.at)
	switch {
	case activity.Writing || activity.Unsure || working(s.backend, screen, s.at):
		return Open
	case activity.Refused:
		return Answered
	case !s.handedBack(ctx, screen):
		return Open
	case isPage && (c.Marked || !activity.Wrote):
		return Answered
	}
	return Returned
}

// handedBack reports whether the form could be submitted again, and still holds what was entered. An application may
// empty the field that it objects to, so any other will do.
func (s *Submission) handedBack(ctx context.Context, screen *target.Screen) bool {
	if t := s.step.Target(); t != nil {
		found := target.Matches(screen, t, s.item.values)
		if len(found) != 1 || unblocked(screen, found[0], t) != nil {
			return false
		}
	}
	// A choice may hold its value by default, so it tells only on a form with nothing typed.
	typed := slices.DeleteFunc(slices.Clone(s.fields), func(f field) bool { return f.step.Type == nil })
	if len(typed) == 0 {
		typed = slices.DeleteFunc(slices.Clone(s.fields), func(f field) bool { return f.doubted })
	}
	return len(typed) == 0 || slices.ContainsFunc(typed, func(f field) bool {
		n, err := s.form.read(ctx, screen, &f)
		return err == nil && !n.Is(backends.Hidden) && s.form.strategy.stillHolds(&n, &f.step, f.values)
	})
}
