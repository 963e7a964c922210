//go:build linux

package wire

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

	"github.com/jezek/xgb"
)

// The first byte of a packet says what it is.
const (
	PacketError   = 0
	PacketReply   = 1
	PacketGeneric = 35 // an extension's event, of any length
)

// PacketSize is the length of a core event, and of the head of anything longer.
const PacketSize = 32

const (
	cookieScheme = "MIT-MAGIC-COOKIE-1"
	// firstPort is the TCP port of display 0.
	firstPort = 6000
)

// order is the byte order that every connection asks the server for, as xgb does.
var order = binary.LittleEndian

// Conn is a bare connection to an X server.
type Conn struct {
	net.Conn
	// Client is the base of the connection's resource ids, by which the server names it.
	Client uint32

	in *bufio.Reader
}

// Dial connects to a display. The host is the part of its name before the colon.
func Dial(ctx context.Context, host string, display int) (*Conn, error) {
	number := strconv.Itoa(display)
	network, address := "unix", "/tmp/.X11-unix/X"+number
	switch {
	case strings.HasPrefix(host, "/"):
		address = host + ":" + number
		host = ""
	case host == "" || host == "unix":
		host = ""
	default:
		host = host[strings.LastIndex(host, "/")+1:]
		network = "tcp"
		address = net.JoinHostPort(host, strconv.Itoa(firstPort+display))
	}
	socket, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	c := &Conn{Conn: socket, in: bufio.NewReader(socket)}
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	if err := c.handshake(cookie(host, number)); err != nil {
		socket.Close()
		return nil, fmt.Errorf("connect to the X display: %w", cmp.Or(ctx.Err(), err))
	}
	return c, nil
}

func (c *Conn) handshake(cookie []byte) error {
	var scheme []byte
	if cookie != nil {
		scheme = []byte(cookieScheme)
	}
	hello := []byte{'l', 0, 11, 0, 0, 0, byte(len(scheme)), 0, byte(len(cookie)), 0, 0, 0}
	if _, err := c.Write(padded(append(padded(append(hello, scheme...)), cookie...))); err != nil {
		return err
	}
	var head [8]byte
	if _, err := io.ReadFull(c.in, head[:]); err != nil {
		return err
	}
	body := make([]byte, 4*int(order.Uint16(head[6:])))
	if _, err := io.ReadFull(c.in, body); err != nil {
		return err
	}
	if head[0] != PacketReply {
		return fmt.Errorf("refused: %s", bytes.Trim(body, "\x00\n"))
	}
	c.Client = order.Uint32(body[4:])
	return nil
}

// Next reads one reply, event or error.
func (c *Conn) Next() ([]byte, error) {
	packet := make([]byte, PacketSize)
	if _, err := io.ReadFull(c.in, packet); err != nil {
		return nil, err
	}
	if packet[0] == PacketReply || packet[0] == PacketGeneric {
		packet = append(packet, make([]byte, 4*int(order.Uint32(packet[4:])))...)
	}
	_, err := io.ReadFull(c.in, packet[PacketSize:])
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
		ourHost := family == anyHost || family == local && address == host
		ourDisplay := display == "" || display == number
		if ourHost && ourDisplay && scheme == cookieScheme {
			return []byte(data)
		}
	}
	return nil
}

// Request encodes a request from fields of fixed size.
func Request(major, minor byte, fields ...any) []byte {
	b := []byte{major, minor, 0, 0}
	for _, field := range fields {
		var err error
		if b, err = binary.Append(b, order, field); err != nil {
			panic(err)
		}
	}
	b = padded(b)
	order.PutUint16(b[2:], uint16(len(b)/4))
	return b
}

func padded(b []byte) []byte { return append(b, make([]byte, xgb.Pad(len(b))-len(b))...) }
