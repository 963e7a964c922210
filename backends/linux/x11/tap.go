//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"
)

// The RECORD extension's categories of data.
const (
	fromServer  = 0
	fromClient  = 1
	clientDied  = 3
	startOfData = 4
)

const opNoOperation = 127

// span is the RECORD extension's description of what to copy. Each pair is a first and a last code.
type span struct {
	Requests, _       [2]byte
	Extension         [2]byte
	Minor             [2]uint16
	_                 [6]byte
	Delivered, Device [2]byte
	_                 [3]byte
	Deaths            bool
}

// item is one request, event or death, in the order in which the server handled it.
type item struct {
	category byte
	client   uint32 // zero for an event straight from a device
	data     []byte
}

// tap is a stream of what the server does, through the RECORD extension.
type tap struct {
	screen *Screen
	wire   *wire
	marked level
	done   chan struct{}

	mu     sync.Mutex
	origin time.Time // our clock when the server's read stamp
	stamp  uint32
}

// openTap returns once the server is copying. It calls handle from one goroutine.
func (s *Screen) openTap(ctx context.Context, handle func(*tap, item), spans ...span) (*tap, error) {
	if err := s.need(extRecord); err != nil {
		return nil, err
	}
	w, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	const createContext, enableContext, allClients = 1, 5, 3
	id, opcode := w.client+1, s.opcodes[extRecord]
	spans = append(spans, span{Requests: [2]byte{opNoOperation, opNoOperation}})
	create := request(opcode, createContext, id, uint32(0), uint32(1), uint32(len(spans)), uint32(allClients), spans)
	t := &tap{screen: s, wire: w, done: make(chan struct{})}
	go t.read(handle)
	if _, err = w.Write(append(create, request(opcode, enableContext, id)...)); err == nil {
		err = t.marked.await(ctx, 1, t.done)
	}
	if err != nil {
		t.close()
		return nil, fmt.Errorf("listen to the mouse and keyboard: %w", err)
	}
	return t, nil
}

func (t *tap) read(handle func(*tap, item)) {
	defer close(t.done)
	for {
		packet, err := t.wire.next()
		if err != nil || packet[0] == packetError {
			return
		}
		if packet[0] != packetReply {
			continue
		}
		t.setClock(order.Uint32(packet[16:]))
		it := item{category: packet[1], client: order.Uint32(packet[12:])}
		data := packet[packetSize:]
		switch swapped := packet[9] != 0; {
		case it.category == startOfData:
			t.marked.raise(1)
		case it.category == clientDied:
			handle(t, it)
		case swapped:
		case it.category == fromServer:
			for it.data = range slices.Chunk(data, packetSize) {
				handle(t, it)
			}
		case it.category == fromClient:
			t.readRequests(it, data, handle)
		}
	}
}

func (t *tap) readRequests(it item, data []byte, handle func(*tap, item)) {
	for len(data) >= 4 {
		size := 4 * int(order.Uint16(data[2:]))
		if size == 0 || size > len(data) { // a big request, of which only the kind matters here
			size = len(data)
		}
		it.data = data[:size]
		data = data[size:]
		if it.data[0] != opNoOperation {
			handle(t, it)
		} else if it.client == t.screen.setup.ResourceIdBase && size == 8 {
			t.marked.raise(uint64(order.Uint32(it.data[4:])))
		}
	}
}

// catchUp returns once handle has seen all that the server did before the call.
func (t *tap) catchUp(ctx context.Context) error {
	mark := t.screen.tokens.Add(2) // 1 stands for the start of the data
	t.screen.tell(request(opNoOperation, 0, mark))
	for {
		t.screen.flushTaps()
		soon, cancel := context.WithTimeout(ctx, 2*time.Millisecond)
		err := t.marked.await(soon, uint64(mark), t.done)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
	}
}

// flushTaps has the server write to some client, as it keeps recorded data back until it does.
func (s *Screen) flushTaps() { _, _ = xproto.GetInputFocus(s.conn).Reply() }

// setClock relates the server's clock to ours. Data only ever arrives late, so the earliest arrival
// is the best estimate.
func (t *tap) setClock(stamp uint32) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if estimate := t.at(stamp); t.origin.IsZero() || now.Before(estimate) {
		t.origin = now
		t.stamp = stamp
	} else {
		t.origin = estimate
		t.stamp = stamp
	}
}

func (t *tap) at(stamp uint32) time.Time {
	return t.origin.Add(time.Duration(int32(stamp-t.stamp)) * time.Millisecond)
}

// when converts a time of the server's.
func (t *tap) when(stamp uint32) time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.at(stamp)
}

func (t *tap) close() {
	t.wire.Close()
	<-t.done
}
