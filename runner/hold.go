package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/runner/hold"
	"github.com/reprise/reprise/runner/wording"
)

// holdPoll is how often a held run asks whether its fix has been decided.
const holdPoll = 150 * time.Millisecond

// heldRun is a run while it waits at a stop. It answers the requests of package hold.
type heldRun struct {
	session *session
	// proposal is the latest one for the stop, or nil, and shown is the screen that it was left on.
	proposal *repair.Proposal
	shown    *target.Screen
	// proposer holds what has been taught so far. It is nil until something is.
	proposer *repair.Proposer
	// numbered are the elements of the last viewport.
	numbered []backends.Ref
}

func (h *heldRun) decided() bool { return h.proposal != nil && !h.proposal.State.Open() }
func (h *heldRun) applied() bool { return h.proposal != nil && h.proposal.State.Applied() }

// mayWait reports whether the item asks for a hold, and there is something to wait for.
func (h *heldRun) mayWait() bool {
	item := &h.session.item
	nobodyToTeach := h.proposal == nil && item.Unattended != nil
	return item.Hold != 0 && !h.decided() && !nobodyToTeach
}

// wait answers requests until the fix is decided, the run is released or its time is up.
func (h *heldRun) wait(ctx context.Context) error {
	s := h.session
	server, err := hold.Listen(s.runner.Home, s.job.ID)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := s.runner.Store.PutRun(ctx, s.record.stored()); err != nil {
		return err
	}
	if s.runner.Holding != nil {
		s.runner.Holding(s.record)
	}
	h.serve(ctx, server.Calls)
	if h.proposer != nil {
		_ = s.result.Form.CloseMenus(context.WithoutCancel(ctx)) // One that stays open is the next run's to close.
	}
	return nil
}

func (h *heldRun) serve(ctx context.Context, calls <-chan hold.Call) {
	limit := time.After(h.session.item.Hold)
	tick := time.Tick(holdPoll)
	for !h.decided() && h.session.result.Outcome == replay.Halted {
		select {
		case <-ctx.Done():
			return
		case <-limit:
			return
		case <-h.session.item.Unattended:
			return
		case <-tick:
			h.refresh(ctx)
		case call := <-calls:
			if call.Op == hold.Release || call.Op == hold.Borrow {
				h.release(ctx, call)
				return
			}
			reply, err := h.answer(ctx, call.Request)
			if err != nil {
				reply = hold.Reply{Error: wording.Error(err)}
			}
			call.Reply <- reply
		}
	}
}

// lender is a backend whose application would end with this process, and that no other can reach.
type lender interface {
	Tabs() []string
	Lend(ctx context.Context, line io.ReadWriteCloser) error
}

// release lets the run go. If its browser is asked for, that is lent first, for as long as the borrower needs it.
func (h *heldRun) release(ctx context.Context, call hold.Call) {
	job := &h.session.job
	browser, lends := job.Backend.(lender)
	var reply hold.Reply
	if lends && call.Op == hold.Borrow && job.Profile.MayShowScreens() {
		reply.Tabs = browser.Tabs()
	}
	call.Reply <- reply
	if len(reply.Tabs) == 0 {
		return
	}
	if line, ok := <-call.Line; ok {
		_ = browser.Lend(ctx, line) // The next item finds out if the browser has gone meanwhile.
	}
}

// refresh notices a decision. While the store cannot be read, the run simply goes on waiting.
func (h *heldRun) refresh(ctx context.Context) {
	if h.proposal == nil {
		return
	}
	store := h.session.runner.Store
	if state, err := store.ProposalState(ctx, h.proposal.ID); err != nil || state.Open() {
		return
	}
	if p, err := store.Proposal(ctx, h.proposal.ID); err == nil {
		h.proposal = p
	}
}

// answer serves one request about the screen.
func (h *heldRun) answer(ctx context.Context, r hold.Request) (hold.Reply, error) {
	if !h.session.job.Profile.MayShowScreens() {
		return hold.Reply{}, errors.New("the regulated profile shows its screens to no other program")
	}
	screen, err := h.session.result.Form.Look(ctx)
	if err != nil {
		return hold.Reply{}, err
	}
	switch r.Op {
	case hold.Viewport:
		return h.viewport(screen), nil
	case hold.Screenshot:
		return h.screenshot(ctx, screen)
	case hold.Identity, hold.Click, hold.Target:
		return h.answerForElement(ctx, r, screen)
	}
	return hold.Reply{}, fmt.Errorf("a held run does not answer %q", r.Op)
}

