package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/runner/hold"
)

// answer serves one request from whoever has reached a held run.
func (h *held) answer(ctx context.Context, r hold.Request) hold.Reply {
	reply, err := h.serve(ctx, r)
	if err != nil {
		return hold.Reply{Error: err.Error()}
	}
	return reply
}

func (h *held) serve(ctx context.Context, r hold.Request) (hold.Reply, error) {
	if r.Op == hold.Release {
		return hold.Reply{}, nil
	}
	if h.job.Profile == replay.Regulated {
		return hold.Reply{}, errors.New("the regulated profile shows its screens to no other program")
	}
	screen, err := h.result.Driver.Look(ctx)
	if err != nil {
		return hold.Reply{}, err
	}
	switch r.Op {
	case hold.Viewport:
		return h.viewport(screen), nil
	case hold.Screenshot:
		return h.screenshot(ctx, screen)
	case hold.Identity, hold.Click, hold.Target:
	default:
		return hold.Reply{}, fmt.Errorf("a held run does not answer %q", r.Op)
	}
	i := screen.Control(r.Point)
	if r.Element != 0 {
		i = -1
		if r.Element > 0 && r.Element <= len(h.numbered) {
			i = screen.Find(h.numbered[r.Element-1])
		}
	}
	switch {
	case i < 0:
		return hold.Reply{}, errors.New("the application shows no such element; read the screen again")
	case r.Op == hold.Identity:
		return hold.Reply{Elements: []hold.Element{identity(screen, i)}}, nil
	}
	return h.learn(ctx, r.Op, screen, i)
}

func (h *held) viewport(screen *target.Screen) hold.Reply {
	reply := hold.Reply{Area: screen.Bounds()}
	h.numbered = nil
	for n, i := range repair.Numbered(screen) {
		e := identity(screen, i)
		e.Number = n + 1
		e.Ancestry = e.Ancestry[:min(len(e.Ancestry), 1)]
		e.Process = ""
		e.PID = 0
		reply.Elements = append(reply.Elements, e)
		h.numbered = append(h.numbered, screen.Nodes[i].Ref)
	}
	return reply
}

func (h *held) screenshot(ctx context.Context, screen *target.Screen) (hold.Reply, error) {
	frame, err := h.job.Backend.Capture(ctx, screen.Bounds())
	if err != nil {
		return hold.Reply{}, err
	}
	var b bytes.Buffer
	err = png.Encode(&b, frame.Image)
	return hold.Reply{Area: frame.Area, PNG: b.Bytes()}, err
}

func identity(screen *target.Screen, i int) hold.Element {
	n := &screen.Nodes[i]
	w, _ := screen.Window(n.Window)
	e := hold.Element{
		Role: n.Role, Name: screen.Caption(i), Value: n.Value, ID: n.ID, Disabled: n.Is(backends.Disabled),
		Bounds: n.Bounds, Window: w.Title, Process: w.App, PID: w.PID,
	}
	for p := range screen.Ancestors(i) {
		a := &screen.Nodes[p]
		if name := cmp.Or(
			a.Name,
			a.Label,
		); name != "" ||
			a.Role != backends.RoleGroup && a.Role != backends.RoleScroll {
			e.Ancestry = append(e.Ancestry, fmt.Sprintf("%s %q", a.Role, name))
		}
	}
	if root := &screen.Nodes[screen.Root(i)]; root.Role == backends.RoleDialog {
		e.Dialog = root.Bounds
	}
	return e
}

// learn takes a taught click or target, and files the fix once it is whole. No policy applies to it.
func (h *held) learn(ctx context.Context, op hold.Op, screen *target.Screen, i int) (hold.Reply, error) {
	if h.pupil == nil {
		h.pupil = repair.NewPupil(h.setting(), h.job.Backend, h.result)
	}
	take := h.pupil.Click
	if op == hold.Target {
		take = h.pupil.Aim
	}
	p, err := h.probe(ctx, h.result, func() (*repair.Proposal, error) { return take(ctx, screen, i) })
	if err != nil || p == nil {
		return hold.Reply{}, err
	}
	if p, err = h.office().File(ctx, p, h.job.ID); err != nil {
		return hold.Reply{}, err
	}
	h.proposal = p
	h.record.Repair = p.ID
	h.result.Next = Proposed(p)
	if h.shown, err = h.result.Driver.Look(ctx); err != nil {
		h.shown = screen
	}
	return hold.Reply{Proposal: p.ID}, nil
}

// Proposed tells a person of a new proposal.
func Proposed(p *repair.Proposal) string {
	return fmt.Sprintf("Proposed fix %s: %s. Run `reprise review` to decide.", p.ID, p.Summary())
}
