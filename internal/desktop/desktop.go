package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/internal/environ"
)

// Options describe a desktop. The zero value is a 1280x800 screen.
type Options struct {
	Width, Height int
	// Display names an X server that is running already, such as a VNC server, to use instead of Xvfb.
	Display string
}

// Desktop is a running private desktop.
type Desktop struct {
	// Display is the X display, such as ":3".
	Display string
	// SessionBus and AccessibilityBus are D-Bus addresses.
	SessionBus, AccessibilityBus string
	// Home is the home folder of the desktop's programs. Close removes it.
	Home string

	mu        sync.Mutex
	processes []*Process
}

// Start brings a desktop up. The context bounds only the start.
func Start(ctx context.Context, opts Options) (*Desktop, error) {
	home, err := os.MkdirTemp("", "reprise-desktop-")
	if err != nil {
		return nil, err
	}
	d := &Desktop{Home: home, Display: opts.Display}
	if err := d.start(ctx, opts); err != nil {
		return nil, errors.Join(fmt.Errorf("starting a private desktop: %w", err), d.Close())
	}
	return d, nil
}

func (d *Desktop) start(ctx context.Context, opts Options) error {
	if err := os.Mkdir(d.runtimeDir(), 0o700); err != nil {
		return err
	}
	if d.Display == "" {
		if err := d.startDisplay(ctx, cmp.Or(opts.Width, 1280), cmp.Or(opts.Height, 800)); err != nil {
			return err
		}
	}
	d.SessionBus = "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(d.runtimeDir(), "bus"))
	daemon := d.Command("dbus-daemon", "--session", "--nofork", "--print-address", "--address", d.SessionBus)
	bus, err := d.Launch(daemon)
	if err != nil {
		return err
	}
	openbox := d.Command("openbox", "--sm-disable", "--startup", "echo managing windows")
	// Openbox takes no text, yet parses the table of compose sequences again after each change to the keyboard.
	openbox.Env = append(openbox.Env, "XCOMPOSEFILE="+os.DevNull)
	manager, err := d.Launch(openbox)
	if err != nil {
		return err
	}
	if _, err := bus.AwaitLine(ctx, "guid="); err != nil {
		return err
	}
	if err := d.startAccessibility(ctx); err != nil {
		return fmt.Errorf("the accessibility bus (package at-spi2-core): %w", err)
	}
	_, err = manager.AwaitLine(ctx, "managing windows")
	return err
}

// startDisplay lets the server choose its number, which no other server can then take.
func (d *Desktop) startDisplay(ctx context.Context, width, height int) error {
	cmd := d.Command("Xvfb", "-displayfd", "1", "-screen", "0", fmt.Sprintf("%dx%dx24", width, height),
		"-dpi", "96", "-nolisten", "tcp", "-noreset")
	// The server complains about each number that is taken, so the answer needs a stream to itself.
	var complaints strings.Builder
	cmd.Stderr = &complaints
	server, err := d.Launch(cmd)
	if err != nil {
		return err
	}
	number, err := server.AwaitLine(ctx, "")
	if err != nil {
		server.Stop()
		return fmt.Errorf("%w%s", err, complaints.String())
	}
	d.Display = ":" + number
	return nil
}

// startAccessibility has the buses start their services. Each call returns once its service answers,
// and the services end with their bus.
func (d *Desktop) startAccessibility(ctx context.Context) error {
	session, err := dbus.Connect(d.SessionBus)
	if err != nil {
		return err
	}
	defer session.Close()
	launcher := session.Object("org.a11y.Bus", "/org/a11y/bus")
	if err := launcher.CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&d.AccessibilityBus); err != nil {
		return err
	}
	if err := d.advertiseAccessibility(); err != nil {
		return err
	}
	bus, err := dbus.Connect(d.AccessibilityBus)
	if err != nil {
		return err
	}
	defer bus.Close()
	// The registry takes its name before it joins the display, and outlives a desktop that ends in between.
	registry := bus.Object("org.a11y.atspi.Registry", "/org/a11y/atspi/registry")
	return registry.CallWithContext(ctx, "org.a11y.atspi.Registry.GetRegisteredEvents", 0).Err
}

// advertiseAccessibility names the bus on the root window, without which Qt 5 does not join it.
func (d *Desktop) advertiseAccessibility() error {
	conn, err := xgb.NewConnDisplay(d.Display)
	if err != nil {
		return err
	}
	defer conn.Close()
	const name = "AT_SPI_BUS"
	atom, err := xproto.InternAtom(conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return err
	}
	root := xproto.Setup(conn).DefaultScreen(conn).Root
	address := []byte(d.AccessibilityBus)
	size := uint32(len(address))
	set := xproto.ChangePropertyChecked(conn, xproto.PropModeReplace, root, atom.Atom, xproto.AtomString, 8, size,
		address)
	return set.Check()
}

// xgb logs to standard error that a display needs no password.
func init() { xgb.Logger.SetOutput(io.Discard) }

func (d *Desktop) runtimeDir() string { return filepath.Join(d.Home, "run") }

// Env lists the variables, as NAME=VALUE, that put a program on this desktop. An empty value hides
// a setting of the caller's own desktop.
func (d *Desktop) Env() []string {
	return []string{
		"DISPLAY=" + d.Display,
		"DBUS_SESSION_BUS_ADDRESS=" + d.SessionBus,
		"AT_SPI_BUS_ADDRESS=", // Qt 6.4 stays off a bus that is named here. The root window names it.
		"XDG_RUNTIME_DIR=" + d.runtimeDir(),
		"XDG_SESSION_TYPE=x11",
		"WAYLAND_DISPLAY=",
		"GDK_BACKEND=x11",
		"QT_QPA_PLATFORM=xcb",
		"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
		"NO_AT_BRIDGE=0",
		"GSETTINGS_BACKEND=memory",
		"GIO_USE_VFS=local",
		"LANG=C.UTF-8",
		"LC_ALL=C.UTF-8",
	}
}

// Command prepares a program to run on this desktop, with Home as its home folder. Append to its Env
// to add or replace a variable.
func (d *Desktop) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = slices.Concat(environ.For(args...), d.Env(), []string{
		"HOME=" + d.Home,
		"XDG_CONFIG_HOME=" + filepath.Join(d.Home, ".config"),
		"XDG_DATA_HOME=" + filepath.Join(d.Home, ".local", "share"),
		"XDG_CACHE_HOME=" + filepath.Join(d.Home, ".cache"),
	})
	return cmd
}

// Launch starts a program that Close stops.
func (d *Desktop) Launch(cmd *exec.Cmd) (*Process, error) {
	p, err := Spawn(cmd)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.processes = append(d.processes, p)
	return p, nil
}

// Close stops what the desktop started, newest first, and removes its files.
func (d *Desktop) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range slices.Backward(d.processes) {
		p.Stop()
	}
	d.processes = nil
	return os.RemoveAll(d.Home)
}
