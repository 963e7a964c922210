//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
	"github.com/reprise/reprise/backends/linux/x11"
)

const (
	registry = "org.a11y.atspi.Registry"
	rootPath = "/org/a11y/atspi/accessible/root"
	// joinLimit is how long a program whose window shows gets to appear on the accessibility bus.
	joinLimit = 3 * time.Second
)

const (
	objectEvents = "org.a11y.atspi.Event.Object"
	windowEvents = "org.a11y.atspi.Event.Window"
	// focusHistory covers a table, its cell and the cell's editor, which all claim the focus, and the items of
	// other lists that Qt announces meanwhile.
	focusHistory = 8
	// shownHistory covers a popup and what shows after it: its scroll bars, or the menus nested in it.
	shownHistory = 16
)

// wantedEvents leaves out the caret and the selection of text, which no snapshot holds. It names
// the properties, as GTK otherwise announces two private ones for each cell that it makes to answer us.
var wantedEvents = []string{
	"object:state-changed",
	"object:children-changed",
	"object:text-changed",
	"object:property-change:accessible-name",
	"object:property-change:accessible-description",
	"object:property-change:accessible-value",
	"object:bounds-changed",
	"object:selection-changed",
	"object:visible-data-changed",
	"object:model-changed",
	"object:active-descendant-changed",
	"object:row-inserted",
	"object:row-deleted",
	"object:row-reordered",
	"object:column-inserted",
	"object:column-deleted",
	"object:column-reordered",
	"window:activate",
	"window:deactivate",
}

// application is the pinned program, as the accessibility bus shows it.
type application struct {
	bus     *atspi.Conn
	direct  *atspi.Conn // to the program itself where it offers that, else the bus
	root    atspi.Object
	toolkit toolkit
	office  bool // LibreOffice
	bump    func()

	echoesReads atomic.Bool // it announces each cell that it is asked for as changed, as Swing does
	cache       answerCache
	viewports   viewports
	refusals    refusals
	reshaped    atomic.Uint64 // counts events that add, remove, show or hide elements
	moved       atomic.Uint64 // counts events that move elements

	mu          sync.Mutex
	focuses     []atspi.Object // the last few that said they took the focus, newest last
	shown       []atspi.Object // the last few that said they began to show, newest last
	activated   []atspi.Object // the last few windows that took the keys, newest last
	scale       float64        // device pixels in one of the toolkit's units
	seen        map[backends.Ref]lastSeen
	last        *backends.Snapshot  // of what shows
	undescribed []backends.WindowID // windows that the program has had time to describe, and has not
}

