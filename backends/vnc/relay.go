package vnc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
)

// afterClick is the most of a person's pause between a click and a key that is restored after a hold.
const afterClick = 150 * time.Millisecond

// relay stands between one viewer and the server, and records what the person sends.
type relay struct {
	address string
	viewer  net.Conn
	// follow moves the backend's own pointer.
	follow func(backends.Point)

	server net.Conn
	input  viewerInput
	// queue takes events to the handler, and handled says that it has returned from a held one.
	queue   chan backends.Event
	handled chan struct{}
	// clicked is when a button or the wheel was last passed on, and at where the pointer last rested.
	clicked time.Time
	at      backends.Point
}

// run relays until the viewer leaves or the context ends.
func (r *relay) run(ctx context.Context, handle func(backends.Event)) (err error) {
	var running sync.WaitGroup
	defer running.Wait()
	defer r.viewer.Close()
	r.server, err = (&net.Dialer{Timeout: answerLimit}).DialContext(context.WithoutCancel(ctx), "tcp", r.address)
	if err != nil {
		return err
	}
	defer r.server.Close()
	const lastRead = 100 * time.Millisecond // for what the viewer had sent when the recording ended
	defer context.AfterFunc(ctx, func() { _ = r.viewer.SetReadDeadline(time.Now().Add(lastRead)) })()
	if relayHandshake(r.viewer, r.server) != nil {
		return nil // The viewer tells the person, who may try again.
	}
	running.Go(func() {
		_, _ = io.Copy(r.viewer, r.server) // It ends with either connection, and the reading below then does too.
		r.viewer.Close()
	})
	messages := make(chan viewerMessage, backends.Backlog)
	var unknown error
	running.Go(func() {
		defer close(messages)
		unknown = readViewer(r.viewer, func(m viewerMessage) { messages <- m })
	})
	// Only a held event makes the input wait for the handler, so a double click keeps its pace.
	r.queue = make(chan backends.Event, backends.Backlog)
	r.handled = make(chan struct{})
	defer close(r.queue)
	running.Go(func() {
		for e := range r.queue {
			handle(e)
			if e.Held {
				r.handled <- struct{}{}
			}
		}
	})
	for m := range messages {
		if lost := r.pass(m); lost != nil {
			err = lost
		}
	}
	return errors.Join(err, unknown)
}

// pass records a message's events, and sends it on to the server.
func (r *relay) pass(m viewerMessage) (lost error) {
	if m.data[0] == keyEvent {
		// Keys that were queued behind a held click must not reach the field that it leaves.
		time.Sleep(min(m.at.Sub(r.input.pressed), afterClick) - time.Since(r.clicked))
	}
	events := r.input.events(m)
	for _, e := range events {
		r.report(e)
	}
	if _, err := r.server.Write(m.data); err != nil && len(events) > 0 {
		lost = errors.New("the connection to the VNC server was lost, and input with it")
	}
	if m.data[0] == pointerEvent && len(events) > 0 {
		r.clicked = time.Now()
	}
	if m.data[0] == pointerEvent && r.input.buttons == 0 {
		r.at = pointerAt(m.data)
		r.follow(r.at)
	}
	return lost
}

// report gives an event to the handler, and waits for that if the event is held.
func (r *relay) report(e backends.Event) {
	if e.Held && e.Kind == backends.ButtonDown && e.At != r.at {
		r.follow(e.At) // The pointer jumped, and a tooltip that lies there must go first.
		time.Sleep(afterClick)
	}
	e.Time = time.Now() // It happens on the desktop only now.
	r.queue <- e
	if e.Held {
		<-r.handled
	}
}

// viewerMessage is one message from a viewer.
type viewerMessage struct {
	data []byte
	at   time.Time
}

// relayHandshake passes the handshake between a viewer and the server, so the viewer signs in with its own
// password. It offers only the ways that leave the input readable, and makes the viewer share the desktop.
func relayHandshake(viewer, server net.Conn) error {
	fromViewer := &decoder{Reader: io.TeeReader(viewer, server)}
	fromServer := &decoder{Reader: io.TeeReader(server, viewer)}
	fromServer.version()
	minor, chosen := fromViewer.version(), 0
	if minor == 3 {
		chosen = fromServer.i32()
	} else {
		private := &decoder{Reader: server}
		encrypts := func(kind byte) bool { return kind != securityNone && kind != securityPassword }
		offered := slices.DeleteFunc(private.fill(make([]byte, private.u8())), encrypts)
		if _, err := viewer.Write(message(uint8(len(offered)), offered)); err != nil || len(offered) == 0 {
			return errors.New("the server takes no password")
		}
		chosen = fromViewer.u8()
	}
	if chosen == securityPassword {
		fromServer.skip(16)
		fromViewer.skip(16)
	}
	if (minor == 8 || chosen == securityPassword) && fromServer.i32() != 0 {
		fromServer.text()
		return ErrPassword
	}
	(&decoder{Reader: viewer}).skip(1)
	_, err := server.Write([]byte{1})
	return errors.Join(fromViewer.err, fromServer.err, err)
}

// unreadableInput are the extensions by which a viewer would send keys and buttons in other messages.
var unreadableInput = []int32{-258, -316}

// readViewer cuts what a viewer sends into messages, until it leaves or sends one that is unknown.
func readViewer(viewer net.Conn, each func(viewerMessage)) error {
	const continuousUpdates, setDesktopSize = 150, 251
	var data bytes.Buffer
	in := &decoder{Reader: io.TeeReader(bufio.NewReader(viewer), &data)}
	for {
		data.Reset()
		kind := uint8(in.u8())
		switch kind {
		case setPixelFormat:
			in.skip(19)
		case updateRequest, continuousUpdates:
			in.skip(9)
		case keyEvent:
			in.skip(7)
		case pointerEvent:
			in.skip(5)
		case clientCutText:
			in.skip(3)
			if n := in.i32(); max(n, -n) <= 16*largestClipboard {
				in.skip(max(n, -n))
			} else {
				in.fail("the viewer's clipboard is too large")
			}
		case fenceMessage:
			in.skip(7)
			in.skip(in.u8())
		case setDesktopSize:
			in.skip(5)
			in.skip(16*in.u8() + 1)
		case setEncodings:
			var kept []int32
			in.skip(1)
			for range in.u16() {
				if encoding := int32(in.i32()); !slices.Contains(unreadableInput, encoding) {
					kept = append(kept, encoding)
				}
			}
			data.Reset()
			data.Write(message(setEncodings, uint8(0), uint16(len(kept)), kept))
		default:
			return errors.New(
				"the viewer sent a message of an unknown kind, so input may have been missed; try another viewer",
			)
		}
		if in.err != nil {
			return nil
		}
		each(viewerMessage{bytes.Clone(data.Bytes()), time.Now()})
	}
}
