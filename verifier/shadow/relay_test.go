package shadow_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/shadow"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// wire is an upstream that is only a socket, so that a test sees every byte.
type wire struct {
	*watcher
	listener net.Listener
}

func newWire(t *testing.T, reader source.Reader, config string) *wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rt.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	return &wire{watch(t, reader, "http://"+listener.Addr().String(), "recheck_s: 0\n"+config, ""), listener}
}

func dial(t testing.TB, url string) net.Conn {
	client, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	rt.Must(t, err)
	rt.Must(t, client.SetDeadline(time.Now().Add(2*time.Minute)))
	t.Cleanup(func() { client.Close() })
	return client
}

func (w *wire) connect() (client, server net.Conn) {
	client = dial(w.t, w.URL())
	server, err := w.listener.Accept()
	rt.Must(w.t, err)
	rt.Must(w.t, server.SetDeadline(time.Now().Add(2*time.Minute)))
	w.t.Cleanup(func() { server.Close() })
	return client, server
}

// pass sends some bytes, and requires that exactly those arrive before anything further is sent.
func pass(t testing.TB, from, to net.Conn, text string) {
	t.Helper()
	go func() { _, _ = io.WriteString(from, text) }()
	expect(t, to, text)
}

func expect(t testing.TB, to net.Conn, text string) {
	t.Helper()
	got := make([]byte, len(text))
	if _, err := io.ReadFull(to, got); err != nil || string(got) != text {
		t.Fatalf("sent %.200q, got %.200q: %v", text, got, err)
	}
}

func wantClosed(t testing.TB, conn net.Conn) {
	t.Helper()
	if extra, _ := io.ReadAll(conn); len(extra) > 0 {
		t.Fatalf("got %.200q, which nobody sent", extra)
	}
}

func post(headers, body string) string {
	return fmt.Sprintf("POST /notes HTTP/1.1\r\nHost: app\r\n%sContent-Length: %d\r\n\r\n%s", headers, len(body), body)
}

const ok = "HTTP/1.1 200 Fine\r\ncontent-length: 2\r\n\r\nok"

// converse has the two sides speak in turn, the client first.
func (w *wire) converse(turns ...string) {
	w.t.Helper()
	client, server := w.connect()
	sides := []net.Conn{client, server}
	for i, text := range turns {
		pass(w.t, sides[i%2], sides[1-i%2], text)
	}
	rt.Must(w.t, client.(*net.TCPConn).CloseWrite())
	wantClosed(w.t, server)
	server.Close()
	wantClosed(w.t, client)
}

func (w *wire) converseInEveryWay() {
	w.t.Helper()
	const chunked = "POST /notes HTTP/1.1\r\nHost: app\r\nTransfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n"
	large := strings.Repeat("0123456789abcdef", 1100<<10)
	w.converse(
		"GET /a/../b//c?x=%zz;y HTTP/1.1\r\nhOsT:  app \r\nConnection: keep-alive, X-Hop\r\n"+
			"X-Hop: 1\r\nx-twice: b\r\nTE: trailers\r\nX-Twice: a\r\nProxy-Authorization: x\r\n\r\n",
		ok,
		"HEAD / HTTP/1.1\r\nHost: app\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n",
		post("", large),
		fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(large), large),
		post("Content-Encoding: gzip\r\n", gzipped("note=1"))+"\r\n",
		"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 3\r\n\r\nbad",
		post("", "1")+post("", "2"),
		ok+ok,
	)
	w.converse(chunked+"3;ext=1\r\nabc\r\n", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "2\r\nde\r\n",
		"1\r\nx\r\n", "0\r\nSum: 5\r\n\r\n", "0\r\n\r\n")
	w.converse("PUT /notes HTTP/1.1\r\nHost: app\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n",
		"HTTP/1.1 100 Continue\r\n\r\n", "hi", ok)
	w.converse("DELETE /notes HTTP/1.0\r\n\r\n", "HTTP/1.0 200 OK\r\n\r\nuntil the close")
	w.converse("GET /live HTTP/1.1\r\nHost: app\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n",
		"HTTP/1.1 101 Switching\r\n\r\n\x81", "\x00\xff", "\x01")
	w.converse("not a request\r\n\r\n", "not a reply")
	w.converse(post("", "unanswered"))
}

