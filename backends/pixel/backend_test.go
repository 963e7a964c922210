package pixel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/pixel"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/paint"
)

// form has one field, which shows a text, and two buttons, one of them greyed.
func form(t *testing.T, style paint.Style, shown string) *paint.Screen {
	s := paint.New(t, 480, 160, style)
	s.Text(20, 41, "Customer", s.Ink)
	s.Box(110, 20, 300, 32)
	s.Text(118, 41, shown, s.Ink)
	s.Button(110, 90, "Cancel", s.Ink)
	s.Button(260, 90, "Submit", s.Grey)
	s.Text(20, 150, "Ready for input", s.Ink)
	return s
}

func open(t *testing.T, s *paint.Screen) (*pixel.Backend, *paint.Monitor) {
	display := &paint.Monitor{}
	display.Show(s)
	b, err := pixel.New(display)
	rig.Check(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b, display
}

func nodes(t *testing.T, b *pixel.Backend) []backends.Node {
	s, err := b.Snapshot(t.Context(), backends.Showing)
	rig.Check(t, err)
	return s.Nodes
}

func TestAFormReadsTheSameInEveryStyle(t *testing.T) {
	const want = "window Painted; group ; label Customer; textbox Acme; button Cancel; button Submit disabled; label Ready for input"
	for _, style := range []paint.Style{{}, {Scale: 2}, {Scale: 1.25, Dark: true}, {Font: 1, Scale: 1.5}, {Font: 3}} {
		b, _ := open(t, form(t, style, "Acme"))
		var got []string
		for _, n := range nodes(t, b) {
			line := fmt.Sprint(n.Role, " ", n.Name, n.Value)
			if n.Is(backends.Disabled) {
				line += " disabled"
			}
			got = append(got, line)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%+v: %q", style, got)
		}
	}
}

func TestAFieldHoldsWhatWasTypedOnlyWhenItShows(t *testing.T) {
	for _, c := range []struct {
		shown, value string
		secret       bool
	}{{"Zoë Müller", "Zoë Müller", false}, {"Zoe Mull", "Zoe Mull", false}, {"●●●●●●●●●●", "", true}, {"", "", true}} {
		b, display := open(t, form(t, paint.Style{}, ""))
		field := func() backends.Node {
			all := nodes(t, b)
			return all[slices.IndexFunc(all, func(n backends.Node) bool { return n.Role == backends.RoleTextbox })]
		}
		rig.Check(t, b.Send(t.Context(), backends.Click{At: field().Bounds.Center()}))
		rig.Check(t, b.Send(t.Context(), backends.Text("Zoë Müller")))
		display.Show(form(t, paint.Style{}, c.shown))
		rig.Eventually(t, "the field to be judged", func() bool { return field().Is(backends.Secret) == c.secret })
		if got := field().Value; got != c.value {
			t.Errorf("showing %q it holds %q", c.shown, got)
		}
	}
}
