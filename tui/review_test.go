package tui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/repair"
)

func TestGoldenScreens(t *testing.T) {
	for _, c := range []struct {
		width, height int
		colours       colorprofile.Profile
	}{{80, 24, colorprofile.Ascii}, {160, 50, colorprofile.TrueColor}} {
		d := newFixture(t, c.width, c.height, c.colours)
		d.updateNotice(repair.Pending)
		d.held("The visit is there twice.")
		d.reload()
		d.wait()
		d.golden("repair")
		d.keys("t")
		d.golden("teach")
		d.keys("\x1bj")
		d.wait()
		d.keys("sseen in the chart")
		d.golden("write")
	}
}

func TestAKeyMeantForSomethingElseDecidesNothing(t *testing.T) {
	d := newFixture(t, 80, 24, colorprofile.ANSI256)
	d.wait()
	first := d.updateNotice(repair.Pending)
	d.reload()
	d.keys("a") // just as it appears
	d.want(first, repair.Pending)

	early := guardMsg(d.guard.round)
	d.keys("a") // a key that is held down
	d.send(early)
	d.keys("a")
	d.want(first, repair.Pending)

	d.wait()
	d.keys("what a day") // typed into the wrong window
	d.wait()
	d.send(tea.PasteMsg{Content: "a"})
	d.want(first, repair.Pending)

	second := d.notice("Tip", "Press F1 for help.", repair.Pending)
	d.reload()
	d.keys("a") // just as the list changes
	d.want(first, repair.Pending)

	d.wait()
	d.keys("ra") // the next one slides under the finger
	d.want(first, repair.Rejected)
	d.want(second, repair.Pending)
	d.wait()
	d.keys("a")
	d.want(second, repair.Canary)
}

func TestAProposalThatChangedSinceItWasShownIsNotApproved(t *testing.T) {
	d := newFixture(t, 80, 24, colorprofile.ANSI256)
	p := d.updateNotice(repair.Pending)
	d.reload()
	d.wait()
	editor, err := proposalsIn(d.store).EditBand(d.ctx, p, 0)
	if err != nil {
		t.Fatal(err)
	}
	editor.Lines()[1][0].Varies = true // "Version"
	if _, err := proposalsIn(d.store).TeachBand(d.ctx, editor); err != nil {
		t.Fatal(err)
	}
	d.keys("a")
	d.shows("The fix has changed")
	d.want(p, repair.Pending)
}

func TestTeachingGivesAnUnbandedProposalItsBand(t *testing.T) {
	d := newFixture(t, 100, 30, colorprofile.Ascii)
	p := d.updateNotice(repair.NeedsBand)
	d.notice("Unsaved work", "Nothing is ready to install.", repair.Pending)
	d.reload()
	d.wait()
	d.keys("a")
	d.want(p, repair.NeedsBand)
	d.wait()
	d.keys("tjllr\r") // only "is"
	d.shows("would match any dialog")
	d.want(p, repair.NeedsBand)
	d.keys("rrr")
	d.shows("✓ fix 7f3a0002: Unsaved work")
	d.keys("p")
	d.shows("no part of any of this run's values")
	d.keys("lpkhr")
	d.shows("✗ fix 7f3a0002: Unsaved work")
	d.keys("JJJJJ")
	if strings.Contains(d.screen(), "ready to") {
		t.Errorf("the box has left the first line, and:\n%s", d.screen())
	}
	d.keys("KKKKK\r")
	const want = `[dialog showing "Version" dialog showing "is ready to install" dialog showing {mrn}]`
	if got := fmt.Sprint(d.want(p, repair.Pending).Edits[0].New.Identity); got != want {
		t.Errorf("the band is %s, want %s", got, want)
	}
}

func control(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

var styling = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestAnApplicationsTextSendsNothingToTheTerminalAndKeepsTheLayout(t *testing.T) {
	d := newFixture(t, 80, 24, colorprofile.TrueColor)
	const hostile = "\x1b]52;c;aGk=\a\x1b[8m\u009b2J\u202egnp\r\n山田 \x1bP\xff" + "wide　漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字"
	p := d.notice(hostile, hostile, repair.Pending)
	d.held(hostile)
	rapid.Check(t, func(t *rapid.T) {
		d.model = newModel(d.ctx, d.store, nil, Options{})
		d.send(tea.ColorProfileMsg{Profile: colorprofile.TrueColor})
		d.send(tea.WindowSizeMsg{
			Width:  rapid.IntRange(60, 140).Draw(t, "width"),
			Height: rapid.IntRange(16, 34).Draw(t, "height"),
		})
		d.reload()
		for _, key := range rapid.SliceOfN(rapid.RuneFrom([]rune("jkltps JL-V\x1b")), 0, 8).Draw(t, "keys") {
			d.wait()
			d.keys(string(key))
		}
		content := d.View().Content
		lines := strings.Split(content, "\n")
		if len(lines) != d.pager.size.Y || strings.Contains(content, "\x1b[8m") {
			t.Fatalf("%d lines:\n%q", len(lines), content)
		}
		for _, line := range lines {
			if ansi.StringWidth(line) > d.pager.size.X ||
				strings.ContainsFunc(styling.ReplaceAllString(line, ""), control) {
				t.Fatalf("the line %q", line)
			}
		}
	})
	if text := Describe(d.want(p, repair.Pending), 80); strings.ContainsAny(text, "\x1b\a\u009b\u202e") {
		t.Errorf("the description is %q", text)
	}
}

func TestPicturesUseWhatTheTerminalSaysItHas(t *testing.T) {
	cell := uv.CellSizeEvent{Width: 8, Height: 16}
	for start, answers := range map[string][]tea.Msg{
		"\x1b_G": {cell, uv.KittyGraphicsEvent{Payload: []byte("OK")}, uv.PrimaryDeviceAttributesEvent{62, 4}},
		"\x1bP":  {cell, uv.PrimaryDeviceAttributesEvent{62, 4}},
		"":       {cell, uv.PrimaryDeviceAttributesEvent{62, 22}},
	} {
		d := newFixture(t, 120, 40, colorprofile.TrueColor)
		d.updateNotice(repair.Pending)
		d.reload()
		for _, answer := range answers {
			d.send(answer)
		}
		d.shows("▀▀▀")
		sent := d.pager.canvas().encode(d.pager.drawn)
		if !strings.Contains(sent, start) || (sent == "") != (start == "") {
			t.Errorf("after %v it sends %.40q", answers, sent)
		}
	}
}

func BenchmarkInbox(b *testing.B) {
	for _, size := range []int{10, 1000} {
		d := newFixture(b, 160, 50, colorprofile.TrueColor)
		for range size {
			d.updateNotice(repair.Pending)
		}
		b.Run(fmt.Sprint("read/", size), func(b *testing.B) {
			for b.Loop() {
				d.reload()
			}
		})
		b.Run(fmt.Sprint("next/", size), func(b *testing.B) {
			for b.Loop() {
				if d.list.cursor == 0 {
					d.keys("G")
				} else {
					d.keys("g")
				}
				d.View()
			}
		})
	}
}
