//go:build linux

package linux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
)

const (
	registry = "org.a11y.atspi.Registry"
	rootPath = "/org/a11y/atspi/accessible/root"
	// joinLimit is how long a program whose window shows gets to appear on the accessibility bus.
	joinLimit = 3 * time.Second
)

// application is the pinned program, as the accessibility bus shows it.
type application struct {
	bus                       *dbus.Conn
	direct                    *dbus.Conn // to the program itself where it offers that, else the bus
	busAddress, directAddress string
	root                      object
	gtk3                      bool
	qt                        bool
	bump                      func()

	memory   memory
	reshaped atomic.Uint64 // counts events that add, remove, show or hide elements
	moved    atomic.Uint64 // counts events that move elements

	mu      sync.Mutex
	focuses []object // the last few that said they took the focus, newest last
	shown   []object // the last few that said they began to show, newest last
	scale   float64  // device pixels in one of the toolkit's units
	seen    map[backends.Ref]sighting
}

func openApplication(ctx context.Context, address string, window backends.Window, bump func()) (*application, error) {
	a := &application{busAddress: address, bump: bump, scale: 1}
	var err error
	if a.bus, err = join(ctx, address, dbus.WithSignalHandler(listener{a})); err != nil {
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
	failures := each(len(wantedEvents), func(i int) error {
		return a.bus.Object(registry, "/org/a11y/atspi/registry").CallWithContext(ctx, registry+".RegisterEvent", 0, wantedEvents[i]).Err
	})
	if err := cmp.Or(failures...); err != nil {
		return fmt.Errorf("%w: ask for accessibility events: %w", backends.ErrNoTree, err)
	}
	name, err := a.findProgram(ctx, window)
	if err != nil {
		return err
	}
	a.root = object{name, rootPath}
	for _, match := range [][]dbus.MatchOption{
		{dbus.WithMatchSender(name), dbus.WithMatchInterface(objectEvents)},
		{dbus.WithMatchSender(name), dbus.WithMatchInterface(windowEvents)},
	} {
		if err := a.bus.AddMatchSignalContext(ctx, match...); err != nil {
			return err
		}
	}
	r := a.reader(ctx)
	toolkit, version, address := r.ask(a.root, toolkitName), r.ask(a.root, toolkitVersion), r.ask(a.root, directAddress)
	a.qt = get[string](r, toolkit) == "Qt"
	a.gtk3 = strings.EqualFold(get[string](r, toolkit), "gtk") && strings.HasPrefix(get[string](r, version), "3.")
	// The direct line halves the cost of a call. A sandbox can put it out of reach.
	if direct, err := connect(ctx, get[string](r, address)); err == nil {
		a.direct, a.directAddress = direct, get[string](r, address)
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
	return "", fmt.Errorf("%w: %s is not on the accessibility bus; `reprise doctor` says how to turn that on", backends.ErrNoTree, window.App)
}

// listPrograms gives the bus name of each process that offers a tree. It calls none of them, as any
// may be frozen.
func listPrograms(ctx context.Context, bus *dbus.Conn) (map[int]string, error) {
	var roots []object
	if err := bus.Object(registry, rootPath).CallWithContext(ctx, children.method, 0).Store(&roots); err != nil {
		return nil, fmt.Errorf("list the programs on the accessibility bus: %w", err)
	}
	programs := map[int]string{}
	for _, root := range roots {
		var pid uint32
		if bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, root.Bus).Store(&pid) == nil {
			programs[int(pid)] = root.Bus
		}
	}
	return programs, ctx.Err()
}

// hear returns once every event that the program has sent so far is counted. Events come over the
// bus, so the answer to a call over the bus comes after them.
func (a *application) hear(ctx context.Context) error {
	err := a.bus.Object(a.root.Bus, a.root.Path).CallWithContext(ctx, role.method, 0).Err
	var refusal dbus.Error
	if errors.As(err, &refusal) && (strings.HasSuffix(refusal.Name, ".ServiceUnknown") || strings.HasSuffix(refusal.Name, ".NoReply")) {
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
