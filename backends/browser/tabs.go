package browser

import (
	"context"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// tabState is what the browser's events have told. Backend.mu guards it, and all that it points to.
type tabState struct {
	// first is the tab that shows the URL, and tabs holds it and those that it opened, oldest first.
	first    target.ID
	tabs     []*tab
	sessions map[target.SessionID]*session
	// counter numbers windows and documents.
	counter int
	// latest is the last reading of a page, and stale is set when its probes may not tell that it is out of date.
	latest *reading
	stale  bool
	// shown is the last reading that is like the last snapshot given out.
	shown *reading
	// grids holds every row of the grids that were scrolled through since the last input.
	grids map[backends.Ref][]*outline.Item
}

// session is a tab's own frames, or those of a frame from another site, which has its own process.
type session struct {
	devtools.Session
	tab  *tab
	root cdp.FrameID
	// document changes with each navigation, after which the browser's node numbers may repeat.
	document int
	worlds   map[cdp.FrameID]world
}

type tab struct {
	*session
	window  backends.WindowID
	dialog  *dialog
	focus   sync.Once
	filming bool
	film    []shot
	// blocked ends when a dialog opens, since the page then answers nothing.
	blocked context.Context
	block   context.CancelFunc
}

// world is our script's context in one frame.
type world struct {
	session devtools.Session
	frame   cdp.FrameID
	id      runtime.ExecutionContextID
	unique  string
}

// front gives the application's newest tab.
func (b *Backend) front() (*tab, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.tabs) == 0 {
		return nil, backends.ErrClosed
	}
	return b.tabs[len(b.tabs)-1], nil
}

// handle takes each of the browser's events.
func (b *Backend) handle(from devtools.Session, e devtools.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.sessions[from.ID]
	devtools.On(e, target.AttachedToTarget, func(e *target.EventAttachedToTarget) { b.attached(from, s, e) })
	devtools.On(e, target.DetachedFromTarget, func(e *target.EventDetachedFromTarget) { b.detached(e.SessionID) })
	if s == nil {
		return
	}
	devtools.On(e, inspector.TargetCrashed, func(*inspector.EventTargetCrashed) { b.detached(s.ID) })
	devtools.On(e, page.ScreencastFrame, s.tab.filmed)
	devtools.On(e, runtime.BindingCalled, func(e *runtime.EventBindingCalled) { b.reported(s, e) })
	devtools.On(
		e,
		page.JavascriptDialogOpening,
		func(e *page.EventJavascriptDialogOpening) { b.dialogOpened(s.tab, e) },
	)
	devtools.On(e, page.JavascriptDialogClosed, func(e *page.EventJavascriptDialogClosed) { b.dialogClosed(s.tab, e) })
	devtools.On(e, runtime.ExecutionContextsCleared, func(*runtime.EventExecutionContextsCleared) { clear(s.worlds) })
	devtools.On(e, runtime.ExecutionContextDestroyed, func(e *runtime.EventExecutionContextDestroyed) {
		for frame, w := range s.worlds {
			if w.unique == e.ExecutionContextUniqueID {
				delete(s.worlds, frame)
			}
		}
	})
	devtools.On(e, runtime.ExecutionContextCreated, func(e *runtime.EventExecutionContextCreated) {
		var in struct {
			Frame cdp.FrameID `json:"frameId"`
		}
		if e.Context.Name != b.world || devtools.Decode(e.Context.AuxData, &in) != nil {
			return
		}
		s.worlds[in.Frame] = (world{s.Session, in.Frame, e.Context.ID, e.Context.UniqueID})
		if in.Frame == s.root {
			s.document = b.next()
		}
		b.serial.Stir()
	})
}

func (t *tabState) next() int {
	t.counter++
	return t.counter
}

// attached sets up a tab or frame of the application's, and lets go of anything else at once.
func (b *Backend) attached(from devtools.Session, parent *session, e *target.EventAttachedToTarget) {
	info := e.TargetInfo
	s := &session{
		Session: devtools.Session{Conn: from.Conn, ID: e.SessionID},
		root:    cdp.FrameID(info.TargetID),
		worlds:  map[cdp.FrameID]world{},
	}
	opened := slices.ContainsFunc(b.tabs, func(t *tab) bool { return t.root == cdp.FrameID(info.OpenerID) })
	switch {
	case parent != nil && info.Type == "iframe":
		s.tab = parent.tab
	case parent == nil && info.Subtype == "" && (info.TargetID == b.first || opened):
		s.tab = &tab{session: s, window: backends.WindowID(b.next())}
		s.tab.blocked, s.tab.block = context.WithCancel(context.Background())
		b.tabs = append(b.tabs, s.tab)
	default:
		devtools.Start(s.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		devtools.Start(from, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: s.ID})
		return
	}
	b.sessions[s.ID] = s
	// A command that fails here leaves the frame without our script, and reading it then says so.
	devtools.Start(s.Session, page.Enable, page.EnableParams{})
	devtools.Start(s.Session, runtime.Enable, cdp.Empty{})
	devtools.Start(s.Session, accessibility.Enable, cdp.Empty{})
	devtools.Start(
		s.Session,
		runtime.AddBinding,
		runtime.AddBindingParams{Name: b.world, ExecutionContextName: b.world},
	)
	devtools.Start(s.Session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: b.script(), WorldName: b.world, RunImmediately: new(true),
	})
	devtools.Start(
		s.Session,
		target.SetAutoAttach,
		target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)},
	)
	devtools.Start(s.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	b.serial.Stir()
}

func (b *Backend) detached(id target.SessionID) {
	for _, s := range b.sessions {
		if s.ID == id || s.tab.ID == id {
			s.Abandon()
			delete(b.sessions, s.ID)
		}
	}
	b.tabs = slices.DeleteFunc(b.tabs, func(t *tab) bool { return t.ID == id })
	b.serial.Stir()
}
