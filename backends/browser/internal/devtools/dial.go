package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/chromedp/chromedp/remote"
)

// Dial reaches a running browser at the address of its --remote-debugging-port, such as
// http://127.0.0.1:9222. The protocol is unencrypted and gives away every cookie, so the address must be loopback.
func Dial(ctx context.Context, address string) (*Conn, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" || u.User != nil || !loopback(u.Hostname()) {
		return nil, errors.New(
			"a running browser can be reached only on this machine, at an address like http://127.0.0.1:9222",
		)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+u.Host+"/json/version", nil)
	if err != nil {
		return nil, err
	}
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		// Chrome opens no debugging port for its usual profile.
		const advice = "start it with --remote-debugging-port=%s and a --user-data-dir of its own"
		return nil, fmt.Errorf("no browser answers at %s; "+advice+": %w", u.Host, u.Port(), err)
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&version)
	socket, _ := url.Parse(version.WebSocketDebuggerURL)
	if err != nil || socket == nil || socket.Path == "" {
		return nil, fmt.Errorf("what answers at %s is not a browser's debugging port", u.Host)
	}
	// Only the path is taken from the answer, which could name any host.
	transport, err := remote.DialContext(ctx, (&url.URL{Scheme: "ws", Host: u.Host, Path: socket.Path}).String())
	if err != nil {
		return nil, err
	}
	return NewConn(transport), nil
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
