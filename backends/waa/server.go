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
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/environ"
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
	s.routes.HandleFunc(
		"GET /probe",
		func(w http.ResponseWriter, _ *http.Request) { respond(w, probe{serverName}, nil) },
	)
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

// program prepares a command, which is not shown the token.
func (c command) program(ctx context.Context) (*exec.Cmd, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("the request names no program")
	}
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Env = environ.For("")
	cmd.WaitDelay = time.Second
	return cmd, nil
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
	if err := cmd.Run(); cmd.ProcessState == nil {
		return executed{}, err
	}
	return executed{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}, nil
}

func launch(_ *http.Request, c command) (struct{}, error) {
	cmd, err := c.program(context.Background())
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		go func() { _ = cmd.Wait() }() // How an application ends is no concern of the server's.
	}
	return struct{}{}, err
}
