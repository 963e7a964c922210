package pywinauto_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/pywinauto"
)

func at(x, y, w, h int) string {
	return fmt.Sprintf(` cp:screencoord="(%d, %d)" cp:size="(%d, %d)"`, x, y, w, h)
}

func class(wrapper string) string {
	return ` win:class="&lt;class 'pywinauto.controls.uia_controls.` + wrapper + `Wrapper'&gt;"`
}

func desktop(title, inside string) string {
	return `<desktop xmlns:st="s" xmlns:cp="c" xmlns:val="v" xmlns:win="w">` +
		`<shell_traywnd name="Taskbar"` + at(0, 760, 1280, 40) + `/>` +
		`<notepad name="` + title + `" st:active="true" st:minimized="false"` + at(-8, -8, 900, 700) + `>` +
		inside + `</notepad></desktop>`
}

var editor = `<richeditd2dpt name="Text editor"` + at(0, 90, 880, 500) + `>one&#13;two</richeditd2dpt>` +
	`<passwordbox name="PIN" val:value="1234"` + class("Edit") + at(0, 600, 100, 30) + `/>` +
	`<checkbox name="Wrap"` + class("Button") + at(200, 600, 100, 30) + `/>`

func list(rows int) string {
	var b strings.Builder
	for i := range rows {
		fmt.Fprintf(&b, `<unknown name="row %d" st:visible="%t"%s%s/>`, i, i < 10, class("ListItem"),
			at(0, 20*i%30000, 200, 20))
	}
	return `<listbox` + class("ListView") + at(0, 0, 200, 200) + `>` + b.String() + `</listbox>`
}

// pinned reads a desktop whose bottom window is the application's.
func pinned(t testing.TB, r *pywinauto.Reader, dump string) *pywinauto.Reading {
	t.Helper()
	reading, err := r.Read(dump, &pywinauto.Hints{Focus: backends.Rect{Y: 90, W: 880, H: 500}}, 1)
	if err != nil || reading.Snapshot == nil {
		t.Fatalf("no application: %v", err)
	}
	return reading
}

func TestHandlesOutlastANewTitleAndANewNeighbour(t *testing.T) {
	var r pywinauto.Reader
	before := pinned(t, &r, desktop("a.txt", editor))
	after := pinned(t, &r, desktop("*a.txt", `<textblock name="Edited"/>`+editor))
	text := before.Snapshot.Nodes[1]
	pin := before.Snapshot.Nodes[2]
	wrap := before.Snapshot.Nodes[3]
	if text.Value != "one\ntwo" || text.State != backends.Focused|backends.Editable|backends.Multiline ||
		after.Snapshot.Find(text.Ref) != 2 {
		t.Errorf("the text is %+v, and then at %d", text, after.Snapshot.Find(text.Ref))
	}
	if pin.Value != "" || !pin.Is(backends.Secret) || wrap.Role != backends.RoleButton {
		t.Errorf("a password is %+v, and a checkbox with no state %+v", pin, wrap)
	}
	top := after.Top(backends.Point{X: 5, Y: 770})
	if top.Ours || top.Title != "Taskbar" || after.Front.ID != before.Front.ID {
		t.Errorf("on top is %+v, and in front %+v", top, after.Front)
	}
}

func TestAListThatTheServerCutShortIsNotRead(t *testing.T) {
	for rows, whole := range map[int]bool{100: true, 2048: false} {
		reading := pinned(t, &pywinauto.Reader{}, desktop("a", list(rows)))
		table := reading.Snapshot.Nodes[1].Ref
		cells, err := reading.Column(table, 0)
		turn, _ := reading.Toward(table, 99)
		if (err == nil) != whole || whole && (slices.Index(cells, "row 99") != 99 || turn.DY != 31) {
			t.Errorf("%d rows: %d cells, %+v, %v", rows, len(cells), turn, err)
		}
	}
}

func TestDumpsPastTheLimitsAreRefused(t *testing.T) {
	for want, dump := range map[string]string{
		"levels": strings.Repeat("<a>", 1e6), "elements": "<d>" + strings.Repeat("<a/>", 200_001), "windows": "<d>" + strings.Repeat("<a/>", 501) + "</d>",
		"one desktop": "", "unexpected EOF": desktop("a", editor)[:300],
	} {
		_, err := new(pywinauto.Reader).Read(dump, &pywinauto.Hints{}, 1)
		if err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	const opened = `<tag-32770 st:minimized="false"><button/></tag-32770><combobox st:expanded="true"><combolbox/></combobox>`
	f.Add(desktop("a", editor+list(12)+opened))
	f.Fuzz(func(t *testing.T, dump string) {
		reading, err := new(pywinauto.Reader).Read(dump, &pywinauto.Hints{}, 1)
		if err != nil || reading.Snapshot == nil {
			return
		}
		if err := reading.Snapshot.Validate(); err != nil {
			t.Fatal(err)
		}
		for i, n := range reading.Snapshot.Nodes {
			_, _ = reading.Column(n.Ref, 0)
			_, _ = reading.Toward(n.Ref, i%3)
			if _, listed := reading.Snapshot.Window(n.Window); !listed || reading.Snapshot.Find(n.Ref) != i {
				t.Fatalf("%+v has no window, or shares its handle", n)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, lists := range []int{1, 20} {
		dump := desktop("a", strings.Repeat(list(1000), lists))
		b.Run(fmt.Sprint(lists*1000, " elements"), func(b *testing.B) {
			for b.Loop() {
				pinned(b, &pywinauto.Reader{}, dump)
			}
		})
	}
}
