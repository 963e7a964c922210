package teach

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Part is a part of a flow that is recorded by itself, into a bundle that exists.
type Part string

// The parts.
const (
	Setup     Part = "setup"
	Reset     Part = "reset"
	Rejection Part = "rejection"
)

// Parts lists the parts.
var Parts = []Part{Setup, Reset, Rejection}

// CompilePart returns a bundle with its setup or its reset replaced, or with one more rejection. Saying
// is the words by which a rejection is known. The default is the longest stretch that names no record.
func CompilePart(r *Recording, b *bundles.Bundle, part Part, saying string) (*bundles.Bundle, error) {
	c := newCompiler(r)
	if part == Rejection {
		step, err := c.rejection(saying)
		if err != nil {
			return nil, err
		}
		return b.WithPart("rejections", append(slices.Clone(b.Flow.Rejections), step), nil)
	}
	if part == Setup {
		c.setup = len(c.drafts)
		c.secondFactor()
		c.setup = 0
	}
	if err := c.through(c.findParams, c.tidy, c.describe); err != nil {
		return nil, err
	}
	for _, d := range c.drafts {
		switch {
		case part == Reset && d.carries():
			return nil, fmt.Errorf("a reset enters no value and picks no record, and this one would %s", d.step)
		case part == Reset && c.readsAsSave(d) && !declines().MatchString(c.node(d).Name):
			return nil, fmt.Errorf("a reset leaves a form without saving it, and this one would %s", d.step)
		}
	}
	if part == Setup {
		c.setup = len(c.drafts)
		c.expectations()
	}
	return b.WithPart(string(part), steps(c.drafts), c.params)
}

var (
	declines = lexicon.Pattern(`\b{negation}\b`)
	// oneTime labels a field whose text is good for one sign-in.
	oneTime = lexicon.Pattern(`\b{one-time-code}|\b{one-time-word}\b|^\W*{one-time-label}\W*$`)
)

// secondFactor hands a one-time code over to a person, and drops the actions that submitted it. The
// code may be the last part of the sign-in, or follow it.
func (c *compiler) secondFactor() {
	password := slices.IndexFunc(c.drafts, func(d *draft) bool { return d.Secret })
	code := slices.IndexFunc(c.drafts, func(d *draft) bool {
		return d.Kind == bundles.Type && d.Node >= 0 && oneTime().MatchString(c.screen(d).Label(d.Node))
	})
	if c.setup == 0 || password < 0 || code <= password {
		return
	}
	field := c.node(c.drafts[code]).Ref
	start, end := code, code+1
	for start > password+1 && c.node(c.drafts[start-1]).Ref == field {
		start--
	}
	for end < len(c.drafts) && c.screen(c.drafts[end]).Find(field) >= 0 && !c.drafts[end].fills() {
		end++
		if c.drafts[end-1].presses(backends.Enter) {
			break
		}
	}
	// A field that is part of the task is still there at a later field, or comes after other actions.
	if start > c.setup ||
		c.Screens[c.drafts[end-1].After].Find(field) >= 0 && end < len(c.drafts) &&
			c.screen(c.drafts[end]).Find(field) >= 0 {
		return
	}
	handed := c.drafts[code]
	handed.Kind = bundles.HandOver
	handed.Text = ""
	handed.Secret = false
	c.drafts = slices.Replace(c.drafts, start, end, handed)
	c.setup = start + 1 + max(c.setup-end, 0)
}

// rejection describes the first dialog that was closed after the last entry.
func (c *compiler) rejection(saying string) (bundles.Step, error) {
	var closing *draft
	for _, d := range c.drafts {
		if d.fills() {
			closing = nil
		} else if closing == nil && c.screen(d).TopDialog() >= 0 && (d.Kind == bundles.Press || c.inDialog(d) && c.node(d).Role == backends.RoleButton) {
			closing = d
		}
	}
	if closing == nil {
		return bundles.Step{}, errors.New(
			"no dialog was closed; bring up the application's refusal, and close it while recording",
		)
	}
	c.drafts = []*draft{closing}
	if c.readsAsSave(closing) {
		return bundles.Step{}, fmt.Errorf(
			"%q reads as a save, and a rejection's button only closes its dialog",
			c.node(closing).Name,
		)
	}
	if err := c.describe(); err != nil {
		return bundles.Step{}, err
	}
	screen := c.screen(closing)
	dialog, err := target.Describe(screen, screen.TopDialog(), c.known(nil))
	if err != nil {
		return bundles.Step{}, err
	}
	dialog.Mentioning = &bundles.Value{Text: cmp.Or(saying, c.refusalWords(screen))}
	if dialog.Mentioning.Text == "" || len(target.Matches(screen, dialog, bundles.Values{})) == 0 {
		return bundles.Step{}, fmt.Errorf(
			"the dialog says %q; give words of it that every such refusal has, with --saying",
			replay.Says(screen, screen.TopDialog()),
		)
	}
	closing.step.If = dialog
	return closing.step, nil
}

// refusalWords finds the longest stretch of a dialog's text with no number, no quotation, no text of a
// record and no name that the form behind it shows.
func (c *compiler) refusalWords(screen *target.Screen) (longest string) {
	var shown []string
	for i := range screen.Nodes {
		if !screen.Inside(i, screen.TopDialog()) {
			shown = append(shown, target.Words(screen.Text(i))...)
		}
	}
	for _, text := range replay.Says(screen, screen.TopDialog()) {
		text = quotation.ReplaceAllString(text, " 0 ")
		for _, p := range c.private {
			if at := target.Mention(text, p); at >= 0 && len(p) > 2 {
				text = strings.ReplaceAll(text, p, " 0 ")
			}
		}
		var stretch []string
		for _, word := range strings.Fields(text) {
			name := strings.ContainsFunc(word, unicode.IsUpper) &&
				slices.ContainsFunc(target.Words(word), func(w string) bool { return slices.Contains(shown, w) })
			stretch = append(stretch, word)
			if name || strings.ContainsFunc(word, unicode.IsDigit) {
				stretch = nil
			}
			if joined := strings.Join(stretch, " "); len(stretch) > 1 && len(joined) > len(longest) {
				longest = joined
			}
		}
	}
	return longest
}

var quotation = regexp.MustCompile(`["“«„][^"”»“]*["”»“]`)
