package driver

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

// maxListed is how many of a list's options a message names.
const maxListed = 12

// chooser makes a control show a step's value, by picking it from what the control offers.
type chooser struct {
	item     *item
	view     *view
	input    *input
	keyboard *keyboard
	form     *form
	waiter   *waiter
	finder   *finder
	typist   *typist
	// began is when the current choice did.
	began time.Time
	// last is the last choice that changed a control, and is zero once one has changed nothing.
	last madeChoice
}

// madeChoice is when a choice was made, and the screen from before it.
type madeChoice struct {
	before *target.Screen
	at     time.Time
}

// choose opens a control, finds the value in what has opened, clicks it and reads the control back. It gives the
// element that then holds the value.
//
// An open list may give the option under the pointer as its value, and keep that when it is closed with
// nothing picked, although the application was never told. So a choice counts only once our click has
// closed the list, and what a list shows after a failed try counts for nothing.
func (c *chooser) choose(ctx context.Context, s *bundles.Step, el element) (backends.Ref, error) {
	el, err := c.awaitRefill(ctx, s, el)
	if err != nil {
		return "", err
	}
	choose := c.chooseFromPanel
	if el.node().Role == backends.RoleRadio {
		choose = c.chooseRadio
	}
	sent := c.input.sent.count
	c.began = time.Now()
	ref, err := choose(ctx, s, el)
	c.last = madeChoice{}
	if c.input.sent.count > sent {
		c.last = madeChoice{before: el.screen, at: time.Now()}
	}
	return ref, err
}

// awaitRefill waits for a dependent list to change after the last choice. Its old options may hold the value too,
// and a pick among those would be lost, or stand for another record. A refill need not show, so the wait ends.
func (c *chooser) awaitRefill(ctx context.Context, s *bundles.Step, el element) (element, error) {
	if !s.Dependent || c.last.before == nil {
		return el, nil
	}
	ref := el.node().Ref
	was := c.last.before.Find(ref)
	if was < 0 || c.last.before.Nodes[was].Is(backends.Disabled) {
		return el, nil
	}
	c.view.poll(ctx, time.Until(c.last.at.Add(SettleTime)), func(screen *target.Screen) bool {
		c.view.invalidate() // A list may change its text without a word from its tree.
		now := screen.Find(ref)
		return now < 0 || choice.Shown(screen, now) != choice.Shown(c.last.before, was)
	})
	return c.finder.find(ctx, s)
}

func (c *chooser) chooseFromPanel(ctx context.Context, s *bundles.Step, el element) (backends.Ref, error) {
	ref := el.node().Ref
	d := &dropDown{chooser: c, step: s, control: el, value: c.valueOf(s)}
	if d.chosenAlready() {
		return ref, nil
	}
	err := d.pick(ctx)
	if err != nil {
		d.close(ctx)
	}
	if errors.Is(err, errFarDate) {
		return c.typeInstead(ctx, s)
	}
	if err != nil {
		return ref, err
	}
	return ref, c.form.readBack(ctx, s, d.read)
}

// valueOf gives a step's value. Fixed text, being a label, may differ in case.
func (c *chooser) valueOf(s *bundles.Step) choice.Value {
	v := *s.Choose
	values := c.item.values
	is := func(text string) bool {
		return values.Same(v, text) || v.Param == "" && strings.EqualFold(text, v.Text)
	}
	return choice.Value{Text: values.Text(v), Is: is}
}

// typeInstead types a step's value into its control.
func (c *chooser) typeInstead(ctx context.Context, s *bundles.Step) (backends.Ref, error) {
	typed := &bundles.Step{Type: s.Choose, Into: s.Into}
	el, err := c.finder.find(ctx, typed)
	if err != nil {
		return "", err
	}
	el.index = max(choice.TextField(el.screen, el.index), el.index)
	return c.typist.typeInto(ctx, typed, el)
}

// chooseRadio clicks the one of a group of radio buttons that has the value as its caption.
func (c *chooser) chooseRadio(ctx context.Context, s *bundles.Step, member element) (backends.Ref, error) {
	value := c.valueOf(s)
	var radio element
	err := c.waiter.until(ctx, s, func(screen *target.Screen) error {
		i := screen.Find(member.node().Ref)
		if i < 0 {
			return disturbed{Stopf(Moving, s.Into, "The form keeps changing.")}
		}
		var captions []string
		var fitting []int
		for _, j := range choice.Group(screen, i) {
			captions = append(captions, screen.Caption(j))
			if value.Is(screen.Caption(j)) {
				fitting = append(fitting, j)
			}
		}
		if len(fitting) != 1 {
			return notOffered(s, value, captions)
		}
		var err error
		radio, err = c.finder.reachByClick(ctx, screen, fitting[0], entryTarget(s))
		return err
	})
	if err != nil {
		return member.node().Ref, err
	}
	ref := radio.node().Ref
	if radio.node().Is(backends.Checked) {
		return ref, nil
	}
	if err := c.input.click(ctx, radio); err != nil {
		return ref, err
	}
	return ref, c.form.readBack(ctx, s, c.view.reader(ref))
}

// entryTarget stands for the entry that a step picks, in a stop.
func entryTarget(s *bundles.Step) *bundles.Target {
	return &bundles.Target{Role: backends.RoleOption, Showing: s.Choose}
}

// notOffered is the stop for a value that a control offers never, or more than once.
func notOffered(s *bundles.Step, value choice.Value, offered []string) *Stop {
	var quoted []string
	for _, text := range offered[:min(len(offered), maxListed)] {
		quoted = append(quoted, strconv.Quote(text))
	}
	if len(offered) > maxListed {
		quoted = append(quoted, words.Count(len(offered)-maxListed, "other"))
	}
	if len(offered) == 0 {
		quoted = []string{"nothing"}
	}
	const message = "The list does not offer %q exactly once. It offers %s."
	return Stopf(NoRecord, entryTarget(s), message, value.Text, words.List(quoted))
}
