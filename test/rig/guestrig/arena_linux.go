package guestrig

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/test/rig"
)

// Arena is a stand-in for Windows Agent Arena's server. It really executes the Python that it is sent.
type Arena struct {
	URL string
	// Launch, if set, is given each command of /setup/launch.
	Launch func(args []string)
	// NoTree makes /accessibility fail.
	NoTree atomic.Bool

	desktop  *rig.Desktop
	eyes     *linux.Backend
	readings atomic.Int64
	// executing counts the Python commands under way.
	executing atomic.Int64

	// python guards the worker and the fields below it.
	python sync.Mutex
	worker *worker
	clicks map[string]int
	fails  string
	log    strings.Builder

	// seeing guards the eyes and the last tree.
	seeing sync.Mutex
	last   *backends.Snapshot
	dump   string
}

// NewArena serves a desktop until the test ends.
func NewArena(t testing.TB, d *rig.Desktop) *Arena {
	eyes, err := linux.OpenEnv(rig.Context(t), d.Env())
	rig.Check(t, err)
	t.Cleanup(func() { _ = eyes.Close() })
	a := &Arena{desktop: d, eyes: eyes, worker: startWorker(t, d), clicks: map[string]int{}, last: &backends.Snapshot{}}
	routes := http.NewServeMux()
	for pattern, route := range map[string]func(http.ResponseWriter, *http.Request, body) error{
		"GET /probe": func(w http.ResponseWriter, _ *http.Request, _ body) error {
			return answer(w, outcome{Status: "Probe successful"})
		},
		"GET /screenshot": a.screenshot, "GET /accessibility": a.accessibility, "POST /execute_windows": a.executePython,
		"POST /execute": a.execute, "POST /setup/launch": a.launch, "POST /setup/activate_window": a.activate,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var b body
			_ = json.NewDecoder(r.Body).Decode(&b) // A GET has none, and a route complains of what it lacks.
			if err := route(w, r, b); err != nil && r.Context().Err() == nil {
				w.WriteHeader(http.StatusInternalServerError)
				_ = answer(w, outcome{"error", err.Error()})
			}
		})
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	a.URL = server.URL
	return a
}

type body struct {
	Command json.RawMessage
	Title   string `json:"window_name"`
}

func answer[T any](w http.ResponseWriter, v T) error { return json.NewEncoder(w).Encode(v) }

// Readings counts the requests for the tree, and for a picture through /execute.
func (a *Arena) Readings() int { return int(a.readings.Load()) }

// FailClick makes each click on an element with this name land, and then answer 500.
func (a *Arena) FailClick(name string) {
	a.python.Lock()
	defer a.python.Unlock()
	a.fails = name
}

// Clicks counts the clicks that were sent to elements with this name.
func (a *Arena) Clicks(name string) int {
	a.python.Lock()
	defer a.python.Unlock()
	return a.clicks[name]
}

// Log gives each command's argument, decoded, and each answer. The real server writes them all to its log.
func (a *Arena) Log() string {
	a.python.Lock()
	defer a.python.Unlock()
	return a.log.String()
}

var argument = regexp.MustCompile(`main\("(.*)"\)$`)

func (a *Arena) executePython(w http.ResponseWriter, r *http.Request, b body) error {
	var source string
	if err := json.Unmarshal(b.Command, &source); err != nil {
		return err
	}
	var order struct {
		Input struct{ Click *backends.Click }
	}
	var data []byte
	if found := argument.FindStringSubmatch(source); found != nil {
		data, _ = base64.StdEncoding.DecodeString(found[1]) // Whatever else it is, it is no click.
		_ = json.Unmarshal(data, &order)
	}
	// The real server prints each command into one shared buffer, and fails a call whose output holds "error".
	overlapped := a.executing.Add(1) > 1
	defer a.executing.Add(-1)
	clicked, nodes := a.sees(r.Context(), order.Input.Click)
	a.python.Lock()
	defer a.python.Unlock()
	result, err := a.worker.exec(source, nodes)
	a.log.WriteString(string(data) + "\n" + result.Message + "\n")
	a.clicks[clicked]++
	switch {
	case err != nil:
		return err
	case overlapped:
		return errors.New("the output holds an error")
	case result.Status != "success":
		return errors.New(result.Message)
	case clicked != "" && clicked == a.fails:
		return errors.New("the server failed after the click")
	}
	return answer(w, result)
}

