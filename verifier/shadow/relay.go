package shadow

import (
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
	// linger is how long a client may go on sending after upstream has closed. Closing with bytes
	// unread resets the connection, which can take the reply with it.
	linger = time.Second
	// mostPipelined bounds the requests on one connection that await their replies.
	mostPipelined = 256
)

// A relay joins one client connection to one upstream connection. With no pool there is no retry, and
// each side sees the other close.
type relay struct {
	proxy    *Proxy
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

func newRelay(proxy *Proxy, client, upstream net.Conn) *relay {
	return &relay{
		proxy:   proxy,
		up:      newTap(client, upstream),
		down:    newTap(upstream, client),
		awaited: make(chan *exchange, mostPipelined),
		hungUp:  make(chan struct{}),
	}
}

// run passes requests and replies on until both sides have finished.
func (r *relay) run() {
	client := r.up.from
	upstream := r.up.to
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
		unanswered := <-r.awaited
		unanswered.write.end(noStatus)
	}
}

// request passes on one request, and reports whether another may follow.
func (r *relay) request() bool {
	next, err := r.up.Peek(1)
	if err != nil {
		return false
	}
	if next[0] == '\r' || next[0] == '\n' { // Servers allow a blank line between requests.
		_, _ = r.up.Discard(1)
		return r.up.flush() == nil
	}
	request, err := http.ReadRequest(r.up.Reader)
	if err != nil || request.ProtoMajor != 1 {
		r.passUnread("It is not HTTP/1, so it was passed on with all that followed it on its connection, unchecked.")
		return false
	}
	if !r.proxy.config.addressed(request) {
		r.proxy.options.Notice(
			"A connection was closed unanswered, because its request was for a host other than upstream.",
		)
		return false
	}
	if r.proxy.config.RewriteHost {
		r.rewriteHost()
	}
	e := &exchange{request: request, status: make(chan int, 1)}
	body := io.Discard
	if r.proxy.config.isWrite(request) {
		e.write = r.proxy.admit(request)
		if e.write == nil {
			return false
		}
		body = &e.write.body
	}
	select {
	case r.awaited <- e:
	case <-r.hungUp:
		e.write.end(noStatus)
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
		r.passUnread("The connection changed to another protocol, in which writes are not seen.")
	}
	return true
}

// passUnread notes that the rest of the connection is not watched, and passes it on.
func (r *relay) passUnread(why string) {
	r.proxy.noteUnread(why)
	r.up.tunnel()
}

var hostLine = regexp.MustCompile(`(?im)^(host:[ \t]*)[^\r\n]*`)

func (r *relay) rewriteHost() {
	n := r.up.parsed()
	head := hostLine.ReplaceAll(r.up.pending[:n], []byte("${1}"+r.proxy.config.upstream.Host))
	r.up.pending = slices.Concat(head, r.up.pending[n:])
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
	status, err := r.readReply(e)
	e.write.end(status)
	e.status <- status
	if err != nil || status == http.StatusSwitchingProtocols {
		r.down.tunnel()
		return false
	}
	return r.down.flush() == nil
}

// readReply passes on any interim replies, and all but the last piece of the final one.
func (r *relay) readReply(e *exchange) (status int, err error) {
	for {
		response, err := http.ReadResponse(r.down.Reader, e.request)
		if err != nil {
			return noStatus, err
		}
		status := response.StatusCode
		if status < http.StatusOK && status != http.StatusSwitchingProtocols {
			if err := r.down.flush(); err != nil {
				return noStatus, err
			}
			continue
		}
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
			e.write.end(status) // The body may never end.
		}
		if err := r.down.drain(io.Discard, response.Body); err != nil {
			return status, err // Closing the body now would read on.
		}
		return status, response.Body.Close()
	}
}
