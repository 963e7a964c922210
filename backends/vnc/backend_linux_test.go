package vnc_test

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/vnc"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/remote"
)

func open(t *testing.T, opts vnc.Options) *vnc.Backend {
	t.Setenv(vnc.PasswordVariable, remote.Password)
	b, err := vnc.Open(rig.Context(t), opts)
	rig.Check(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func TestAWrongOrMissingPasswordIsNamedAndNeverShown(t *testing.T) {
	server := remote.NewVNC(t, 320, 200)
	for password, url := range map[string]string{"": server.URL(), "plover-9": server.URL(), "in-url": "vnc://me:in-url@" + server.Address} {
		t.Setenv(vnc.PasswordVariable, password)
		_, err := vnc.Open(rig.Context(t), vnc.Options{URL: url})
		if !errors.Is(err, vnc.ErrPassword) || password != "" && strings.Contains(err.Error(), password) {
			t.Errorf("password %q: %v", password, err)
		}
	}
}

// sameAsServer compares the client's picture with one that is taken from the X server itself.
func sameAsServer(t *testing.T, b *vnc.Backend, server *remote.VNC) bool {
	file, err := os.Create(filepath.Join(t.TempDir(), "screen.png"))
	rig.Check(t, err)
	defer file.Close()
	rig.Check(t, rig.Screenshot(server.Display, file))
	_, err = file.Seek(0, 0)
	rig.Check(t, err)
	want, err := png.Decode(file)
	rig.Check(t, err)
	got, err := b.Capture(rig.Context(t), backends.Rect{W: want.Bounds().Dx(), H: want.Bounds().Dy()})
	rig.Check(t, err)
	for i := range len(got.Image.Pix) / 4 {
		if x, y := i%got.Area.W, i/got.Area.W; got.Image.At(x, y) != want.At(x, y) {
			return false
		}
	}
	return true
}

func TestPicturesAndTextArriveExactlyAlsoAfterTheConnectionDrops(t *testing.T) {
	server := remote.NewVNC(t, 1000, 700)
	clinicrig.Open(t, server.Desktop, dbrig.SQLite(t))
	link := server.Link(remote.Faults{})
	b := open(t, vnc.Options{URL: "vnc://" + link.Address})
	ctx := rig.Context(t)
	server.AwaitWindow("Clinic")
	for _, text := range []backends.Text{"Zoë Müller ß!@", "Иван 山田"} {
		all := backends.Chord{Mods: backends.Primary, Key: "a"}
		for _, in := range []backends.Input{all, text, all} {
			rig.Check(t, b.Send(ctx, in))
		}
		rig.Eventually(t, "the text to be copied back", func() bool {
			copied, err := b.Copied(ctx, func() error {
				return b.Send(ctx, backends.Chord{Mods: backends.Ctrl, Key: "c"})
			})
			rig.Check(t, err)
			return copied == string(text)
		})
		rig.Eventually(t, "the picture to be the server's", func() bool { return sameAsServer(t, b, server) })
		link.Cut()
		rig.Eventually(t, "a new connection", func() bool {
			_, err := b.Serial(ctx)
			return err == nil && link.Open() == 1
		})
	}
	clipboard := func() string {
		// It fails on an empty one.
		text, _ := server.Desktop.Command("xclip", "-o", "-selection", "clipboard").Output()
		return string(text)
	}
	if text := clipboard(); text != "Иван 山田" {
		t.Errorf("before Close, the clipboard holds %q", text)
	}
	rig.Check(t, b.Close())
	rig.Eventually(t, "the clipboard to be empty", func() bool { return clipboard() == "" })
	if err := b.Send(ctx, backends.Text("x")); backends.MaybeSent(err) {
		t.Errorf("input after Close: %v", err)
	}
}

func TestWhatCannotArriveIsRefused(t *testing.T) {
	b := open(t, vnc.Options{URL: remote.NewVNC(t, 320, 200).URL()})
	for _, in := range []backends.Input{
		backends.Click{At: backends.Point{X: -1}}, backends.Drag{To: backends.Point{X: 320}}, backends.Click{Button: 7},
		backends.Scroll{DY: 1 << 30}, backends.Text("caf\xe9"), backends.Chord{Key: "return"},
	} {
		if err := b.Send(rig.Context(t), in); backends.MaybeSent(err) {
			t.Errorf("Send(%#v) = %v, want a refusal", in, err)
		}
	}
}

func TestARealViewerIsRecorded(t *testing.T) {
	server := remote.NewVNC(t, 400, 300)
	viewers, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	b := open(t, vnc.Options{URL: server.URL(), Viewers: viewers})
	var mu sync.Mutex
	var got []string
	ctx, stop := context.WithCancel(rig.Context(t))
	done := make(chan error)
	go func() {
		done <- b.Record(ctx, func(e backends.Event) {
			mu.Lock()
			defer mu.Unlock()
			got = append(got, fmt.Sprint(e.Kind, e.At, e.DY, " ", e.Chord, " ", e.Text, " ", e.Held))
		})
	}()
	viewerInput := server.Viewer(viewers.Addr().String())
	viewerInput.Xdotool("mousemove", "50", "60", "click", "1", "click", "6", "key", "A", "ctrl+s")
	rig.Eventually(t, "the events", func() bool { mu.Lock(); defer mu.Unlock(); return len(got) == 6 })
	stop()
	rig.Check(t, <-done)
	want := []string{
		"0 {0 0} 0   false",
		"1 {50 60} 0   true",
		"2 {50 60} 0   false",
		"3 {50 60} 0   false",
		"4 {0 0} 0 shift+a A false",
		"4 {0 0} 0 ctrl+s  true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