func (a *Arena) execute(w http.ResponseWriter, _ *http.Request, b body) error {
	var args []string
	if err := json.Unmarshal(b.Command, &args); err != nil || len(args) == 0 || args[0] != "python" {
		return errors.New("the stand-in runs only Python")
	}
	a.readings.Add(1)
	out, err := a.desktop.Command(Python, args[1:]...).Output()
	result := struct {
		Output string `json:"output"`
		Error  string `json:"error"`
		Code   int    `json:"returncode"`
	}{Output: string(out)}
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		result.Error = string(failed.Stderr)
		result.Code = failed.ExitCode()
	}
	return answer(w, result)
}

func (a *Arena) launch(_ http.ResponseWriter, _ *http.Request, b body) error {
	var args []string
	err := json.Unmarshal(b.Command, &args)
	if err == nil {
		a.Launch(args)
	}
	return err
}

// activate takes the first window whose title holds the text, and sleeps twice, as the real server does.
func (a *Arena) activate(_ http.ResponseWriter, _ *http.Request, b body) error {
	time.Sleep(time.Second)
	defer time.Sleep(time.Second)
	return a.desktop.Command("wmctrl", "-a", b.Title).Run()
}

// screenshot draws a pointer in, as the real server does.
func (a *Arena) screenshot(w http.ResponseWriter, r *http.Request, _ body) error {
	frame, err := a.eyes.Capture(r.Context(), backends.Rect{W: 1 << 13, H: 1 << 13})
	if err != nil {
		return err
	}
	at, err := pointer(a.desktop.Display)
	if err != nil {
		return err
	}
	screen := &image.RGBA{Pix: bytes.Clone(frame.Image.Pix), Stride: frame.Image.Stride, Rect: frame.Image.Rect}
	draw.Draw(screen, image.Rect(0, 0, 14, 22).Add(at), image.Black, image.Point{}, draw.Src)
	return (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(w, screen)
}

func pointer(display string) (image.Point, error) {
	conn, err := xgb.NewConnDisplay(display)
	if err != nil {
		return image.Point{}, err
	}
	defer conn.Close()
	at, err := xproto.QueryPointer(conn, xproto.Setup(conn).DefaultScreen(conn).Root).Reply()
	if err != nil {
		return image.Point{}, err
	}
	return image.Pt(int(at.RootX), int(at.RootY)), nil
}

// sees gives the name of what a click, if there is one, would hit, and the controls of the last tree.
func (a *Arena) sees(ctx context.Context, click *backends.Click) (clicked string, controls []backends.Node) {
	a.seeing.Lock()
	defer a.seeing.Unlock()
	if click != nil && a.look(ctx) == nil {
		if i := a.last.At(click.At); i >= 0 {
			clicked = a.last.Nodes[i].Name
		}
	}
	for _, n := range a.last.Nodes {
		if n.Is(backends.Focused|backends.Secret) || n.Role == backends.RoleCheckbox {
			controls = append(controls, n)
		}
	}
	return clicked, controls
}

func (a *Arena) accessibility(w http.ResponseWriter, r *http.Request, _ body) error {
	if a.NoTree.Load() || r.URL.Query().Get("backend") != "uia" {
		return errors.New("there is no such tree")
	}
	a.readings.Add(1)
	a.seeing.Lock()
	defer a.seeing.Unlock()
	if err := a.look(context.WithoutCancel(r.Context())); err != nil {
		return err
	}
	return answer(w, struct{ AT string }{a.dump})
}

// look describes the one application on the desktop that has a tree.
func (a *Arena) look(ctx context.Context) error {
	s, err := a.eyes.Snapshot(ctx, backends.Showing)
	if err != nil {
		windows, err := a.eyes.Windows(ctx)
		s = (&backends.Snapshot{})
		for _, w := range windows {
			if err = a.eyes.Attach(ctx, w.ID); err == nil {
				s, err = a.eyes.Snapshot(ctx, backends.Showing)
				break
			}
		}
		if err != nil {
			return err
		}
	}
	desk, err := a.eyes.Desk(ctx, backends.Point{})
	d := dumper{Snapshot: s, front: desk.Front.ID, column: func(table backends.Ref, i int) []string {
		cells, failure := a.eyes.Column(ctx, table, i)
		err = errors.Join(err, failure)
		return cells
	}}
	d.desktop()
	a.last = s
	a.dump = d.String()
	return err
}
