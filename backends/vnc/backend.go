package vnc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
	"github.com/reprise/reprise/internal/environ"
)

// PasswordVariable names the environment variable that holds the server's password.
const PasswordVariable = "REPRISE_VNC_PASSWORD"

// desktopID is the one window.
const desktopID = 1

// reconnectLimit is how long a lost connection is tried again for.
const reconnectLimit = 15 * time.Second

// tidyLimit is how long the server has to empty its clipboard at the end.
const tidyLimit = time.Second

// Options say which server to drive.
type Options struct {
	// URL is vnc://HOST:PORT. The default port is 5900.
	URL string
	// Title is what the desktop is called as a window. The default is the server's name for it.
	Title string
	// Viewers is where a person's viewer connects while recording. Record and Close close it.
	Viewers net.Listener
}

// Backend is a remote desktop. It is a backends.Backend of kind Pixels.
type Backend struct {
	backends.Treeless
	opts              Options
	address, password string

	connecting, sending sync.Mutex
	current             *session
	closed              bool
	// copied is set once a field's text has been put on the remote clipboard.
	copied atomic.Bool

	mu      sync.Mutex
	serial  uint64
	changed chan struct{}
}

// Open connects to a server.
func Open(ctx context.Context, opts Options) (*Backend, error) {
	u, err := url.Parse(opts.URL)
	switch {
	case err != nil || u.Scheme != "vnc" || u.Hostname() == "":
		return nil, errors.New("give the VNC server as --url vnc://HOST:PORT")
	case u.User != nil:
		return nil, fmt.Errorf("other users can read a command line, so the URL takes no password; %w", ErrPassword)
	}
	password, err := environ.Secret(PasswordVariable)
	if err != nil {
		return nil, err
	}
	b := &Backend{
		opts:     opts,
		address:  net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "5900")),
		password: password,
		changed:  make(chan struct{}),
	}
	if b.current, err = connect(ctx, b.address, b.password, b.notify); err != nil {
		return nil, fmt.Errorf("the VNC server at %s: %w", b.address, err)
	}
	return b, nil
}

