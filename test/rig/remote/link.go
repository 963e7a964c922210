package remote

import (
	"bytes"
	"net"
	"sync"
	"time"
)

// Faults are what a bad network or gateway does.
type Faults struct {
	// Latency is added to each round trip.
	Latency time.Duration
	// DropKey, a character of Latin-1, is lost the first Drops times that it is typed.
	DropKey byte
	Drops   int
}

// Link is a relay to the VNC server.
type Link struct {
	Address string

	mu     sync.Mutex
	faults Faults
	conns  []net.Conn
}

// Cut ends the connections made so far.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
}

// Open counts the connections made since the last Cut.
func (l *Link) Open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns) / 2
}

func (l *Link) drop(data []byte) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	stroke := []byte{4, 1, 0, 0, 0, 0, 0, l.faults.DropKey, 4, 0, 0, 0, 0, 0, 0, l.faults.DropKey}
	if l.faults.Drops == 0 || !bytes.Contains(data, stroke) {
		return data
	}
	l.faults.Drops--
	return bytes.Replace(data, stroke, nil, 1)
}

// carry delays each piece of data by itself, as a long line does.
func carry(to, from net.Conn, delay time.Duration, alter func([]byte) []byte) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1<<12)
	go func() {
		defer to.Close()
		for p := range pieces {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // The other direction notices a closed connection.
		}
	}()
	defer close(pieces)
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		pieces <- piece{alter(bytes.Clone(buffer[:n])), time.Now().Add(delay)}
	}
}
