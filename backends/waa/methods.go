package waa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise/reprise/backends"
)

// call does one of a relay's calls on the guest's own backend.
func (s *Server) call(ctx context.Context, method string, req request) (r reply, err error) {
	switch b := s.backend; method {
	case "windows":
		r.Windows, err = b.Windows(ctx)
	case "attach":
		err = b.Attach(ctx, req.Window)
	case "activate":
		err = b.Activate(ctx, req.Window)
	case "snapshot":
		r.Snapshot, err = b.Snapshot(ctx, req.Scope)
	case "read":
		r.Node, err = b.Read(ctx, req.Ref)
	case "focused":
		r.Node, err = b.Focused(ctx)
	case "column":
		r.Cells, err = b.Column(ctx, req.Ref, req.Index)
	case "reveal":
		err = b.Reveal(ctx, req.Ref, req.Index)
	case "capture":
		r.PNG, r.Area, err = s.capture(ctx, req.Area)
	case "serial":
		r.Serial, err = b.Serial(ctx)
	case "wait":
		err = b.Wait(ctx, req.After)
	case "desk":
		r.Desk, err = b.Desk(ctx, req.At)
		r.Now = time.Now()
	case "send":
		err = s.send(ctx, req.Input)
	case "drive":
		if err = backends.Unsent(s.pinFront(ctx)); err == nil {
			err = s.send(ctx, req.Input)
		}
	case "release", "stop":
		err = s.recording.Load().steer(method)
	default:
		err = fmt.Errorf("the guest's server has no method %q", method)
	}
	return r, err
}

func (s *Server) send(ctx context.Context, wire *input) error {
	in, err := wire.plain()
	if err != nil {
		return err
	}
	return s.backend.Send(ctx, in)
}

// pinFront pins the application that has the keyboard, since a backend sends nothing without one.
func (s *Server) pinFront(ctx context.Context) error {
	desk, err := s.backend.Desk(ctx, backends.Point{})
	if err == nil && desk.Front.Ours {
		return nil
	}
	windows, err := s.backend.Windows(ctx)
	if desk.Front.ID == 0 && len(windows) > 0 {
		desk.Front = windows[len(windows)-1]
	}
	if err != nil {
		return err
	}
	return s.backend.Attach(ctx, desk.Front.ID)
}

// recording is the one under way.
type recording struct {
	stop    context.CancelFunc
	release chan struct{}
}

func (r *recording) steer(how string) error {
	switch {
	case r == nil:
		return errors.New("nothing is being recorded")
	case how == "stop":
		r.stop()
		return nil
	}
	select {
	case r.release <- struct{}{}:
	default:
	}
	return nil
}

func (s *Server) record(w http.ResponseWriter, r *http.Request) {
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	current := &recording{stop, make(chan struct{}, 1)}
	if !s.recording.CompareAndSwap(nil, current) {
		http.Error(w, "another recording is under way", http.StatusConflict)
		return
	}
	defer s.recording.Store(nil)
	start := time.Now()
	tell := func(n news) {
		n.Now = time.Since(start).Seconds()
		if errors.Join(json.NewEncoder(w).Encode(n), http.NewResponseController(w).Flush()) != nil {
			stop()
		}
	}
	err := s.backend.Record(ctx, func(e backends.Event) {
		tell(
			news{
				Events: []event{
					{
						e.Kind,
						e.Time.Sub(start).Seconds(),
						e.At,
						e.Button,
						e.DX,
						e.DY,
						e.Chord.Mods,
						e.Chord.Key,
						e.Text,
						e.Field,
						e.Held,
					},
				},
			},
		)
		if e.Held {
			select {
			case <-current.release:
			case <-r.Context().Done():
			}
		}
	})
	tell(news{Ended: true, Fault: newFault(err)})
}
