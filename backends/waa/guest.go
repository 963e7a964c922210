package waa

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
)

// TokenVariable names the environment variable that holds the token of Reprise's own server.
const TokenVariable = "REPRISE_GUEST_TOKEN"

const (
	// maxReply is several times a 4K screenshot, or the tree of a crowded desktop.
	maxReply = 64 << 20
	// probeLimit is how long a guest has to say what it is.
	probeLimit = 10 * time.Second
	// replyLimit is how long it has to answer anything else. A command may run for two minutes.
	replyLimit = 150 * time.Second
	// tidyLimit is how long it has to empty its clipboard at the end.
	tidyLimit = 2 * time.Second
)

// Guest is the server in a virtual machine.
type Guest struct {
	// origin is the URL up to its path, and view is its query's choice, if it makes one.
	origin, token string
	view          view
	// own is set for Reprise's own server.
	own    bool
	client *http.Client
	// turn is full while the server runs a call of the script.
	turn chan struct{}
	// cipher belongs to the call whose turn it is, and is nil until one holds text.
	cipher *cipher
	// typed is set once text may have been left on the guest's clipboard.
	typed atomic.Bool
	// life ends with Close.
	life context.Context
	end  context.CancelFunc
}

// view is how a Windows Agent Arena guest is read.
type view string

const (
	treeView  view = "tree"
	pixelView view = "pixels"
)

// Dial connects to a guest at http://HOST:PORT. The default port is 5000, and ?view=tree or
// ?view=pixels settles how a Windows Agent Arena guest is read.
func Dial(ctx context.Context, address, token string) (*Guest, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Trim(u.Path, "/") != "":
		return nil, errors.New("give the guest's server as --url http://HOST:5000")
	case u.User != nil:
		return nil, fmt.Errorf("other users can read a command line, so the URL takes no password; set %s",
			TokenVariable)
	case u.RawQuery != "" && u.RawQuery != "view=tree" && u.RawQuery != "view=pixels":
		return nil, errors.New("the guest's URL may end in ?view=tree or ?view=pixels, and takes nothing else")
	}
	g := &Guest{
		origin: u.Scheme + "://" + net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "5000")),
		token:  token,
		turn:   make(chan struct{}, 1),
		view:   view(u.Query().Get("view")),
	}
	// A redirect would send a click a second time, and a proxy would see the token.
	g.client = &http.Client{
		Transport:     &http.Transport{},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	g.life, g.end = context.WithCancel(context.Background())
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	found, err := decode[probe](g.get(ctx, "/probe"))
	if err != nil {
		g.Close()
		return nil, fmt.Errorf("the guest at %s: %w", g.origin, err)
	}
	g.own = found.Server == serverName
	return g, nil
}

// Display names the guest.
func (g *Guest) Display() string { return g.origin }

// Close takes what was typed off the guest's clipboard, abandons any reading under way, and drops the connections.
func (g *Guest) Close() error {
	if g.typed.Swap(false) {
		ctx, cancel := context.WithTimeout(g.life, tidyLimit)
		defer cancel()
		_, _ = g.python(ctx, scriptCall{Do: "tidy"}) // The guest may be gone already.
	}
	g.end()
	g.client.CloseIdleConnections()
	return nil
}

// refusal is a reply other than 200.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	if r.status == http.StatusUnauthorized {
		return "its server wants the right token; set " + TokenVariable
	}
	return fmt.Sprintf("the guest answered %d: %.300s", r.status, r.message)
}

// open makes one request, never two, and returns the body of a reply that is 200.
func (g *Guest) open(ctx context.Context, method, route string, body []byte) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, g.origin+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if g.token != "" {
		req.Header.Set("Authorization", "Bearer "+g.token)
	}
	res, err := g.client.Do(req)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errors.Unwrap(err))
	}
	if res.StatusCode == http.StatusOK {
		return res.Body, nil
	}
	text, err := readAll(res.Body)
	if err != nil {
		return nil, err
	}
	said, _ := decode[struct{ Message string }](text, nil) // Some routes answer in plain text.
	return nil, &refusal{res.StatusCode, cmp.Or(said.Message, string(text))}
}

func readAll(body io.ReadCloser) ([]byte, error) {
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxReply+1))
	if len(data) > maxReply {
		return nil, fmt.Errorf("the guest's reply is larger than %d MB", maxReply>>20)
	}
	return data, err
}

func (g *Guest) exchange(ctx context.Context, method, route string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, replyLimit)
	defer cancel()
	reply, err := g.open(ctx, method, route, body)
	if err != nil {
		return nil, err
	}
	return readAll(reply)
}

func (g *Guest) get(ctx context.Context, route string) ([]byte, error) {
	return g.exchange(ctx, http.MethodGet, route, nil)
}

// python runs one of the script's functions in Windows Agent Arena's server. That fails a call which overlaps
// another, although it has run. So calls take turns, and one that is given up keeps its turn until it ends.
func (g *Guest) python(ctx context.Context, o scriptCall) (scriptResult, error) {
	if g.life.Err() != nil {
		return scriptResult{}, backends.Unsent(backends.ErrClosed)
	}
	select {
	case g.turn <- struct{}{}:
	case <-ctx.Done():
		return scriptResult{}, backends.Unsent(ctx.Err())
	}
	var result scriptResult
	ended := make(chan error, 1)
	go func() {
		defer func() { <-g.turn }()
		execute := g.execute
		if o.holdsText() {
			execute = g.executeSealed
		}
		var err error
		result, err = execute(g.life, o)
		ended <- err
	}()
	select {
	case err := <-ended:
		return result, err
	case <-ctx.Done():
		return scriptResult{}, ctx.Err()
	}
}

