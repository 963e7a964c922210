package remote

import (
	"fmt"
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
	viewer := d.Start(
		"xtigervncviewer",
		"-PasswordFile",
		v.passwordFile,
		"-FullScreen",
		"-RemoteResize=0",
		"-MenuKey=",
		strings.Replace(address, ":", "::", 1),
	)
	d.AwaitLine(viewer, "Using pixel format")
	rig.Eventually(
		v.t,
		"the viewer to fill its screen",
		func() bool { return d.AwaitWindow("TigerVNC").Bounds.Dy() == v.height },
	)
	return d
}