func openApplication(ctx context.Context, address string, window backends.Window, bump func()) (*application, error) {
	a := &application{bump: bump, scale: 1}
	var err error
	if a.bus, err = atspi.Join(ctx, address, a.onEvent); err != nil {
		return nil, fmt.Errorf("%w: join the accessibility bus: %w", backends.ErrNoTree, err)
	}
	a.direct = a.bus
	if err := a.attach(ctx, window); err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

func (a *application) attach(ctx context.Context, window backends.Window) error {
	// Toolkits send only the events that someone has asked the registry for.
	eventRegistry := atspi.Object{Bus: registry, Path: "/org/a11y/atspi/registry"}
	var asked []*atspi.Answer
	for _, event := range wantedEvents {
		asked = append(asked, a.bus.Call(eventRegistry, atspi.Request(registry, "RegisterEvent", event)))
	}
	name, err := a.findProgram(ctx, window)
	if err != nil {
		return err
	}
	a.root = atspi.Object{Bus: name, Path: rootPath}
	for _, iface := range []string{objectEvents, windowEvents} {
		rule := "type='signal',sender='" + name + "',interface='" + iface + "'"
		asked = append(asked, a.bus.Call(atspi.Daemon, atspi.Request(atspi.Daemon.Bus, "AddMatch", rule)))
	}
	for _, done := range asked {
		if _, err := atspi.Await[string](ctx, done); err != nil {
			return fmt.Errorf("%w: ask for accessibility events: %w", backends.ErrNoTree, err)
		}
	}
	r := a.reader(ctx)
	maker := r.ask(a.root, toolkitName)
	version := r.ask(a.root, toolkitVersion)
	address := r.ask(a.root, directAddress)
	a.toolkit = toolkitOf(get[string](r, maker), get[string](r, version))
	a.echoesReads.Store(a.toolkit == swing)
	a.office = a.toolkit == gtk3 && now[string](r, a.root, nameIfAny) == "soffice"
	// A direct connection halves the cost of a call. A sandbox can put it out of reach.
	if direct, err := atspi.Connect(ctx, get[string](r, address), nil); err == nil {
		a.direct = direct
	}
	return r.failure()
}

// findProgram gives the bus name of the window's process.
func (a *application) findProgram(ctx context.Context, window backends.Window) (string, error) {
	for start := time.Now(); time.Since(start) < joinLimit; {
		programs, err := listPrograms(ctx, a.bus)
		if err != nil {
			return "", err
		}
		if name, ok := programs[window.PID]; ok {
			return name, nil
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(time.Since(start) / 2):
		}
	}
	return "", fmt.Errorf("%w: %s is not on the accessibility bus: %s",
		backends.ErrNoTree, window.App, whyNoTree(window.PID))
}

// syncEvents returns once every event that the program has sent so far is counted. Events come over the
// bus, so the answer to a call over the bus comes after them.
func (a *application) syncEvents(ctx context.Context) error {
	_, err := atspi.Await[int32](ctx, a.bus.Call(a.root, role))
	name, _ := errors.AsType[atspi.Refusal](err)
	if name == "org.freedesktop.DBus.Error.ServiceUnknown" || name == "org.freedesktop.DBus.Error.NoReply" {
		return backends.ErrClosed
	}
	return err
}

func (a *application) close() {
	if a != nil {
		a.direct.Close()
		a.bus.Close()
	}
}

// onEvent takes the program's events, in turn with the answers to calls over the bus.
func (a *application) onEvent(s atspi.Signal) {
	if s.Interface != objectEvents && s.Interface != windowEvents {
		return
	}
	source, detail := s.Source, s.Detail
	switch s.Member {
	case "TextCaretMoved", "TextSelectionChanged", "TextAttributesChanged":
		return // sent because another program asked for them
	case "VisibleDataChanged":
		if a.echoesReads.Load() {
			return
		}
	case "StateChanged":
		if !a.onState(source, detail, s.On) {
			return
		}
	case "Activate":
		a.note(&a.activated, shownHistory, source, true)
	case "BoundsChanged":
		a.moved.Add(1)
	case "PropertyChange", "TextChanged":
		if s.Member == "PropertyChange" && !strings.HasPrefix(detail, "accessible-") {
			return
		}
		if detail == "accessible-value" {
			a.moved.Add(1)
		}
		a.cache.invalidate(source)
	case "ChildrenChanged", "ModelChanged", "RowInserted", "RowDeleted", "RowReordered",
		"ColumnInserted", "ColumnDeleted", "ColumnReordered":
		a.cache.invalidate(source)
		a.reshaped.Add(1)
	}
	a.bump()
}

// onState reports whether the change can show in a snapshot.
func (a *application) onState(source atspi.Object, name string, on bool) bool {
	switch name {
	case "defunct":
		if on {
			a.cache.forget(source)
		}
		// The toolkit also discards what it made only to answer us.
		return false
	case "showing", "visible":
		a.reshaped.Add(1)
		a.note(&a.shown, shownHistory, source, on)
		if on {
			a.viewports.onShown(source)
		}
	case "focused":
		if on {
			a.note(&a.focuses, focusHistory, source, true)
		}
	}
	return true
}

// note makes an object the newest of a history, or takes it out. Readers may keep the old slice.
func (a *application) note(history *[]atspi.Object, limit int, o atspi.Object, in bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	*history = slices.DeleteFunc(slices.Clone(*history), func(other atspi.Object) bool { return other == o })
	if in {
		*history = append((*history)[max(0, len(*history)-limit+1):], o)
	}
}

func (a *application) lastSeen(ref backends.Ref) (lastSeen, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	seen, known := a.seen[ref]
	return seen, known
}

// lastSnapshot is nil before the first. It is not to be changed.
func (a *application) lastSnapshot() *backends.Snapshot {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.last
}

// readsAlone reports whether an element can be read without its surroundings. Outside GTK 3 and Qt, these decide
// the shape or the place of all but plain controls.
func (a *application) readsAlone(seen lastSeen, known bool) bool {
	if a.toolkit == qt || a.toolkit == gtk3 && !a.office || a.toolkit == otherToolkit {
		return true
	}
	plain := []backends.Role{backends.RoleTextbox, backends.RoleCheckbox, backends.RoleRadio, backends.RoleButton}
	return known && seen.table == nil && slices.Contains(plain, seen.Role)
}

// excuse decides whether a snapshot may leave some windows blank. It may once they have had time to be described,
// unless they are all that the application shows.
func (a *application) excuse(unmatched []backends.Window, windows int, waited bool) (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var blank []backends.WindowID
	for _, w := range unmatched {
		blank = append(blank, w.ID)
		if len(unmatched) == windows || !waited && !slices.Contains(a.undescribed, w.ID) {
			err = errors.Join(err, fmt.Errorf("%w: %q", errUnmatched, w.Title))
		}
	}
	if err == nil {
		a.undescribed = blank
	}
	return err
}

func (a *application) focusClaims() []atspi.Object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.focuses
}