// executeSealed needs the turn.
func (g *Guest) executeSealed(ctx context.Context, o scriptCall) (result scriptResult, err error) {
	if g.cipher == nil {
		g.cipher, err = newCipher(func(o scriptCall) (scriptResult, error) { return g.execute(ctx, o) })
		if err != nil {
			return result, backends.Unsent(err)
		}
	}
	call, err := json.Marshal(o)
	if err != nil {
		return result, err
	}
	g.typed.Store(true)
	sealed := g.cipher.seal(call)
	result, err = g.execute(ctx, scriptCall{Do: "unseal", Sealed: sealed})
	if err != nil {
		g.cipher = nil // A server that has restarted no longer has the key.
		return result, err
	}
	return decode[scriptResult](g.cipher.open(result.Sealed, sealed), nil)
}

func (g *Guest) execute(ctx context.Context, o scriptCall) (scriptResult, error) {
	argument, err := json.Marshal(o)
	if err != nil {
		return scriptResult{}, err
	}
	source := script + `main("` + base64.StdEncoding.EncodeToString(argument) + `")`
	_, err = post(ctx, g, "/execute_windows", map[string]string{"command": source})
	if raised, ok := errors.AsType[*refusal](err); ok {
		if text, ours := strings.CutPrefix(raised.message, "reprise:"); ours {
			return decode[scriptResult]([]byte(text), nil)
		}
	}
	return scriptResult{}, err
}

// touched is when a person last pressed a key or a button. It is zero in a guest without pynput.
func (g *Guest) touched(ctx context.Context) (time.Time, error) {
	a, err := g.python(ctx, scriptCall{Do: "idle"})
	if a.Idle == nil {
		return time.Time{}, err
	}
	return time.Now().Add(-seconds(*a.Idle)), nil
}

// listen passes on all that a person does on the guest's desktop. No click is held.
func (g *Guest) listen(ctx context.Context, handle func(backends.Event)) error {
	a, err := g.python(ctx, scriptCall{Do: "start"})
	if err != nil {
		return fmt.Errorf("recording needs the Python package pynput in the guest: %w", err)
	}
	var c clock
	c.events(a.eventBatch)
	handle(backends.Event{Kind: backends.Listening, Time: time.Now()})
	for last := false; !last; {
		last = pause(ctx, pollEvery) != nil
		if last {
			time.Sleep(5 * pollEvery) // The guest's listeners hear of input late.
		}
		if a, err = g.python(context.WithoutCancel(ctx), scriptCall{Do: "poll", Last: last}); err != nil {
			return err
		}
		for _, e := range c.events(a.eventBatch) {
			handle(e)
		}
	}
	return nil
}

// Open gives the guest's backend, which closes the guest with itself. One of kind Pixels has the whole
// desktop as one window with this title.
func (g *Guest) Open(ctx context.Context, title string) (backends.Backend, error) {
	if g.own {
		return &relay{g}, nil
	}
	if g.view != pixelView {
		t := newTree(g)
		err := t.try(ctx)
		if err == nil {
			g.view = treeView
			return t, nil
		}
		if g.view == treeView || ctx.Err() != nil {
			return nil, errors.Join(err, g.Close())
		}
	}
	g.view = pixelView
	return newDesktop(g, title), nil
}

// URL is the guest's address, with the view that Open chose.
func (g *Guest) URL() string {
	if g.view == "" || g.own {
		return g.origin
	}
	return g.origin + "?view=" + string(g.view)
}

// Screenshot takes a picture of the whole screen. Windows Agent Arena's server draws the pointer in.
func (g *Guest) Screenshot(ctx context.Context) (*image.RGBA, error) {
	return decodePNG(g.get(ctx, "/screenshot"))
}

// Send delivers input to whichever application is there. Ask backends.MaybeSent about an error.
func (g *Guest) Send(ctx context.Context, in backends.Input) error {
	return deliver(ctx, in, func(wire *input) (err error) {
		if g.own {
			_, err = g.call(ctx, "drive", request{Input: wire})
		} else {
			_, err = g.python(ctx, scriptCall{Do: "send", Input: wire})
		}
		return err
	})
}

// Execute runs a program in the guest and returns what it printed. The program must succeed.
func (g *Guest) Execute(ctx context.Context, args ...string) (string, error) {
	result, err := decode[executed](post(ctx, g, "/execute", command{args}))
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("%s ended with %d in the guest: %.300s", args[0], result.Code, result.Error)
	}
	return result.Output, err
}

// Launch starts a program in the guest.
func (g *Guest) Launch(ctx context.Context, args ...string) error {
	_, err := post(ctx, g, "/setup/launch", command{args})
	return err
}

func (g *Guest) call(ctx context.Context, method string, req request) (reply, error) {
	r, err := decode[reply](post(ctx, g, "/backend/"+method, req))
	return r, cmp.Or(err, r.Fault.err())
}

func post[T any](ctx context.Context, g *Guest, route string, body T) ([]byte, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return g.exchange(ctx, http.MethodPost, route, data)
}

// decode reads the result of a request as JSON.
func decode[T any](data []byte, failure error) (v T, err error) {
	if failure != nil {
		return v, failure
	}
	if err := json.Unmarshal(data, &v); err != nil {
		return v, fmt.Errorf("the guest's reply is not the JSON expected: %w", err)
	}
	return v, nil
}

// deliver sends input once. Whatever goes wrong after a connection is made may have come after the input.
func deliver(ctx context.Context, in backends.Input, send func(*input) error) error {
	if err := errors.Join(gesture.Check(in), ctx.Err()); err != nil {
		return backends.Unsent(err)
	}
	err := send(newInput(in))
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return backends.Unsent(err)
	}
	return err
}
