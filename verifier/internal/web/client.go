package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/internal/retryafter"
	"github.com/reprise/reprise/verifier/internal/reading"
)

const (
	requestTimeout = time.Minute
	maxResponse    = 64 << 20
	maxRedirects   = 5
	// mostReadings bounds the tries at a list that keeps changing.
	mostReadings = 4
	// longestWait outlasts a limit that is counted by the minute, and firstPause is the least wait, which then doubles.
	longestWait = 90 * time.Second
	firstPause  = 100 * time.Millisecond
	// Parallel is how many requests a reader has under way at once.
	Parallel = 6
)

var errOtherOrigin = errors.New("the server pointed to another origin, which is not followed")

// Client sends GET requests to one origin and nowhere else.
type Client struct {
	// Base ends in a slash.
	Base *url.URL
	// Tables are the names listed after # in the address.
	Tables []string

	accept string
	http   *http.Client
	signIn *signIn
	skew   atomic.Int64 // the server's clock less ours, in nanoseconds
}

// New makes a client for an http or https address, and sends nothing yet.
func New(address, accept string) (*Client, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the address is not like https://HOST/PATH")
	}
	if strings.Contains(address, "@") || base.RawQuery != "" {
		return nil, errors.New(
			"the address may hold no user, password or query; sign in with " + tokenVariable + " or " + tokenURLVariable,
		)
	}
	c := &Client{accept: accept, Tables: strings.FieldsFunc(base.Fragment, func(r rune) bool { return r == ',' })}
	c.Base = &url.URL{
		Scheme: base.Scheme,
		Host:   strings.ToLower(base.Host),
		Path:   strings.TrimSuffix(base.Path, "/") + "/",
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = Parallel
	transport.DialContext = (&net.Dialer{Timeout: reading.ConnectTimeout}).DialContext
	c.http = &http.Client{
		Transport: transport,
		Timeout:   requestTimeout,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if origin(next.URL) != origin(via[0].URL) {
				return errOtherOrigin
			}
			if len(via) > maxRedirects {
				return errors.New("the server redirects in a loop")
			}
			return nil
		},
	}
	c.signIn, err = signInFromEnvironment(c.Base, c.http)
	return c, err
}

func origin(u *url.URL) string {
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), ":"+DefaultPort(u.Scheme))
}

// DefaultPort is the port of an address that names none. It is "" for a scheme other than http and https.
func DefaultPort(scheme string) string {
	switch scheme {
	case "http":
		return "80"
	case "https":
		return "443"
	}
	return ""
}

// Identity is the base address in one spelling.
func (c *Client) Identity() string { return origin(c.Base) + c.Base.Path }

// Now is the time by the server's clock, to within a second or two.
func (c *Client) Now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())).Round(0) }

// Close ends idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Status is an answer other than 200 OK.
type Status int

func (s Status) Error() string {
	text := fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
	if s == http.StatusUnauthorized {
		text += "; check " + tokenVariable + ", or " + tokenURLVariable + " and its client"
	}
	if s == http.StatusTooManyRequests {
		text += "; to ask less of it, list what the task touches at the end of the address, as in #Patient,Observation"
	}
	return text
}

// busyError is an answer that says to ask again after a time.
type busyError struct {
	Status
	wait time.Duration
}

func (e *busyError) Unwrap() error { return e.Status }

// Page is a response.
type Page struct {
	URL    *url.URL // after redirects
	Header http.Header
	Body   []byte
}

// Get fetches a page. An error names neither the query nor the body, which may hold anything.
func (c *Client) Get(ctx context.Context, address *url.URL) (*Page, error) {
	if origin(address) != origin(c.Base) {
		return nil, errOtherOrigin
	}
	page, err := c.getPatiently(ctx, address)
	if errors.Is(err, Status(http.StatusUnauthorized)) && c.signIn.forget() {
		page, err = c.getPatiently(ctx, address)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, reading.Cause(failure.Err)
	}
	return page, err
}

// getPatiently asks again for as long as a server that limits its rate, or is away for a moment, may take.
func (c *Client) getPatiently(ctx context.Context, address *url.URL) (*Page, error) {
	deadline := time.Now().Add(longestWait)
	for pause := firstPause; ; pause *= 2 {
		page, err := c.get(ctx, address)
		later, busy := errors.AsType[*busyError](err)
		if !busy {
			return page, err
		}
		wait := max(later.wait, pause)
		if time.Now().Add(wait).After(deadline) {
			return nil, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, err
		}
	}
}

func (c *Client) get(ctx context.Context, address *url.URL) (*Page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", c.accept)
	request.Header.Set("Cache-Control", "no-cache") // some servers reuse a search's result for a minute
	if err := c.signIn.sign(request); err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		c.skew.Store(int64(time.Until(date)))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse+1))
	wait, told := retryafter.Parse(response.Header, c.Now())
	switch {
	case response.StatusCode == http.StatusTooManyRequests,
		response.StatusCode == http.StatusServiceUnavailable && told:
		return nil, &busyError{Status(response.StatusCode), wait}
	case response.StatusCode != http.StatusOK:
		return nil, Status(response.StatusCode)
	case len(body) > maxResponse:
		return nil, fmt.Errorf("a page is larger than %d MiB", maxResponse>>20)
	}
	return &Page{response.Request.URL, response.Header, body}, err
}

// Pages fetches a page and those that follow it. read returns the link to the next, or "".
func (c *Client) Pages(ctx context.Context, first string, read func(*Page) (next string, err error)) error {
	const maxPages = 20_000
	visited := map[string]bool{}
	for from, link := c.Base, first; link != ""; {
		address, err := from.Parse(link)
		if err != nil {
			return errors.New("a link is not a URL")
		}
		if visited[address.String()] || len(visited) == maxPages {
			return errors.New("its pages never end")
		}
		visited[address.String()] = true
		page, err := c.Get(ctx, address)
		if err != nil {
			return err
		}
		if link, err = read(page); err != nil {
			return err
		}
		from = page.URL
	}
	return nil
}

// ErrShifted means that records moved between pages while they were read.
var ErrShifted = errors.New(
	"its pages do not add up to one whole list: it keeps changing, or it has pages that it gives no link to",
)

// Reread repeats a reading that records shifted under, a few times.
func Reread[T any](read func() (T, error)) (result T, err error) {
	for range mostReadings {
		if result, err = read(); !errors.Is(err, ErrShifted) {
			break
		}
	}
	return result, err
}
