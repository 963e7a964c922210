package vnc

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"fmt"
	"image"
	"image/draw"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
)

// The messages that a client sends.
const (
	setPixelFormat uint8 = 0
	setEncodings   uint8 = 2
	updateRequest  uint8 = 3
	keyEvent       uint8 = 4
	pointerEvent   uint8 = 5
	clientCutText  uint8 = 6
	fenceMessage   uint8 = 248
)

// The encodings that the client asks for. With the cursor's shape sent apart, it is not in the picture.
const (
	encodingRaw       = 0
	encodingCopy      = 1
	encodingZRLE      = 16
	encodingSize      = -223
	encodingCursor    = -239
	encodingFence     = -312
	encodingClipboard = -0x3f5e1a32
)

const (
	fenceAfterEarlier = 1 << 0
	fenceRequest      = -1 << 31
)

// The flags of the extended clipboard. The plain one holds only Latin-1, and so proves nothing.
const (
	clipText    = 1 << 0
	clipCaps    = 1 << 24
	clipRequest = 1 << 25
	clipNotify  = 1 << 27
	clipProvide = 1 << 28

	largestClipboard = 1 << 20
)

// answerLimit is how long a server may take to answer before the connection counts as lost.
const answerLimit = 15 * time.Second

// session is one connection to a server.
type session struct {
	conn net.Conn
	in   *decoder
	name string
	// notify is called after each change to the state below.
	notify func(picture bool)

	writing sync.Mutex
	zrle    zrle

	// drawing is held while an update is applied, so that no picture shows half of one.
	drawing sync.Mutex
	screen  *image.RGBA

	mu sync.Mutex
	state
}

// state is what a session has had from the server.
type state struct {
	size image.Point
	// updates, fences and copies count the server's messages of each kind.
	updates, fences, copies int
	canFence                bool
	clipboard               string
	err                     error
}

func connect(ctx context.Context, address, password string, notify func(picture bool)) (*session, error) {
	conn, err := (&net.Dialer{Timeout: answerLimit}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	s := &session{conn: conn, in: &decoder{Reader: bufio.NewReaderSize(conn, 1<<16)}, notify: notify}
	if err := s.begin(password); err != nil {
		conn.Close()
		return nil, err
	}
	go s.listen()
	return s, nil
}

// begin signs in and reads the first picture.
func (s *session) begin(password string) error {
	const shared, pixelFormatSize = 1, 16
	_ = s.conn.SetReadDeadline(time.Now().Add(answerLimit)) // The next read reports a closed connection.
	defer func() { _ = s.conn.SetReadDeadline(time.Time{}) }()
	if err := signIn(s.in, s.conn, password); err != nil {
		return err
	}
	if err := s.write([]byte{shared}); err != nil {
		return err
	}
	s.resize(s.in.u16(), s.in.u16())
	s.in.skip(pixelFormatSize)
	s.name = s.in.text()
	if s.in.err != nil {
		return s.in.err
	}
	// Four bytes a pixel, in the order of image.RGBA.
	format := message(setPixelFormat, [3]byte{}, [4]byte{32, 24, 0, 1}, [3]uint16{255, 255, 255}, [6]byte{0, 8, 16})
	encodings := []int32{
		encodingCopy,
		encodingZRLE,
		encodingRaw,
		encodingSize,
		encodingCursor,
		encodingFence,
		encodingClipboard,
	}
	// A server paints the pointer into the picture until this client has moved it.
	park := pointer(backends.Point{X: s.size.X - 1, Y: s.size.Y / 2}, 0)
	setup := message(format, setEncodings, uint8(0), uint16(len(encodings)), encodings, park, request(false, s.size))
	err := s.write(setup)
	for err == nil && s.updates == 0 {
		err = s.receive()
	}
	return err
}

func (s *session) resize(w, h int) {
	if w*h == 0 || w*h > largestScreen {
		s.in.fail("a screen of %dx%d is empty or too large", w, h)
		return
	}
	s.screen = image.NewRGBA(image.Rect(0, 0, w, h))
	s.change(false, func() { s.size = image.Pt(w, h) })
}

func (s *session) write(p []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(answerLimit)) // The write reports a closed connection.
	_, err := s.conn.Write(p)
	if err != nil {
		s.conn.Close()
	}
	return err
}

func (s *session) change(picture bool, apply func()) {
	s.mu.Lock()
	apply()
	s.mu.Unlock()
	s.notify(picture)
}

func (s *session) now() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *session) listen() {
	var err error
	for err == nil {
		err = s.receive()
	}
	s.conn.Close()
	s.change(true, func() { s.err = fmt.Errorf("the connection to the VNC server is lost: %w", err) })
}

