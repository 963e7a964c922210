package browser

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

const (
	// slowRequest is how long a request must take for its answer to count as news. A poll takes less.
	slowRequest = 250 * time.Millisecond
	// keptRequests bounds the memory of a page that never stops asking.
	keptRequests = 2000
)

// awaitedTypes are the requests on which what a page shows may depend. Pictures, beacons and streams are not.
var awaitedTypes = []network.ResourceType{
	network.ResourceTypeDocument, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeScript,
}

// traffic follows the requests of the application's tabs.
type traffic struct {
	mu sync.Mutex
	// requests are the latest, oldest first.
	requests []*request
	// said and heard are when a message last went out on a socket, and came in.
	said, heard time.Time
}

type request struct {
	id     network.RequestID
	frame  cdp.FrameID
	loader cdp.LoaderID
	writes bool
	began  time.Time
	// ended is zero until the answer begins, and status stays zero if none came.
	ended  time.Time
	status int64
}

// handle takes each of a tab's events.
func (t *traffic) handle(e devtools.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	devtools.On(e, network.RequestWillBeSent, t.began)
	devtools.On(e, network.ResponseReceived, func(e *network.EventResponseReceived) {
		t.end(e.RequestID, e.Response.Status)
	})
	devtools.On(e, network.LoadingFinished, func(e *network.EventLoadingFinished) { t.end(e.RequestID, 0) })
	devtools.On(e, network.LoadingFailed, func(e *network.EventLoadingFailed) { t.end(e.RequestID, 0) })
	devtools.On(e, network.WebSocketFrameSent, func(*network.EventWebSocketFrameSent) { t.said = time.Now() })
	devtools.On(e, network.WebSocketFrameReceived, func(*network.EventWebSocketFrameReceived) { t.heard = time.Now() })
}

func (t *traffic) began(e *network.EventRequestWillBeSent) {
	if e.RedirectResponse != nil {
		t.end(e.RequestID, e.RedirectResponse.Status)
	}
	// A worker's script is asked for by no document, and its answer is told to the worker alone.
	if !slices.Contains(awaitedTypes, e.Type) || e.LoaderID == "" {
		return
	}
	reads := slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, e.Request.Method)
	r := &request{id: e.RequestID, frame: e.FrameID, loader: e.LoaderID, writes: !reads, began: time.Now()}
	t.requests = append(t.requests[max(len(t.requests)-keptRequests, 0):], r)
}

// end notes a request's answer, or the end of its body. The browser does not tell of one that the page never reads.
func (t *traffic) end(id network.RequestID, status int64) {
	for _, r := range slices.Backward(t.requests) {
		if r.id == id {
			r.ended = time.Now()
			r.status = max(r.status, status)
			return
		}
	}
}

// left ends the requests of the documents that a frame had before one, since nothing more is heard of them.
func (t *traffic) left(frame *cdp.Frame) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.requests {
		if r.ended.IsZero() && r.frame == frame.ID && r.loader != frame.LoaderID {
			r.ended = time.Now()
		}
	}
}

func (t *traffic) since(moment time.Time) backends.Activity {
	t.mu.Lock()
	defer t.mu.Unlock()
	onSocket := t.said.After(moment)
	a := backends.Activity{Waiting: onSocket && t.said.After(t.heard), Wrote: onSocket}
	taken := onSocket
	for _, r := range t.requests {
		if r.began.Before(moment) {
			continue
		}
		pending := r.ended.IsZero()
		a.Asking = a.Asking || pending
		if r.ended.Sub(r.began) >= slowRequest && r.ended.After(a.Answered) {
			a.Answered = r.ended
		}
		if r.writes {
			a.Wrote = true
			a.Writing = a.Writing || pending
			a.Unsure = a.Unsure || !pending && leavesOpen(r.status)
			taken = taken || r.status < http.StatusBadRequest || leavesOpen(r.status)
		}
	}
	a.Refused = a.Wrote && !taken
	return a
}

// leavesOpen reports whether an answer does not say what became of its request.
func leavesOpen(status int64) bool {
	return status == 0 || status == http.StatusAccepted || status == http.StatusRequestTimeout ||
		status >= http.StatusInternalServerError
}