func (a *application) reader(ctx context.Context) *reader {
	r := &reader{application: a}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	r.focusedCombobox = sync.OnceValue(r.findFocusedCombobox)
	r.focusedView = sync.OnceValue(qtDialect{r: r}.findFocusedView)
	r.dialect = dialectOf(r)
	return r
}

func (a *application) call(o atspi.Object, q *atspi.Question, numbers ...int) *atspi.Answer {
	if o.Bus == a.root.Bus {
		return a.direct.Call(o, q, numbers...)
	}
	return a.bus.Call(o, q, numbers...)
}

// listPrograms gives the bus name of each process that offers a tree. It calls none of them, as any
// may be frozen.
func listPrograms(ctx context.Context, bus *atspi.Conn) (map[int]string, error) {
	roots, err := atspi.Await[[]atspi.Object](ctx, bus.Call(atspi.Object{Bus: registry, Path: rootPath}, children))
	if err != nil {
		return nil, fmt.Errorf("%w: list the programs on the accessibility bus: %w", backends.ErrNoTree, err)
	}
	programs := map[int]string{}
	for _, root := range roots {
		process := bus.Call(atspi.Daemon, atspi.Request(atspi.Daemon.Bus, "GetConnectionUnixProcessID", root.Bus))
		if pid, err := atspi.Await[int32](ctx, process); err == nil {
			programs[int(pid)] = root.Bus
		}
	}
	return programs, ctx.Err()
}

// busAddress finds the accessibility bus where applications look for it, in the same order.
func busAddress(ctx context.Context, env environment, screen *x11.Screen) (string, error) {
	for _, address := range []string{env.get(busVariable), screen.AccessibilityBus()} {
		if address != "" {
			return address, nil
		}
	}
	var address string
	session, err := joinSession(ctx, env)
	if err == nil {
		defer session.Close()
		address, err = atspi.Await[string](ctx, session.Call(launcher, getAddress))
	}
	if err != nil {
		return "", fmt.Errorf("%w: the desktop has no accessibility bus: %w", backends.ErrNoTree, err)
	}
	return address, nil
}

func joinSession(ctx context.Context, env environment) (*atspi.Conn, error) {
	address, err := sessionAddress(env)
	if err != nil {
		return nil, err
	}
	return atspi.Join(ctx, address, nil)
}

func sessionAddress(env environment) (string, error) {
	address := env.get("DBUS_SESSION_BUS_ADDRESS")
	if dir := env.get("XDG_RUNTIME_DIR"); address == "" && dir != "" {
		address = "unix:path=" + dbus.EscapeBusAddressValue(dir+"/bus")
	}
	if address == "" {
		return "", errors.New("DBUS_SESSION_BUS_ADDRESS is not set")
	}
	return address, nil
}
