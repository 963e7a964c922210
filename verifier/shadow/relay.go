package shadow

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	dialTimeout = 30 * time.Second
	// linger is how long a client may go on sending after upstream has closed. Closing with bytes
	// unread resets the connection, which can take the reply with it.
	linger = time.Second
	// mostPipelined bounds the requests on one connection that await their replies.
	mostPipelined = 256
)

// relay joins one client connection to one upstream connection. With no pool there is no retry, and
// each side sees the other close.
type relay struct {
	*Proxy
	up, down *tap
	awaited  chan *exchange
	hungUp   chan struct{} // closed when no more replies can come
}

// exchange is a request that awaits its reply.
type exchange struct {
	request *http.Request
	write   *write // nil for a read
	status  chan int
}

func (p *Proxy) dial(ctx context.Context) (net.Conn, error) {
	dialer, u := &net.Dialer{Timeout: dialTimeout}, p.config.upstream
	if u.Scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", hostPort(u))
	}
	return dialer.DialContext(ctx, "tcp", hostPort(u))
}

func (p *Proxy) relay(ctx context.Context, client net.Conn) {
	defer client.Close()
	upstream, err := p.dial(ctx)
	if err != nil {
		p.notice("A connection was closed unanswered, because upstream cannot be reached: " + err.Error())
		return
	}
	defer upstream.Close()
	defer context.AfterFunc(ctx, func() { _ = errors.Join(client.Close(), upstream.Close()) })()
	r := &relay{
		p,
		newTap(client, upstream),
		newTap(upstream, client),
		make(chan *exchange, mostPipelined),
		make(chan struct{}),
	}
	go func() {
		for r.reply() {
		}
		close(r.hungUp)
		r.down.finish()
		_ = errors.Join(upstream.Close(), client.SetReadDeadline(time.Now().Add(linger)))
	}()
	for r.request() {
	}
	r.up.finish()
	_, _ = io.Copy(io.Discard, client)
	<-r.hungUp
	for len(r.awaited) > 0 {
		(<-r.awaited).write.end(0)
	}
}

// request passes on one request, and reports whether another may follow.
func (r *relay) request() bool {
	if _, err := r.up.Peek(1); err != nil {
		return false
	}
	if next, _ := r.up.Peek(1); next[0] == '\r' || next[0] == '\n' { // Servers allow a blank line between requests.
		_, _ = r.up.Discard(1)
		return r.up.flush() == nil
	}
	request, err := http.ReadRequest(r.up.Reader)
	if err != nil || request.ProtoMajor != 1 {
		r.unwatched("It is not HTTP/1, so it was passed on with all that followed it on its connection, unchecked.")
		return false
	}
	if !r.config.addressed(request) {
		r.notice("A connection was closed unanswered, because its request was for a host other than upstream.")
		return false
	}
	if r.config.RewriteHost {
		r.rewriteHost()
	}
	e := &exchange{request: request, status: make(chan int, 1)}
	body := io.Discard
	if r.config.isWrite(request) {
		e.write = r.admit(request)
		if e.write == nil {
			return false
		}
		body = &e.write.body
	}
	select {
	case r.awaited <- e:
	case <-r.hungUp:
		e.write.end(0)
		return false
	}
	if err := r.up.drain(body, request.Body); err != nil {
		r.up.tunnel()
		return false
	}
	if e.write != nil {
		e.write.body.complete()
	}
	return r.up.flush() == nil && !r.upgraded(e)
}

// upgraded waits for the answer to a request for another protocol, and carries that protocol.
func (r *relay) upgraded(e *exchange) bool {
	if e.request.Header.Get("Upgrade") == "" {
		return false
	}
	select {
	case <-r.hungUp:
	case status := <-e.status:
		if status != http.StatusSwitchingProtocols {
			return false
		}
		r.unwatched("The connection changed to another protocol, in which writes are not seen.")
	}
	return true
}

func (r *relay) unwatched(why string) {
	r.journal.unwatched(why)
	r.up.tunnel()
}

var hostLine = regexp.MustCompile(`(?im)^(host:[ \t]*)[^\r\n]*`)

func (r *relay) rewriteHost() {
	n := r.up.parsed()
	r.up.pending = slices.Concat(
		hostLine.ReplaceAll(r.up.pending[:n], []byte("${1}"+r.config.upstream.Host)),
		r.up.pending[n:],
	)
}

// reply passes on one reply, and reports whether another may follow. A write ends before the client has
// the last of its reply, so that the client's next write does not overlap it.
func (r *relay) reply() bool {
	if _, err := r.down.Peek(1); err != nil {
		return false
	}
	if len(r.awaited) == 0 {
		r.down.tunnel()
		return false
	}
	e := <-r.awaited
	response, err := http.ReadResponse(r.down.Reader, e.request) //nolint:bodyclose // Closing would only read it again.
	for err == nil && response.StatusCode < http.StatusOK && response.StatusCode != http.StatusSwitchingProtocols {
		if err = r.down.flush(); err == nil {
			response, err = http.ReadResponse(r.down.Reader, e.request) //nolint:bodyclose // Likewise.
		}
	}
	status := 0
	if err == nil {
		status = response.StatusCode
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
			e.write.end(status)
		}
		err = r.down.drain(io.Discard, response.Body)
	}
	e.write.end(status)
	e.status <- status
	if err != nil || status == http.StatusSwitchingProtocols {
		r.down.tunnel()
		return false
	}
	return r.down.flush() == nil
}