func (h *heldRun) answerForElement(ctx context.Context, r hold.Request, screen *target.Screen) (hold.Reply, error) {
	i := h.element(r, screen)
	switch {
	case i < 0:
		return hold.Reply{}, errors.New("the application shows no such element; read the screen again")
	case r.Op == hold.Click:
		return h.learn(ctx, screen, repair.AgentClick{Screen: screen, Node: i})
	case r.Op == hold.Target:
		return h.learn(ctx, screen, repair.AgentTarget{Screen: screen, Node: i})
	}
	return hold.Reply{Elements: []hold.Element{describeElement(screen, i)}}, nil
}

// element finds the one that a request names, or gives -1.
func (h *heldRun) element(r hold.Request, screen *target.Screen) int {
	switch {
	case r.Element == 0:
		return screen.Control(r.Point)
	case r.Element < 0 || r.Element > len(h.numbered):
		return -1
	}
	return screen.Find(h.numbered[r.Element-1])
}

func (h *heldRun) viewport(screen *target.Screen) hold.Reply {
	reply := hold.Reply{Area: screen.Bounds()}
	h.numbered = nil
	for n, i := range repair.Numbered(screen) {
		e := describeElement(screen, i)
		e.Number = n + 1
		e.Ancestry = e.Ancestry[:min(len(e.Ancestry), 1)]
		e.Process = ""
		e.PID = 0
		reply.Elements = append(reply.Elements, e)
		h.numbered = append(h.numbered, screen.Nodes[i].Ref)
	}
	return reply
}

func (h *heldRun) screenshot(ctx context.Context, screen *target.Screen) (hold.Reply, error) {
	frame, err := h.session.job.Backend.Capture(ctx, screen.Bounds())
	if err != nil {
		return hold.Reply{}, err
	}
	var b bytes.Buffer
	err = png.Encode(&b, frame.Image)
	return hold.Reply{Area: frame.Area, PNG: b.Bytes()}, err
}

// learn takes a taught click or target, and files the fix once it is whole. No policy applies to it.
func (h *heldRun) learn(ctx context.Context, screen *target.Screen, taught repair.Source) (hold.Reply, error) {
	s := h.session
	if h.proposer == nil {
		h.proposer = s.proposer()
	}
	proposal, err := s.probe(ctx, h.proposer, taught)
	if err != nil || proposal == nil {
		return hold.Reply{}, err
	}
	filed, err := s.file(ctx, proposal)
	if err != nil {
		return hold.Reply{}, err
	}
	h.proposal = filed
	s.followUp.Taught = filed
	h.shown = screen
	if after, err := s.result.Form.Look(ctx); err == nil {
		h.shown = after
	}
	return hold.Reply{Proposal: filed.ID}, nil
}

func describeElement(screen *target.Screen, i int) hold.Element {
	n := &screen.Nodes[i]
	w, _ := screen.Window(n.Window)
	e := hold.Element{
		Role:     n.Role,
		Name:     screen.Caption(i),
		Value:    n.Value,
		ID:       n.ID,
		Disabled: n.Is(backends.Disabled),
		Bounds:   n.Bounds,
		Window:   w.Title,
		Process:  w.App,
		PID:      w.PID,
	}
	for p := range screen.Ancestors(i) {
		ancestor := &screen.Nodes[p]
		name := cmp.Or(ancestor.Name, ancestor.Label)
		layoutOnly := ancestor.Role == backends.RoleGroup || ancestor.Role == backends.RoleScroll
		if name != "" || !layoutOnly {
			e.Ancestry = append(e.Ancestry, fmt.Sprintf("%s %q", ancestor.Role, name))
		}
	}
	if root := &screen.Nodes[screen.Root(i)]; root.Role == backends.RoleDialog {
		e.Dialog = root.Bounds
	}
	return e
}
