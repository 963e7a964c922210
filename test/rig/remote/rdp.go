package remote

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
)

// RDPTitle is the title of the RDP client's window.
const RDPTitle = "Remote clinic"

const xrdpConfig = `[Globals]
fork=false
port=tcp://127.0.0.1:%d
security_layer=tls
certificate=%[2]s/cert.pem
key_file=%[2]s/key.pem
autorun=vnc
allow_channels=true
max_bpp=32
bitmap_compression=true
tcp_nodelay=true
[Logging]
LogFile=%[2]s/xrdp.log
EnableSyslog=false
[Channels]
cliprdr=true
[vnc]
name=vnc
lib=libvnc.so
ip=%s
port=%s
username=na
password=%s
`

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
	d.Run(
		"openssl",
		"req",
		"-x509",
		"-newkey",
		"rsa:2048",
		"-nodes",
		"-subj",
		"/CN=localhost",
		"-keyout",
		filepath.Join(dir, "key.pem"),
		"-out",
		filepath.Join(dir, "cert.pem"),
	)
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
