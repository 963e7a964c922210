package remote

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
)

// Password is the VNC server's.
const Password = "heron-47"

// VNC is a desktop on a TigerVNC server that asks for Password.
type VNC struct {
	*rig.Desktop
	// Address is the server's host and port.
	Address       string
	width, height int
	passwordFile  string
	t             testing.TB
}

// NewVNC starts a desktop of a size. Options are the server's, such as "-SendCutText=0".
func NewVNC(t testing.TB, width, height int, options ...string) *VNC {
	t.Helper()
	port := strconv.Itoa(rig.FreePort(t))
	v := &VNC{
		Address:      "127.0.0.1:" + port,
		width:        width,
		height:       height,
		passwordFile: filepath.Join(t.TempDir(), "password"),
		t:            t,
	}
	scramble := exec.Command("tigervncpasswd", "-f")
	scramble.Stdin = strings.NewReader(Password + "\n")
	scrambled, err := scramble.Output()
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(v.passwordFile, scrambled, 0o600))
	cmd := exec.Command("Xtigervnc", append([]string{
		"-displayfd",
		"1",
		"-geometry",
		fmt.Sprintf("%dx%d", width, height),
		"-depth",
		"24",
		"-dpi",
		"96",
		"-nolisten",
		"tcp",
		"-noreset",
		"-interface",
		"127.0.0.1",
		"-rfbport",
		port,
		"-SecurityTypes",
		"VncAuth",
		"-PasswordFile",
		v.passwordFile,
		"-UseBlacklist=0",
		"-AlwaysShared",
	}, options...)...)
	cmd.Stderr = new(strings.Builder) // The display's number needs a stream to itself.
	server, err := desktop.Spawn(cmd)
	rig.Check(t, err)
	t.Cleanup(server.Stop)
	number, err := server.AwaitLine(rig.Context(t), "")
	rig.Check(t, err)
	v.Desktop = rig.NewDesktopWith(t, desktop.Options{Display: ":" + number})
	return v
}

// URL names the server as --url takes it.
func (v *VNC) URL() string { return "vnc://" + v.Address }

// Viewer starts TigerVNC's viewer on a desktop of its own, connected to an address that leads to the
// server. It fills that desktop, so points on both are the same.
func (v *VNC) Viewer(address string) *rig.Desktop {
	v.t.Helper()
	d := rig.NewDesktopWith(v.t, desktop.Options{Width: v.width, Height: v.height})
	viewer := d.Start("xtigervncviewer", "-PasswordFile", v.passwordFile, "-FullScreen", "-RemoteResize=0",
		"-MenuKey=", strings.Replace(address, ":", "::", 1))
	d.AwaitLine(viewer, "Using pixel format")
	rig.Eventually(v.t, "the viewer to fill its screen", func() bool {
		return d.AwaitWindow("TigerVNC").Bounds.Dy() == v.height
	})
	return d
}

// Link starts a relay with some faults.
func (v *VNC) Link(faults Faults) *Link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(v.t, err)
	l := &Link{Address: listener.Addr().String(), faults: faults}
	v.t.Cleanup(func() { listener.Close(); l.Cut() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", v.Address)
			if err != nil {
				client.Close()
				continue
			}
			l.mu.Lock()
			l.conns = append(l.conns, client, server)
			l.mu.Unlock()
			go carry(server, client, faults.Latency/2, l.drop)
			go carry(client, server, faults.Latency/2, func(data []byte) []byte { return data })
		}
	}()
	return l
}

// RDP serves the desktop through xrdp, and returns another desktop on which FreeRDP's window shows it,
// at the same points. RDP sends keys by position, so the client has a layout, by its X and its RDP name.
func (v *VNC) RDP(layout, layoutID string) *rig.Desktop {
	v.t.Helper()
	dir := v.t.TempDir()
	port := rig.FreePort(v.t)
	host, vncPort, _ := net.SplitHostPort(v.Address)
	config := filepath.Join(dir, "xrdp.ini")
	rig.Check(v.t, os.WriteFile(config, fmt.Appendf(nil, xrdpConfig, port, dir, host, vncPort, Password), 0o600))
	d := rig.NewDesktopWith(v.t, desktop.Options{Width: v.width + 120, Height: v.height + 120})
	d.Run("setxkbmap", layout)
	d.Run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", "-keyout",
		filepath.Join(dir, "key.pem"), "-out", filepath.Join(dir, "cert.pem"))
	d.Start("/usr/sbin/xrdp", "--nodaemon", "--config", config)
	address := fmt.Sprint("127.0.0.1:", port)
	rig.Eventually(v.t, "xrdp to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	d.Start("xfreerdp", "/v:"+address, "/u:na", "/p:"+Password, "/cert:tofu", "/t:"+RDPTitle, "/kbd:"+layoutID,
		"-grab-keyboard", "-decorations", "/window-position:0x0", fmt.Sprintf("/size:%dx%d", v.width, v.height))
	d.AwaitWindow(RDPTitle)
	v.awaitPointer(d)
	return d
}

// awaitPointer waits until a client passes the pointer on to the server.
func (v *VNC) awaitPointer(client *rig.Desktop) {
	v.t.Helper()
	rig.Eventually(v.t, "the client to connect", func() bool {
		client.Xdotool("mousemove", "90", "90", "mousemove", "91", "90")
		return strings.Contains(v.Xdotool("getmouselocation"), " y:90 ")
	})
}
