//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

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
	bus    *line
	direct *line // to the program itself where it offers that, else the bus
	root   object
	gtk3   bool
	qt     bool
	bump   func()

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
	a := &application{bump: bump, scale: 1}
	var err error
	if a.bus, err = join(ctx, address, a.onEvent); err != nil {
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
	var asked []*answer
	for _, event := range wantedEvents {
		asked = append(
			asked,
			a.bus.call(object{registry, "/org/a11y/atspi/registry"}, request(registry, "RegisterEvent", event)),
		)
	}
	name, err := a.findProgram(ctx, window)
	if err != nil {
		return err
	}
	a.root = object{name, rootPath}
	for _, iface := range []string{objectEvents, windowEvents} {
		asked = append(
			asked,
			a.bus.call(
				daemon,
				request(daemon.Bus, "AddMatch", "type='signal',sender='"+name+"',interface='"+iface+"'"),
			),
		)
	}
	for _, done := range asked {
		if _, err := await[string](ctx, done); err != nil {
			return fmt.Errorf("%w: ask for accessibility events: %w", backends.ErrNoTree, err)
		}
	}
	r := a.reader(ctx)
	toolkit := r.ask(a.root, toolkitName)
	version := r.ask(a.root, toolkitVersion)
	address := r.ask(a.root, directAddress)
	a.qt = get[string](r, toolkit) == "Qt"
	a.gtk3 = strings.EqualFold(get[string](r, toolkit), "gtk") && strings.HasPrefix(get[string](r, version), "3.")
	// The direct line halves the cost of a call. A sandbox can put it out of reach.
	if direct, err := connect(ctx, get[string](r, address), nil); err == nil {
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
	return "", fmt.Errorf(
		"%w: %s is not on the accessibility bus; `reprise doctor` says how to turn that on",
		backends.ErrNoTree,
		window.App,
	)
}

// listPrograms gives the bus name of each process that offers a tree. It calls none of them, as any
// may be frozen.
func listPrograms(ctx context.Context, bus *line) (map[int]string, error) {
	roots, err := await[[]object](ctx, bus.call(object{registry, rootPath}, children))
	if err != nil {
		return nil, fmt.Errorf("%w: list the programs on the accessibility bus: %w", backends.ErrNoTree, err)
	}
	programs := map[int]string{}
	for _, root := range roots {
		if pid, err := await[int32](
			ctx,
			bus.call(daemon, request(daemon.Bus, "GetConnectionUnixProcessID", root.Bus)),
		); err == nil {
			programs[int(pid)] = root.Bus
		}
	}
	return programs, ctx.Err()
}

// hear returns once every event that the program has sent so far is counted. Events come over the
// bus, so the answer to a call over the bus comes after them.
func (a *application) hear(ctx context.Context) error {
	_, err := await[int32](ctx, a.bus.call(a.root, role))
	if name, _ := errors.AsType[refusal](
		err,
	); name == "org.freedesktop.DBus.Error.ServiceUnknown" ||
		name == "org.freedesktop.DBus.Error.NoReply" {
		return backends.ErrClosed
	}
	return err
}

func (a *application) close() {
	if a != nil {
		a.direct.close()
		a.bus.close()
	}
}