// session returns a live connection, making a new one when the last is lost.
func (b *Backend) session(ctx context.Context) (*session, error) {
	b.connecting.Lock()
	defer b.connecting.Unlock()
	if b.closed {
		return nil, backends.ErrClosed
	}
	for start, pause := time.Now(), 50*time.Millisecond; b.current.now().err != nil; pause = min(2*pause, time.Second) {
		s, err := connect(ctx, b.address, b.password, b.notify)
		if err == nil {
			b.current = s
			break
		}
		if errors.Is(err, ErrPassword) || time.Since(start) > reconnectLimit {
			return nil, fmt.Errorf("the connection to the VNC server at %s is lost: %w", b.address, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return b.current, ctx.Err()
}

func (b *Backend) notify(picture bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if picture {
		b.serial++
	}
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *Backend) watch() (serial uint64, changed <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.serial, b.changed
}

// await waits until a session's state passes a test, or the session ends.
func (b *Backend) await(ctx context.Context, s *session, test func(state) bool) error {
	for {
		_, changed := b.watch()
		now := s.now()
		if test(now) {
			return nil
		}
		if now.err != nil {
			return now.err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Serial counts the server's updates.
func (b *Backend) Serial(ctx context.Context) (uint64, error) {
	_, err := b.session(ctx)
	serial, _ := b.watch()
	return serial, err
}

// Wait returns once the picture has changed, or the connection is lost.
func (b *Backend) Wait(ctx context.Context, after uint64) error {
	s, err := b.session(ctx)
	if err != nil {
		return err
	}
	return b.await(ctx, s, func(state) bool {
		serial, _ := b.watch()
		return serial > after
	})
}

// Send returns once the server has taken the input. Input on a connection that is then lost may have
// arrived, and is never sent again.
func (b *Backend) Send(ctx context.Context, in backends.Input) error {
	if err := gesture.Check(in); err != nil {
		return backends.Unsent(err)
	}
	b.sending.Lock()
	defer b.sending.Unlock()
	s, err := b.session(ctx)
	if err != nil {
		return backends.Unsent(err)
	}
	size := s.now().size
	_, err = input(in)
	if err := cmp.Or(err, gesture.Within(in, backends.Rect{W: size.X, H: size.Y})); err != nil {
		return backends.Unsent(err)
	}
	console := strings.HasPrefix(s.name, consoleName)
	for _, piece := range pieces(in, console) {
		events, _ := input(piece) // The whole was checked.
		if err := b.deliver(ctx, s, events); err != nil {
			return err
		}
		if !console || events[0] != message(keyEvent)[0] {
			continue
		}
		select {
		case <-time.After(time.Duration(len(events)/keyEventSize) * consolePace):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// deliver writes events, and waits until the server has read them.
func (b *Backend) deliver(ctx context.Context, s *session, events []byte) error {
	ask, answered := s.echo()
	if err := s.write(append(events, ask...)); err != nil {
		return err
	}
	silent := time.AfterFunc(answerLimit, func() { s.conn.Close() })
	defer silent.Stop()
	return b.await(ctx, s, answered)
}

// Capture copies part of the desktop.
func (b *Backend) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	s, err := b.session(ctx)
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rect(0, 0, area.W, area.H))
	s.drawing.Lock()
	defer s.drawing.Unlock()
	draw.Draw(img, img.Rect, s.screen, image.Pt(area.X, area.Y), draw.Src)
	return &backends.Frame{Image: img, Area: area}, nil
}

// Close takes what was read back off the remote clipboard, and ends the connection.
func (b *Backend) Close() error {
	b.connecting.Lock()
	defer b.connecting.Unlock()
	b.closed = true
	if b.opts.Viewers != nil {
		b.opts.Viewers.Close()
	}
	if b.copied.Swap(false) {
		ctx, cancel := context.WithTimeout(context.Background(), tidyLimit)
		defer cancel()
		noText := message(clientCutText, [3]byte{}, int32(0))
		_ = b.deliver(ctx, b.current, noText) // The connection may be lost already.
	}
	b.current.conn.Close() // It may be lost already.
	return nil
}

// Copied calls copy, which makes the remote desktop copy some text, and waits for that text.
func (b *Backend) Copied(ctx context.Context, copy func() error) (string, error) {
	s, err := b.session(ctx)
	if err != nil {
		return "", err
	}
	before := s.now().copies
	b.copied.Store(true)
	if err := copy(); err != nil {
		return "", err
	}
	err = b.await(ctx, s, func(now state) bool { return now.copies > before })
	return s.now().clipboard, err
}

// Windows lists the desktop as one window.
func (b *Backend) Windows(ctx context.Context) ([]backends.Window, error) {
	s, err := b.session(ctx)
	if err != nil {
		return nil, err
	}
	size := s.now().size
	return []backends.Window{
		{
			ID:     desktopID,
			Kind:   backends.MainWindow,
			Title:  cmp.Or(b.opts.Title, s.name),
			Bounds: backends.Rect{W: size.X, H: size.Y},
			Ours:   true,
		},
	}, nil
}

// Attach has nothing to pin.
func (b *Backend) Attach(ctx context.Context, w backends.WindowID) error { return b.Activate(ctx, w) }

// Activate has nothing to raise.
func (b *Backend) Activate(_ context.Context, w backends.WindowID) error {
	if w != desktopID {
		return backends.ErrGone
	}
	return nil
}

// Snapshot holds the one window.
func (b *Backend) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	serial, _ := b.watch()
	windows, err := b.Windows(ctx)
	return &backends.Snapshot{Serial: serial, Windows: windows}, err
}

// Desk has the desktop in front. The protocol does not say when someone else uses it.
func (b *Backend) Desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	windows, err := b.Windows(ctx)
	if err != nil {
		return backends.Desk{}, err
	}
	desk := backends.Desk{Front: windows[0]}
	if windows[0].Bounds.Contains(at) {
		desk.Top = windows[0]
	}
	return desk, nil
}

// Display is the server's address.
func (b *Backend) Display() string { return "vnc://" + b.address }

// Record relays a person's viewer to the server, one viewer at a time, and passes on what they do in
// it. Clicks and keys other than typing are held until the handler returns.
func (b *Backend) Record(ctx context.Context, handle func(backends.Event)) error {
	listener := b.opts.Viewers
	if listener == nil {
		return errors.New("there is no port for a viewer")
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	handle(backends.Event{Kind: backends.Listening, Time: time.Now()})
	for {
		viewer, err := listener.Accept()
		if ctx.Err() != nil && err != nil {
			return nil
		}
		if err == nil {
			r := relay{address: b.address, viewer: viewer, follow: func(at backends.Point) { b.follow(ctx, at) }}
			err = r.run(ctx, handle)
		}
		if err != nil {
			return err
		}
	}
}

// follow moves our own pointer with the person's. A server paints a pointer that someone else has
// moved into the picture, over the very thing that is being clicked.
func (b *Backend) follow(ctx context.Context, to backends.Point) {
	if s, err := b.session(ctx); err == nil {
		_ = s.write(pointer(to, 0)) // The next reading of the screen reports a lost connection.
	}
}
