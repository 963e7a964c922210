//go:build linux

package mac

import (
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

// Display is a monitor. Scale is how many pixels make a point.
type Display struct {
	Bounds backends.Rect
	Scale  int
}

// Retina is the display that a Mac has unless it is given others.
var Retina = Display{backends.Rect{W: 1280, H: 800}, 2}

// Permission is something that System Settings grants.
type Permission string

// The permissions.
const (
	Accessibility Permission = "accessibility"
	Posting       Permission = "posting"
	Listening     Permission = "listening"
	Capture       Permission = "capture"
)

// Mac is a desktop. Change its fields, and those of its applications and elements, inside Do.
type Mac struct {
	Denied map[Permission]bool
	Locked bool
	// Stalled makes the window server hold posted events back.
	Stalled bool
	// SecureEntry hides keys from taps, as a password field with the focus does.
	SecureEntry bool
	Layout      Layout
	CapsLock    bool

	t        testing.TB
	dir      string
	displays []Display

	mu        sync.Mutex
	changed   *sync.Cond
	apps      []*App
	front     *App
	windows   []*Element // bottom to top
	lastID    int
	listeners []*listener
	input     inputState
}

// New starts a Mac with every permission granted.
func New(t testing.TB, displays ...Display) *Mac {
	t.Helper()
	if len(displays) == 0 {
		displays = []Display{Retina}
	}
	dir, err := os.MkdirTemp("", "mac") // A socket's path must be short.
	rig.Check(t, err)
	m := &Mac{t: t, dir: dir, displays: displays, Denied: map[Permission]bool{}, Layout: US}
	m.changed = sync.NewCond(&m.mu)
	// The library finds its Mac by its own path, and each copy has a state of its own.
	for name, content := range map[string][]byte{"standin.so": build(t), "census": make([]byte, 8*len(kindNames)), "faults": nil} {
		rig.Check(t, os.WriteFile(filepath.Join(dir, name), content, 0o700))
	}
	socket, err := net.Listen("unix", filepath.Join(dir, "socket"))
	rig.Check(t, err)
	go m.serve(socket)
	t.Cleanup(func() {
		for _, problem := range m.TakeProblems() {
			t.Error(problem)
		}
		rig.Check(t, socket.Close())
		m.Do(func() {
			for _, l := range m.listeners {
				l.conn.Close()
			}
		})
		rig.Check(t, os.RemoveAll(dir))
	})
	return m
}

// Libraries is what macos.Options takes.
func (m *Mac) Libraries() []string { return []string{filepath.Join(m.dir, "standin.so")} }

// Env is the setting that makes the reprise binary's macOS backend load the stand-in.
func (m *Mac) Env() string { return "REPRISE_MACOS_LIBRARIES=" + m.Libraries()[0] }

// Do makes changes while nothing else looks, and lets them take effect.
func (m *Mac) Do(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	m.settle()
}

// TakeProblems lists the references that are still held, and each misuse of one since the last call.
func (m *Mac) TakeProblems() []string {
	var problems []string
	census, err := os.ReadFile(filepath.Join(m.dir, "census"))
	rig.Check(m.t, err)
	for k, name := range kindNames {
		if held := int64(binary.NativeEndian.Uint64(census[8*k:])); held != 0 {
			problems = append(problems, fmt.Sprintf("%d references to %s objects are not released", held, name))
		}
	}
	faults, err := os.ReadFile(filepath.Join(m.dir, "faults"))
	rig.Check(m.t, err)
	if len(faults) > 0 {
		problems = append(problems, fmt.Sprintf("%.2000s", faults))
		rig.Check(m.t, os.Truncate(filepath.Join(m.dir, "faults"), 0))
	}
	return problems
}

//go:embed testdata
var sources embed.FS

// build compiles the library, once for each version of its source.
func build(t testing.TB) []byte {
	t.Helper()
	names, err := fs.Glob(sources, "testdata/*")
	rig.Check(t, err)
	digest := sha256.New()
	for _, name := range names {
		text, err := sources.ReadFile(name)
		rig.Check(t, err)
		digest.Write(text)
	}
	dir, unlock := rig.Cache(t, fmt.Sprintf("mac-%.6x", digest.Sum(nil)))
	defer unlock()
	library := filepath.Join(dir, "standin.so")
	if _, err := os.Stat(library); err != nil {
		scratch := t.TempDir()
		rig.Check(t, os.CopyFS(scratch, sources))
		files, _ := filepath.Glob(filepath.Join(scratch, "testdata", "*.c"))
		rig.Output(
			t,
			exec.Command(
				"gcc",
				append(
					files,
					"-shared",
					"-fPIC",
					"-O1",
					"-Wall",
					"-Werror",
					"-Wl,-Bsymbolic",
					"-pthread",
					"-ldl",
					"-o",
					library,
				)...),
		)
	}
	content, err := os.ReadFile(library)
	rig.Check(t, err)
	return content
}
