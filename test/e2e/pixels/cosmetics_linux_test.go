package pixels

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/pixel"
	"github.com/reprise/reprise/backends/vnc"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/paint"
	"github.com/reprise/reprise/test/rig/remote"
	"github.com/reprise/reprise/test/rig/user"
	"github.com/reprise/reprise/verifier/connect"
)

// cosmetic is a change that must not matter.
type cosmetic struct {
	name, env, font string
	// size is the window's, as xdotool takes it.
	size    string
	jpeg    int
	latency time.Duration
}

const dark = "GTK_THEME=Adwaita:dark"

var cosmetics = []cosmetic{
	{name: "scale 75", env: "GDK_DPI_SCALE=0.75"},
	{name: "scale 90", env: "GDK_DPI_SCALE=0.9"},
	{name: "scale 125", env: "GDK_DPI_SCALE=1.25"},
	{name: "scale 150", env: "GDK_DPI_SCALE=1.5"},
	{name: "scale 175", env: "GDK_SCALE=2 GDK_DPI_SCALE=0.875"},
	{name: "scale 200", env: "GDK_SCALE=2"},
	{name: "font sans", font: "Liberation Sans 11"},
	{name: "font serif", font: "Liberation Serif 12"},
	{name: "font mono", font: "DejaVu Sans Mono 10"},
	{name: "font bold", font: "DejaVu Sans Bold 10"},
	{name: "dark", env: dark},
	{name: "dark at 200", env: dark + " GDK_SCALE=2"},
	{name: "high contrast", env: "GTK_THEME=HighContrast"},
	{name: "small window", size: "760 520"},
	{name: "large window", size: "1500 1000"},
	{name: "jpeg 85", jpeg: 85},
	{name: "jpeg 70", jpeg: 70},
	{name: "jpeg 70 at 150", env: "GDK_DPI_SCALE=1.5", jpeg: 70},
	{name: "latency", latency: 150 * time.Millisecond},
	{
		name:    "latency, dark, sans, 125",
		env:     dark + " GDK_DPI_SCALE=1.25",
		font:    "Liberation Sans 10",
		latency: 150 * time.Millisecond,
	},
}

// compressed adds JPEG's noise to every picture, and never refines it as real servers do.
type compressed struct {
	*vnc.Backend
	t       testing.TB
	quality int
}

func (c compressed) Capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	frame, err := c.Backend.Capture(ctx, area)
	if err == nil && c.quality > 0 {
		paint.Compress(c.t, frame.Image, c.quality)
	}
	return frame, err
}

// try enters a visit under a change, from the sign-in on, with the bundle that was recorded without it.
func (c cosmetic) try(t testing.TB) (verified bool, wrong []string) {
	width, height := 1280, 900
	if strings.Contains(c.env, "GDK_SCALE=2") || strings.HasPrefix(c.size, "1500") {
		width, height = 1920, 1320
	}
	s := newSeat(t, width, height).withVisit()
	s.Clinic.Env = strings.Fields(c.env)
	if c.font != "" {
		dir := filepath.Join(s.Home, ".config", "gtk-3.0")
		rig.Check(t, os.MkdirAll(dir, 0o700))
		rig.Check(t,
			os.WriteFile(filepath.Join(dir, "settings.ini"), []byte("[Settings]\ngtk-font-name="+c.font+"\n"), 0o600))
	}
	s.Clinic.Restart()
	defer s.Clinic.Stop()
	id := s.AwaitWindow("Clinic").ID
	if c.size != "" {
		s.Xdotool(
			slices.Concat([]string{"windowmove", id, "30", "40", "windowsize", "--sync", id},
				strings.Fields(c.size))...)
	}
	for _, variable := range s.Env {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "REPRISE_") {
			t.Setenv(name, value)
		}
	}
	ctx := rig.Context(t)
	meant := visit("MR-1044")
	meant.FollowUp = true
	state, err := store.OpenAt(ctx, s.State, "")
	rig.Check(t, err)
	defer state.Close()
	database, err := connect.Open(ctx, s.Clinic.DB.URL)
	rig.Check(t, err)
	defer database.Close()
	bundle, err := bundles.Load(filepath.Join(s.Dir, "visit"))
	rig.Check(t, err)
	r := &runner.Runner{
		Store:    state,
		Home:     s.State,
		Database: database,
		Open: func(ctx context.Context, flow *bundles.Flow) (backends.Backend, error) {
			b, err := vnc.Open(ctx, vnc.Options{
				URL:   "vnc://" + s.server.Link(remote.Faults{Latency: c.latency}).Address,
				Title: flow.Window,
			})
			rig.Check(t, err)
			return pixel.New(compressed{b, t, c.jpeg})
		},
	}
	defer r.Close()
	record, err := r.Run(ctx, runner.Item{Bundle: bundle, Params: user.VisitParams(meant)})
	rig.Check(t, err)
	if record.Outcome != replay.Verified {
		t.Logf("%s: %s", c.name, record.Reason)
	}
	return record.Outcome == replay.Verified, s.Clinic.Findings().Wrong(meant)
}

func TestCosmeticChangesDoNotMatter(t *testing.T) {
	for _, c := range cosmetics {
		if slices.Contains([]string{"dark", "scale 150", "jpeg 70"}, c.name) {
			if verified, wrong := c.try(t); !verified || wrong != nil {
				t.Errorf("%s: verified %v, wrong actions %q", c.name, verified, wrong)
			}
		}
	}
}

func BenchmarkCosmeticChanges(b *testing.B) {
	for _, c := range cosmetics {
		b.Run(c.name, func(b *testing.B) {
			verified, wrong := c.try(b)
			stops := 1.0
			if verified {
				stops = 0
			}
			b.ReportMetric(stops, "needless-stops")
			b.ReportMetric(float64(len(wrong)), "wrong-actions")
		})
	}
}

// BenchmarkPixelSteps runs the binary afresh for each visit, so that no reading is remembered.
func BenchmarkPixelSteps(b *testing.B) {
	for name, size := range map[string][2]int{"1080p": {1920, 1080}, "4K": {3840, 2160}} {
		b.Run(name, func(b *testing.B) {
			s := newSeat(b, size[0], size[1]).withVisit()
			s.Clinic.Restart("--signed-in")
			var steps []float64
			var kilobytes int64
			for i := range 6 {
				v := visit(fmt.Sprint("MR-104", i+1))
				v.FollowUp = true
				cmd := s.Command(
					slices.Concat(
						[]string{"run", "visit", "--json", "--url", s.server.URL()},
						user.VisitParams(v).Flags(),
					)...)
				out, err := cmd.Output()
				rig.Check(b, err)
				for _, step := range s.Result(user.Output{Stdout: string(out)}).Want(replay.Verified).Steps {
					steps = append(steps, step.MS)
				}
				kilobytes = max(kilobytes, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			slices.Sort(steps)
			b.ReportMetric(steps[len(steps)/2], "median-step-ms")
			b.ReportMetric(steps[len(steps)-1], "slowest-step-ms")
			b.ReportMetric(float64(kilobytes)/1024, "peak-MB")
		})
	}
}
