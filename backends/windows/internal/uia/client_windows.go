package uia

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/go-ole/go-ole"

	"github.com/reprise/reprise/backends"
)

const (
	// patience is how long a busy application may take to start answering. The default of two seconds
	// is shorter than many a save.
	patience = 20 * time.Second
	// closeLimit keeps a call that a frozen application holds from holding Close too.
	closeLimit = time.Second
)

// Client is a connection to UI Automation. All of its calls run on one thread.
type Client struct {
	jobs       chan func()
	stop       func()
	quit, done chan struct{}

	automation, walker *object
	// self, children and subtree are cache requests for that much of an element, and cell for its text.
	self, children, subtree, cell *object
	// isGrid is a condition.
	isGrid *object
	// missing holds the properties that this release of Windows does not know.
	missing map[int]bool
	memory  memory
}

// Open starts a client. Its error wraps backends.ErrNoTree where the system has no UI Automation.
func Open() (*Client, error) {
	c := &Client{jobs: make(chan func()), quit: make(chan struct{}), done: make(chan struct{}), missing: map[int]bool{}}
	c.stop = sync.OnceFunc(func() { close(c.quit) })
	ready := make(chan error, 1)
	go c.serve(ready)
	if err := <-ready; err != nil {
		return nil, fmt.Errorf("%w: %w", backends.ErrNoTree, err)
	}
	return c, nil
}

func (c *Client) serve(ready chan<- error) {
	runtime.LockOSThread()
	defer close(c.done)
	if err := ole.CoInitializeEx(0, ole.COINIT_MULTITHREADED); err != nil {
		ready <- err
		return
	}
	defer ole.CoUninitialize()
	lasting := &job{Client: c, ctx: context.Background()}
	defer lasting.releaseAll()
	defer c.memory.clear()
	lasting.prepare()
	for ready <- lasting.err; lasting.err == nil; {
		select {
		case run := <-c.jobs:
			run()
		case <-c.quit:
			return
		}
	}
}

func (j *job) prepare() {
	unknown, err := ole.CreateInstance(ole.NewGUID(CLSID_CUIAutomation8), ole.NewGUID(IID_IUIAutomation2))
	if failure, ok := errors.AsType[*ole.OleError](err); ok {
		j.err = hresult(failure.Code())
		return
	}
	j.automation = (*object)(unsafe.Pointer(unknown))
	j.held = append(j.held, j.automation)
	j.call(j.automation, IUIAutomation2_put_AutoSetFocus, 0)
	j.call(j.automation, IUIAutomation2_put_ConnectionTimeout, uintptr(patience.Milliseconds()))
	j.walker = j.get(j.automation, IUIAutomation_get_ControlViewWalker)
	j.isGrid = j.equals(UIA_IsGridPatternAvailablePropertyId, ole.NewVariant(ole.VT_BOOL, variantTrue))
	j.self = j.request(TreeScope_Element, Properties)
	j.children = j.request(TreeScope_Element|TreeScope_Children, Properties)
	j.subtree = j.request(TreeScope_Element|TreeScope_Children|TreeScope_Descendants, Properties)
	j.cell = j.request(TreeScope_Element, CellProperties)
}

func (j *job) request(scope uintptr, properties []int) *object {
	request := j.get(j.automation, IUIAutomation_CreateCacheRequest)
	j.call(request, IUIAutomationCacheRequest_put_TreeScope, scope)
	for _, id := range properties {
		add := func() { j.call(request, IUIAutomationCacheRequest_AddProperty, uintptr(id)) }
		if Recent(id) {
			j.missing[id] = !j.attempt(add)
		} else {
			add()
		}
	}
	return request
}

// do runs a job on the client's thread. When the context ends first, the job stops at its next call.
func do[T any](ctx context.Context, c *Client, work func(*job) T) (zero T, err error) {
	j := &job{Client: c, ctx: ctx}
	ended := make(chan T, 1)
	run := func() {
		result := work(j)
		j.releaseAll()
		ended <- result
	}
	select {
	case c.jobs <- run:
	case <-c.quit:
		return zero, errors.New("the backend is closed")
	case <-ctx.Done():
		return zero, ctx.Err()
	}
	select {
	case result := <-ended:
		if j.err != nil {
			return zero, j.err
		}
		return result, nil
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// Close releases everything that the client holds.
func (c *Client) Close() {
	c.stop()
	select {
	case <-c.done:
	case <-time.After(closeLimit):
	}
}
