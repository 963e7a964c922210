package waa

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
)

const (
	// minToken is the shortest token that cannot be guessed.
	minToken = 16
	// maxRequest is many times the longest text that is sent at once.
	maxRequest = 1 << 20
	// commandLimit is the same as on Windows Agent Arena's server.
	commandLimit = 2 * time.Minute
)

// Server is Reprise's own guest server. Whoever has its token can drive the desktop and run programs.
type Server struct {
	backend   backends.Backend
	token     string
	routes    http.ServeMux
	recording atomic.Pointer[recording]
}

// NewServer serves a backend that has an element tree.
func NewServer(b backends.Backend, token string) (*Server, error) {
	if len(token) < minToken {
		return nil, fmt.Errorf("the guest's server needs a token of at least %d characters", minToken)
	}
	s := &Server{backend: b, token: token}
	s.routes.HandleFunc("GET /probe", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, probe{serverName}, nil)
	})
	s.routes.HandleFunc("GET /screenshot", s.screenshot)
	s.routes.HandleFunc("POST /execute", route(execute))
	s.routes.HandleFunc("POST /setup/launch", route(launch))
	s.routes.HandleFunc("POST /record", s.record)
	s.routes.HandleFunc("POST /backend/{method}", route(func(r *http.Request, req request) (reply, error) {
		result, err := s.call(r.Context(), r.PathValue("method"), req)
		result.Fault = newFault(err)
		return result, nil
	}))
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
		http.Error(w, "wrong token", http.StatusUnauthorized)
		return
	}
	s.routes.ServeHTTP(w, r)
}

func route[In, Out any](do func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Only once the body is read to its end does the context end with the connection.
		in, err := decode[In](io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest)))
		if err != nil {
			http.Error(w, "the request is too large, or not the JSON expected", http.StatusBadRequest)
			return
		}
		out, err := do(r, in)
		respond(w, out, err)
	}
}

func respond[T any](w http.ResponseWriter, v T, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(v) // It fails only when the client has gone.
}

func (s *Server) screenshot(w http.ResponseWriter, r *http.Request) {
	const anyScreen = 1 << 14
	data, _, err := s.capture(r.Context(), backends.Rect{W: anyScreen, H: anyScreen})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(data) // It fails only when the client has gone.
}

func (s *Server) capture(ctx context.Context, area backends.Rect) ([]byte, backends.Rect, error) {
	frame, err := s.backend.Capture(ctx, area)
	if err != nil {
		return nil, area, err
	}
	var data bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, frame.Image)
	return data.Bytes(), frame.Area, err
}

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
		err = s.recording.Load().control(method)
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
	tell := func(n eventBatch) {
		n.Now = time.Since(start).Seconds()
		if errors.Join(json.NewEncoder(w).Encode(n), http.NewResponseController(w).Flush()) != nil {
			stop()
		}
	}
	err := s.backend.Record(ctx, func(e backends.Event) {
		tell(eventBatch{Events: []event{newEvent(e, start)}})
		if e.Held {
			select {
			case <-current.release:
			case <-r.Context().Done():
			}
		}
	})
	tell(eventBatch{Ended: true, Fault: newFault(err)})
}

func execute(r *http.Request, c command) (executed, error) {
	ctx, cancel := context.WithTimeout(r.Context(), commandLimit)
	defer cancel()
	cmd, err := c.program(ctx)
	if err != nil {
		return executed{}, err
	}
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err = cmd.Run()
	if cmd.ProcessState == nil { // It did not start. A program that fails has its exit code.
		return executed{}, err
	}
	return executed{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}, nil
}

func launch(_ *http.Request, c command) (struct{}, error) {
	cmd, err := c.program(context.Background())
	if err != nil {
		return struct{}{}, err
	}
	if err := cmd.Start(); err != nil {
		return struct{}{}, err
	}
	go func() { _ = cmd.Wait() }() // How an application ends is no concern of the server's.
	return struct{}{}, nil
}

// recording is the one under way.
type recording struct {
	stop    context.CancelFunc
	release chan struct{}
}

func (r *recording) control(how string) error {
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
