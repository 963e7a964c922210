package vnc

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/reprise/reprise/backends"
)

// afterClick is the most of a person's pause between a click and a key that is restored after a hold.
const afterClick = 150 * time.Millisecond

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
			err = b.relay(ctx, viewer, handle)
		}
		if err != nil {
			return err
		}
	}
}

func (b *Backend) relay(ctx context.Context, viewer net.Conn, handle func(backends.Event)) (err error) {
	var running sync.WaitGroup
	defer running.Wait()
	defer viewer.Close()
	server, err := (&net.Dialer{Timeout: answerLimit}).DialContext(context.WithoutCancel(ctx), "tcp", b.address)
	if err != nil {
		return err
	}
	defer server.Close()
	// What the viewer had sent when the recording ended is still read.
	defer context.AfterFunc(ctx, func() { _ = viewer.SetReadDeadline(time.Now().Add(100 * time.Millisecond)) })()
	if introduce(viewer, server) != nil {
		return nil // The viewer tells the person, who may try again.
	}
	running.Go(func() {
		_, _ = io.Copy(viewer, server) // It ends with either connection, and the reading below then does too.
		viewer.Close()
	})
	messages := make(chan said, backends.Backlog)
	unknown := error(nil)
	running.Go(func() {
		defer close(messages)
		unknown = readViewer(viewer, func(m said) { messages <- m })
	})
	// Only a held event makes the input wait for the handler, so a double click keeps its pace.
	queue := make(chan backends.Event, backends.Backlog)
	handled := make(chan struct{})
	defer close(queue)
	running.Go(func() {
		for e := range queue {
			handle(e)
			if e.Held {
				handled <- struct{}{}
			}
		}
	})
	p := person{}
	clicked := time.Time{}
	at := backends.Point{}
	for m := range messages {
		if m.data[0] == keyEvent {
			// Keys that were queued behind a held click must not reach the field that it leaves.
			time.Sleep(min(m.at.Sub(p.pressed), afterClick) - time.Since(clicked))
		}
		events := p.events(m)
		for _, e := range events {
			e.Time = time.Now() // It happens on the desktop only now.
			if e.Held && e.Kind == backends.ButtonDown && e.At != at {
				b.follow(ctx, pointer(e.At, 0)) // The pointer jumped, and a tooltip that lies there must go first.
				time.Sleep(afterClick)
				e.Time = time.Now()
			}
			queue <- e
			if e.Held {
				<-handled
			}
		}
		if _, failed := server.Write(m.data); failed != nil && len(events) > 0 {
			err = errors.New("the connection to the VNC server was lost, and input with it")
		}
		if m.data[0] == pointerEvent && len(events) > 0 {
			clicked = time.Now()
		}
		if m.data[0] == pointerEvent && p.buttons == 0 {
			at = pointerAt(m.data)
			b.follow(ctx, pointer(at, 0))
		}
	}
	return errors.Join(err, unknown)
}

// follow moves our own pointer with the person's. A server paints a pointer that someone else has
// moved into the picture, over the very thing that is being clicked.
func (b *Backend) follow(ctx context.Context, move []byte) {
	if s, err := b.session(ctx); err == nil {
		_ = s.write(move) // The next reading of the screen reports a lost connection.
	}
}

func pointerAt(data []byte) backends.Point {
	return backends.Point{X: int(binary.BigEndian.Uint16(data[2:])), Y: int(binary.BigEndian.Uint16(data[4:]))}
}
