//go:build linux

package x11

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	packetError   = 0
	packetReply   = 1
	packetGeneric = 35
	packetSize    = 32
	cookieScheme  = "MIT-MAGIC-COOKIE-1"
)

// wire is a bare connection to the server, for the two things that xgb cannot read: a request with
// many replies, and events longer than 32 bytes.
type wire struct {
	net.Conn
	in     *bufio.Reader
	client uint32
}

func (s *Screen) dial(ctx context.Context) (*wire, error) {
	host := s.display[:strings.LastIndex(s.display, ":")]
	number := strconv.Itoa(s.conn.DisplayNumber)
	network, address := "unix", "/tmp/.X11-unix/X"+number
	switch {
	case strings.HasPrefix(host, "/"):
		address, host = host+":"+number, ""
	case host == "" || host == "unix":
		host = ""
	default:
		host = host[strings.LastIndex(host, "/")+1:]
		network = "tcp"
		address = net.JoinHostPort(host, strconv.Itoa(6000+s.conn.DisplayNumber))
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	w := &wire{Conn: conn, in: bufio.NewReader(conn)}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := w.greet(cookie(host, number)); err != nil {
		conn.Close()
		return nil, fmt.Errorf("connect to the X display: %w", cmp.Or(ctx.Err(), err))
	}
	return w, nil
}

func (w *wire) greet(cookie []byte) error {
	var scheme []byte
	if cookie != nil {
		scheme = []byte(cookieScheme)
	}
	hello := []byte{'l', 0, 11, 0, 0, 0, byte(len(scheme)), 0, byte(len(cookie)), 0, 0, 0}
	if _, err := w.Write(padded(append(padded(append(hello, scheme...)), cookie...))); err != nil {
		return err
	}
	var head [8]byte
	if _, err := io.ReadFull(w.in, head[:]); err != nil {
		return err
	}
	body := make([]byte, 4*int(order.Uint16(head[6:])))
	if _, err := io.ReadFull(w.in, body); err != nil {
		return err
	}
	if head[0] != packetReply {
		return fmt.Errorf("refused: %s", bytes.Trim(body, "\x00\n"))
	}
	w.client = order.Uint32(body[4:])
	return nil
}

// next reads one reply, event or error.
func (w *wire) next() ([]byte, error) {
	packet := make([]byte, packetSize)
	if _, err := io.ReadFull(w.in, packet); err != nil {
		return nil, err
	}
	if packet[0] == packetReply || packet[0] == packetGeneric {
		packet = append(packet, make([]byte, 4*int(order.Uint32(packet[4:])))...)
	}
	_, err := io.ReadFull(w.in, packet[packetSize:])
	return packet, err
}

// cookie finds the display's password in the user's authority file. Without one, the server decides.
func cookie(host, number string) []byte {
	const local, anyHost = 256, 65535
	if host == "" || host == "localhost" {
		host, _ = os.Hostname()
	}
	file, _ := os.ReadFile(cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(os.Getenv("HOME"), ".Xauthority")))
	entries := bytes.NewBuffer(file)
	word := func() int {
		if entries.Len() < 2 {
			entries.Reset()
			return 0
		}
		return int(binary.BigEndian.Uint16(entries.Next(2)))
	}
	field := func() string { return string(entries.Next(word())) }
	for entries.Len() > 0 {
		family := word()
		address := field()
		display := field()
		scheme := field()
		data := field()
		if (family == anyHost || family == local && address == host) && (display == "" || display == number) &&
			scheme == cookieScheme {
			return []byte(data)
		}
	}
	return nil
}
