package hold

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/atomicfile"
)

// Op is something to ask of a held run.
type Op string

// The requests.
const (
	Viewport   Op = "viewport"
	Screenshot Op = "screenshot"
	Identity   Op = "element_identity"
	// Click teaches a new click, and Target says that the stopped step's target is now this element.
	Click   Op = "click"
	Target  Op = "target"
	Release Op = "release"
	// Borrow releases a run too. One that is in a browser first lends it, for as long as the connection lasts.
	Borrow Op = "borrow"
)

// Request names an element by its number in the last viewport, or else by a point.
type Request struct {
	Op      Op             `json:"op"`
	Element int            `json:"element,omitempty"`
	Point   backends.Point `json:"point,omitzero"`
}

// Element is what an element is and where.
type Element struct {
	Number   int           `json:"number,omitempty"`
	Role     backends.Role `json:"role"`
	Name     string        `json:"name,omitempty"`
	Value    string        `json:"value,omitempty"`
	ID       string        `json:"id,omitempty"`
	Disabled bool          `json:"disabled,omitempty"`
	Bounds   backends.Rect `json:"bounds"`
	// Ancestry names the containers around it, nearest first.
	Ancestry []string `json:"ancestry,omitempty"`
	Window   string   `json:"window,omitempty"`
	Process  string   `json:"process,omitempty"`
	PID      int      `json:"pid,omitempty"`
	// Dialog is the box of the dialog or sheet that it is in.
	Dialog backends.Rect `json:"dialog,omitzero"`
}

// Reply answers a Request. Only the fields that concern it are set.
type Reply struct {
	Error string `json:"error,omitempty"`
	// Area is the part of the screen that Elements lie in, or that PNG shows.
	Area     backends.Rect `json:"area,omitzero"`
	Elements []Element     `json:"elements,omitempty"`
	PNG      []byte        `json:"png,omitempty"`
	// Proposal is set once what was taught makes a whole fix.
	Proposal string `json:"proposal,omitempty"`
	// Tabs are those of a browser that is lent. The connection then carries that browser's messages alone.
	Tabs []string `json:"tabs,omitempty"`
}

// Call is a request that waits for its reply.
type Call struct {
	Request
	Reply chan<- Reply
	// Line delivers the connection after a reply with Tabs, and is closed if that reply did not go out.
	Line <-chan io.ReadWriteCloser
}

// line is a connection whose first bytes may have been read already.
type line struct {
	io.Reader
	io.WriteCloser
}

func lineOf(conn net.Conn, in *json.Decoder) line {
	return line{io.MultiReader(in.Buffered(), conn), conn}
}

type ticket struct {
	Socket string `json:"socket"`
	Token  string `json:"token"`
}

func ticketFile(home, run string) string {
	return filepath.Join(home, "holds", filepath.Base(run)+".json")
}

const (
	// maxRequests bounds all that one connection may send, in bytes. A request is under a hundred.
	maxRequests = 1 << 20
	// greetingLimit is how long a new connection has to give its token.
	greetingLimit = 5 * time.Second
)

// Server is the held run's end.
type Server struct {
	// Calls delivers each request. Its taker must reply to it.
	Calls <-chan Call

	calls    chan Call
	listener net.Listener
	file     string
	closed   chan struct{}
	serving  sync.WaitGroup

	mu     sync.Mutex
	ticket ticket
}

// Listen makes a run reachable until Close.
func Listen(home, run string) (*Server, error) {
	dir, err := os.MkdirTemp("", "reprise-hold-") // A socket's path must be short, and the state folder's may not be.
	if err != nil {
		return nil, err
	}
	s := &Server{calls: make(chan Call), file: ticketFile(home, run), closed: make(chan struct{})}
	s.Calls = s.calls
	s.ticket.Socket = filepath.Join(dir, "socket")
	if s.listener, err = net.Listen("unix", s.ticket.Socket); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.file), 0o700), s.issue()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.serving.Go(s.accept)
	return s, nil
}

func (s *Server) issue() error {
	s.ticket.Token = rand.Text()
	data, _ := json.Marshal(s.ticket)
	return atomicfile.Write(s.file, data, 0o600)
}

// redeem uses up a token.
func (s *Server) redeem(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return subtle.ConstantTimeCompare([]byte(token), []byte(s.ticket.Token)) == 1 && s.issue() == nil
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		done := make(chan struct{})
		s.serving.Go(func() {
			defer close(done)
			s.serve(conn)
		})
		s.serving.Go(func() {
			select {
			case <-done:
			case <-s.closed:
				_ = conn.SetReadDeadline(time.Now()) // A reply on its way still goes out.
				_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
				<-done
			}
			_ = conn.Close()
		})
	}
}

func (s *Server) serve(conn net.Conn) {
	in := json.NewDecoder(io.LimitReader(conn, maxRequests))
	out := json.NewEncoder(conn)
	var token string
	late := time.AfterFunc(greetingLimit, func() { _ = conn.Close() })
	err := in.Decode(&token)
	if !late.Stop() || err != nil || !s.redeem(token) {
		_ = out.Encode(Reply{Error: "the token is not valid"})
		return
	}
	lent := make(chan io.ReadWriteCloser, 1)
	defer close(lent)
	for answer := (Reply{}); out.Encode(answer) == nil; {
		if len(answer.Tabs) > 0 {
			lent <- lineOf(conn, in)
			<-s.closed
			return
		}
		reply := make(chan Reply, 1)
		call := Call{Reply: reply, Line: lent}
		if in.Decode(&call.Request) != nil {
			return
		}
		select {
		case s.calls <- call:
			answer = <-reply
		case <-s.closed:
			return
		}
	}
}

// Close ends the hold's connections and removes its socket and ticket.
func (s *Server) Close() error {
	close(s.closed)
	err := s.listener.Close()
	s.serving.Wait()
	return errors.Join(err, os.RemoveAll(s.file), os.RemoveAll(filepath.Dir(s.ticket.Socket)))
}
