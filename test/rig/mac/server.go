//go:build linux

package mac

import (
	"bufio"
	"net"
	"slices"

	"github.com/reprise/reprise/backends"
)

// listener is an event tap, or an observer of one application.
type listener struct {
	conn     net.Conn
	location int
	mask     int
	disabled bool
	observed *App
	// notifications are those that an observer has asked for.
	notifications []string
}

func (m *Mac) serve(socket net.Listener) {
	for {
		conn, err := socket.Accept()
		if err != nil {
			return
		}
		go func() {
			request, err := read(bufio.NewReader(conn))
			if err != nil {
				conn.Close()
				return
			}
			m.mu.Lock()
			defer m.mu.Unlock()
			name := request.items[0].text()
			if send(conn, wrap(m.answer(conn, name, request.items[1:]))) != nil || name != "tap" && name != "observe" {
				conn.Close()
			}
		}()
	}
}

func (m *Mac) answer(conn net.Conn, request string, args []object) any {
	switch request {
	case "allowed":
		return !m.Denied[Permission(args[0].text())]
	case "secure":
		return m.secure()
	case "keys pressed":
		return m.input.keysPressed
	case "session":
		return list(kindDictionary, "kCGSSessionOnConsoleKey", true, "CGSSessionScreenIsLocked", m.Locked)
	case "windows":
		return m.windowList()
	case "displays":
		all := list(kindArray)
		for _, d := range m.displays {
			display := wrap(d.Bounds)
			display.items = []object{wrap(d.Scale)}
			all.items = append(all.items, display)
		}
		return all
	case "content", "capture":
		return m.capture(args)
	case "event":
		return event{at: m.input.pointer, flags: m.heldFlags()}.object()
	case "text":
		return m.textOf(eventOf(args[0]))
	case "post":
		if !m.Denied[Posting] {
			m.input.posted = append(m.input.posted, eventOf(args[0]))
			m.settle()
		}
		return nil
	case "tap":
		if m.Denied[Listening] {
			return 0
		}
		m.listeners = append(m.listeners, &listener{conn: conn, location: args[0].int(), mask: args[1].int()})
		return len(m.listeners)
	case "observe":
		m.listeners = append(m.listeners, &listener{conn: conn, observed: m.app(args[0].int())})
		return len(m.listeners)
	case "enable":
		m.listeners[args[0].int()-1].disabled = args[1].int() == 0
		return nil
	}
	result, status := m.message(request, args[0], args[1:])
	answer := numbered(kindArray, int(status))
	if status == success && result != nil {
		answer.items = []object{wrap(result)}
	}
	return answer
}

// The system's own windows. The Dock's covers the whole screen and lets clicks through.
const (
	systemPID    = 1
	dockLayer    = 20
	menuBarLayer = 24
	menuLayer    = 101
	menuBarSize  = 24
)

func (m *Mac) menuBarBounds() backends.Rect {
	return backends.Rect{W: m.displays[0].Bounds.W, H: menuBarSize}
}

func (m *Mac) windowList() object {
	type entry struct {
		layer int
		info  object
	}
	var entries []entry
	add := func(id, layer, pid int, owner, title string, bounds backends.Rect) {
		info := []any{
			"kCGWindowNumber", id, "kCGWindowLayer", layer, "kCGWindowOwnerPID", pid, "kCGWindowOwnerName", owner,
			"kCGWindowBounds", bounds, "kCGWindowAlpha", 1,
		}
		if !m.Denied[Capture] {
			info = append(info, "kCGWindowName", title)
		}
		entries = append(entries, entry{layer, list(kindDictionary, info...)})
	}
	const systemIDs = 1 << 20
	add(systemIDs, menuBarLayer, systemPID, "Window Server", "Menubar", m.menuBarBounds())
	add(systemIDs+1, dockLayer, systemPID, "Dock", "Dock", m.displays[0].Bounds)
	for _, w := range slices.Backward(m.windows) {
		add(w.windowID, w.layer(), w.app.PID, w.app.Name, w.Title, w.Frame)
		if w.Role == "AXSheet" { // the shade over its parent
			add(2*systemIDs+w.windowID, 0, w.app.PID, w.app.Name, "", w.parent.Frame)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return b.layer - a.layer })
	all := list(kindArray)
	for _, e := range entries {
		all.items = append(all.items, e.info)
	}
	return all
}

// DisableTaps turns every tap off, as the system does to one that is slow.
func (m *Mac) DisableTaps() {
	m.Do(func() {
		for _, l := range m.listeners {
			if l.mask != 0 {
				l.disabled = true
				_ = send(l.conn, event{kind: tapDisabled}.object()) // A tap that has gone is off already.
			}
		}
	})
}
