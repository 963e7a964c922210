//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/reprise/reprise/backends/linux/x11/internal/wire"
)

// The RECORD extension's categories of data.
const (
	fromServer  = 0
	fromClient  = 1
	clientDied  = 3
	startOfData = 4
)

const opNoOperation = 127

// recordRange is the RECORD extension's description of what to copy. Each pair is a first and a last code.
type recordRange struct {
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
	time     time.Time // when the server passed it on
}

// tap is a stream of what the server does, through the RECORD extension.
type tap struct {
	server *server
	conn   *wire.Conn
	marked counter
	done   chan struct{}

	mu     sync.Mutex
	origin time.Time // our clock when the server's read stamp
	stamp  uint32
}

// openTap returns once the server is copying. It calls handle from one goroutine.
func openTap(ctx context.Context, s *server, handle func(*tap, item), ranges ...recordRange) (*tap, error) {
	if err := s.need(extRecord); err != nil {
		return nil, err
	}
	w, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	const createContext, enableContext, allClients = 1, 5, 3
	id, opcode := w.Client+1, s.opcodes[extRecord]
	ranges = append(ranges, recordRange{Requests: [2]byte{opNoOperation, opNoOperation}})
	create := wire.Request(opcode, createContext, id, uint32(0), uint32(1), uint32(len(ranges)), uint32(allClients),
		ranges)
	t := &tap{server: s, conn: w, done: make(chan struct{})}
	go t.read(handle)
	if _, err = w.Write(append(create, wire.Request(opcode, enableContext, id)...)); err == nil {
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
		packet, err := t.conn.Next()
		if err != nil || packet[0] == wire.PacketError {
			return
		}
		if packet[0] != wire.PacketReply {
			continue
		}
		t.setClock(order.Uint32(packet[16:]))
		it := item{category: packet[1], client: order.Uint32(packet[12:]), time: t.when(order.Uint32(packet[16:]))}
		data := packet[wire.PacketSize:]
		switch swapped := packet[9] != 0; {
		case it.category == startOfData:
			t.marked.raise(1)
		case it.category == clientDied:
			handle(t, it)
		case swapped:
		case it.category == fromServer:
			for it.data = range slices.Chunk(data, wire.PacketSize) {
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
		} else if it.client == t.server.setup.ResourceIdBase && size == 8 {
			t.marked.raise(uint64(order.Uint32(it.data[4:])))
		}
	}
}

// catchUp returns once handle has seen all that the server did before the call.
func (t *tap) catchUp(ctx context.Context) error {
	mark := t.server.tokens.Add(2) // 1 stands for the start of the data
	t.server.tell(wire.Request(opNoOperation, 0, mark))
	for {
		t.server.flushTaps()
		soon, cancel := context.WithTimeout(ctx, 2*time.Millisecond)
		err := t.marked.await(soon, uint64(mark), t.done)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
	}
}

// setClock relates the server's clock to ours. Data only ever arrives late, so the earliest arrival
// is the best estimate.
func (t *tap) setClock(stamp uint32) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	origin := t.at(stamp)
	if t.origin.IsZero() || now.Before(origin) {
		origin = now
	}
	t.origin = origin
	t.stamp = stamp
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
	t.conn.Close()
	<-t.done
}
