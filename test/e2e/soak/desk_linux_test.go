package soak

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// A desk has all that a fault can strike to itself: a desktop, a database server and a small disk.
type desk struct {
	*user.Nurse
	t testing.TB
	// The runner reaches the X server, the accessibility bus and the application through these.
	display, bus, app *line
	tally             judge.Tally
	// pace is how long the last healthy item took.
	pace time.Duration
}

// recovery lets the runner start the application, and leave a form or an error behind by itself.
const recovery = `launch: exec sh launch.sh "$REPRISE_DB"
reset:
  - click: {role: button, name: OK, within: {role: dialog, name: Error}}
  - click: {role: button, name: Cancel}
`

// record gives the bundle "visit", as shown on PostgreSQL. Its check waits for a missing write for two seconds.
func record(t testing.TB) bundles.Files {
	n := user.NewNurse(t, dbrig.Postgres(t))
	n.Write("visit/flow.yaml", n.RecordVisit()+recovery)
	n.Edit("visit/contract.yaml", "version: 1\n", "version: 1\ntimeout_s: 2\n")
	n.Clinic.Stop()
	files, err := bundles.ReadFiles(filepath.Join(n.Dir, "visit"))
	rig.Check(t, err)
	return files
}

func newDesk(t testing.TB) *desk {
	newLine := func() *line { return &line{t: t, conns: map[net.Conn]bool{}} }
	d := &desk{
		Nurse:   user.NewNurse(t, dbrig.NewPostgres(t).Database(t, "")),
		t:       t,
		display: newLine(),
		bus:     newLine(),
		app:     newLine(),
	}
	d.bus.onward = d.app
	display := filepath.Join(d.Home, "x"+d.Display)
	bus := filepath.Join(d.Home, "bus")
	rig.Check(t, d.display.serve(display, "/tmp/.X11-unix/X"+d.Display[1:]))
	rig.Check(t, d.bus.serve(bus, address.FindStringSubmatch(d.AccessibilityBus)[1]))
	d.Env = append(d.Env, "DISPLAY="+display, "AT_SPI_BUS_ADDRESS=unix:path="+bus)

	asRoot(
		t,
		"mount",
		"-t",
		"tmpfs",
		"-o",
		fmt.Sprintf("size=%d,mode=700,uid=%d", diskSize, os.Getuid()),
		"tmpfs",
		d.State,
	)
	t.Cleanup(func() { asRoot(t, "umount", "--lazy", d.State) })

	d.Clinic.Restart() // It makes the tables.
	d.Clinic.Stop()
	d.launchWith()
	t.Cleanup(d.killApp)
	return d
}

const diskSize = 32 << 20

func asRoot(t testing.TB, argv ...string) {
	if os.Geteuid() != 0 {
		argv = append([]string{"sudo", "-n"}, argv...)
	}
	rig.Output(t, exec.Command(argv[0], argv[1:]...))
}

// launch starts the runner. A failed soak logs only the passes at fault, and not this one's output.
func (d *desk) launch(args []string) *desktop.Process {
	run, err := d.Launch(d.Command(args...))
	rig.Check(d.t, err)
	return run
}

// launchWith ends the application. The runner starts the next one, which has these flags and uses no line.
func (d *desk) launchWith(flags ...string) {
	d.killApp()
	d.Write(
		"launch.sh",
		fmt.Sprintf("echo $$ >app.pid\nDISPLAY=%q AT_SPI_BUS_ADDRESS=%q exec %q practice --db \"$1\" %s\n",
			d.Display, d.AccessibilityBus, rig.Reprise(d.t), strings.Join(flags, " ")),
	)
}

// signalApp reports whether the application was running. A process that has taken over its id works elsewhere.
func (d *desk) signalApp(signal syscall.Signal) bool {
	text, _ := os.ReadFile(filepath.Join(d.Dir, "app.pid"))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	return dir == d.Dir && syscall.Kill(pid, signal) == nil
}

// killApp returns once the application is gone.
func (d *desk) killApp() {
	for d.signalApp(syscall.SIGKILL) {
		time.Sleep(10 * time.Millisecond)
	}
}

// findings reads the database, once it takes connections again.
func (d *desk) findings() (found judge.Findings) {
	rig.Eventually(d.t, "the database", func() bool {
		var err error
		found, err = judge.Read(d.t.Context(), d.Clinic.DB.DB)
		return err == nil
	})
	return found
}