// receive handles one message from the server.
func (s *session) receive() error {
	const update, colourMap, bell, cutText = 0, 1, 2, 3
	switch kind := s.in.u8(); {
	case s.in.err != nil, kind == bell:
	case kind == update:
		return s.update()
	case kind == colourMap:
		s.in.skip(3)
		s.in.skip(6 * s.in.u16())
	case kind == cutText:
		return s.cutText()
	case kind == int(fenceMessage):
		return s.fence()
	default:
		s.in.fail("the server sent the unknown message %d", kind)
	}
	return s.in.err
}

// fence answers a server's fence, by which it shows that it has them, or counts the answer to ours.
func (s *session) fence() error {
	s.in.skip(3)
	flags := s.in.i32()
	payload := s.in.fill(make([]byte, s.in.u8()))
	if flags >= 0 {
		s.change(false, func() { s.fences++ })
		return s.in.err
	}
	s.change(false, func() { s.canFence = true })
	return s.write(message(fenceMessage, [3]byte{}, int32(flags&fenceAfterEarlier), uint8(len(payload)), payload))
}

// echo returns a message that the server answers once it has taken all before it, and a test for that answer.
func (s *session) echo() (ask []byte, answered func(state) bool) {
	before := s.now()
	if before.canFence {
		fence := message(fenceMessage, [3]byte{}, int32(fenceRequest|fenceAfterEarlier), uint8(0))
		return fence, func(now state) bool { return now.fences > before.fences }
	}
	return request(false, image.Pt(1, 1)), func(now state) bool { return now.updates > before.updates }
}

func (s *session) cutText() error {
	s.in.skip(3)
	n := s.in.i32()
	if n >= 0 || -n > largestClipboard {
		s.in.skip(max(n, -n))
		return s.in.err
	}
	body := &decoder{Reader: bytes.NewReader(s.in.fill(make([]byte, -n)))}
	switch flags := body.i32(); {
	case flags&clipCaps != 0:
		// The size is how much text the server may send unasked, which saves a round trip.
		const offered = clipCaps | clipRequest | clipNotify | clipProvide | clipText
		return s.write(clipMessage(offered, message(int32(largestClipboard))...))
	case flags&clipText == 0:
	case flags&clipNotify != 0:
		return s.write(clipMessage(clipRequest | clipText))
	case flags&clipProvide != 0:
		body.Reader, body.err = zlib.NewReader(body.Reader)
		if body.err == nil {
			body.Reader = io.LimitReader(body.Reader, largestClipboard)
		}
		text := body.text()
		if body.err == nil {
			s.change(false, func() {
				s.copies++
				s.clipboard = strings.ReplaceAll(strings.TrimSuffix(text, "\x00"), "\r\n", "\n")
			})
		}
	}
	return s.in.err
}

// update applies one set of changed rectangles, and asks for the next.
func (s *session) update() error {
	in := s.in
	size := s.screen.Rect.Size()
	drawn := false
	s.drawing.Lock()
	// Pictures wait for the update, so it must not stall.
	_ = s.conn.SetReadDeadline(time.Now().Add(answerLimit)) // The next read reports a closed connection.
	in.skip(1)
	for n := in.u16(); n > 0 && in.err == nil; n-- {
		at := image.Pt(in.u16(), in.u16())
		r := image.Rectangle{at, at.Add(image.Pt(in.u16(), in.u16()))}
		encoding := in.i32()
		if encoding >= 0 && !r.In(s.screen.Rect) {
			in.fail("the server drew %v, outside its screen", r)
			break
		}
		drawn = drawn || encoding >= 0
		s.rectangle(r, encoding)
	}
	_ = s.conn.SetReadDeadline(time.Time{})
	s.drawing.Unlock()
	if in.err != nil {
		return in.err
	}
	resized := size != s.screen.Rect.Size()
	if drawn && !resized {
		s.change(true, func() { s.updates++ })
	}
	return s.write(request(!resized && s.now().updates > 0, s.screen.Rect.Size()))
}

func (s *session) rectangle(r image.Rectangle, encoding int) {
	switch in := s.in; encoding {
	case encodingRaw:
		for y := r.Min.Y; y < r.Max.Y; y++ {
			row := in.fill(s.screen.Pix[s.screen.PixOffset(r.Min.X, y):][:4*r.Dx()])
			for x := 3; x < len(row); x += 4 {
				row[x] = 255
			}
		}
	case encodingCopy:
		draw.Draw(s.screen, r, s.screen, image.Pt(in.u16(), in.u16()), draw.Src)
	case encodingZRLE:
		s.zrle.decode(in, s.screen, r)
	case encodingSize:
		s.resize(r.Dx(), r.Dy())
	case encodingCursor:
		in.skip((4*r.Dx() + (r.Dx()+7)/8) * r.Dy())
	default:
		in.fail("the server used the encoding %d, which was not asked for", encoding)
	}
}

func request(incremental bool, size image.Point) []byte {
	return message(updateRequest, incremental, [4]uint16{0, 0, uint16(size.X), uint16(size.Y)})
}

func clipMessage(flags int32, rest ...byte) []byte {
	return message(clientCutText, [3]byte{}, int32(-4-len(rest)), flags, rest)
}