func (w *wire) wantAllUnchecked(because string) {
	w.t.Helper()
	writes := w.stop().Writes
	rt.Equal(w.t, len(writes), 10)
	want(w.t, writes[:1], uncertain(verdict.Unchecked))
	if !strings.Contains(writes[0].Summary(), because) {
		w.t.Errorf("got %q, want %q", writes[0].Summary(), because)
	}
	rt.Equal(w.t, w.Report().Counts, map[shadow.Outcome]int{shadow.Uncertain: 10})
}

func emptyDatabase(t *testing.T) source.Reader {
	db := dbrig.SQLite(t)
	db.Run(t, "CREATE TABLE note (id INTEGER PRIMARY KEY)")
	return open(t, db.URL)
}

func TestBytesPassUntouched(t *testing.T) {
	t.Parallel()
	w := newWire(t, emptyDatabase(t), longHold)
	w.converseInEveryWay()
	w.wantAllUnchecked("no route gives it a contract")
}

func TestBytesPassWithTheDatabaseDown(t *testing.T) {
	t.Parallel()
	server := dbrig.NewPostgres(t)
	w := newWire(t, open(t, server.URL("postgres")), longHold)
	server.Stop()
	w.converseInEveryWay()
	w.wantAllUnchecked("cannot reach PostgreSQL")
}

// stuck is a database that stops answering, and heeds no deadline.
type stuck struct {
	source.Reader
	on      atomic.Bool
	release chan struct{}
}

func (s *stuck) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	if s.on.Load() {
		<-s.release
		return nil, context.Canceled
	}
	return s.Reader.Snapshot(ctx, scope)
}

func TestBytesPassWithTheDatabaseStuck(t *testing.T) {
	t.Parallel()
	reader := &stuck{Reader: emptyDatabase(t), release: make(chan struct{})}
	defer close(reader.release)
	w := newWire(t, reader, "hold_ms: 30\n")
	reader.on.Store(true)
	w.converseInEveryWay()
	w.wantAllUnchecked("within hold_ms (30)")
	if held := w.Report().Writes[0].HeldMS; held < 30 {
		t.Errorf("the wait is reported as %v ms", held)
	}
}

func TestNoReplyIsInvented(t *testing.T) {
	t.Parallel()
	w := newWire(t, emptyDatabase(t), longHold)
	client, server := w.connect()
	pass(t, client, server, post("Idempotency-Key: 1\r\n", "a"))
	pass(t, server, client, ok[:len(ok)-1])
	server.Close()
	wantClosed(t, client)

	for _, elsewhere := range []string{"POST http://127.0.0.1:1/ HTTP/1.1\r\nHost: 127.0.0.1:1\r\n\r\n", "CONNECT 127.0.0.1:1 HTTP/1.1\r\n\r\n"} {
		client, server = w.connect()
		fmt.Fprint(client, elsewhere)
		wantClosed(t, server)
		server.Close()
		wantClosed(t, client)
	}
	w.converse("GET http://"+w.listener.Addr().String()+"/ HTTP/1.1\r\nHost: app\r\n\r\n", ok)

	w.listener.Close()
	client = dial(w.t, w.URL())
	fmt.Fprint(client, post("", "b"))
	wantClosed(t, client)
}

func TestRewriteHost(t *testing.T) {
	t.Parallel()
	w := newWire(t, emptyDatabase(t), longHold+"rewrite_host: true\n")
	const request = "POST / HTTP/1.1\r\nX-Host: a\r\nhost: %s\r\nContent-Length: 8\r\n\r\n\nhost: b"
	client, server := w.connect()
	fmt.Fprintf(client, request, "localhost:8787")
	expect(t, server, fmt.Sprintf(request, w.listener.Addr()))
	pass(t, server, client, ok)
	fmt.Fprintf(client, request, "page.example")
	wantClosed(t, server)
}

func gzipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	fmt.Fprint(z, text)
	z.Close()
	return b.String()
}
