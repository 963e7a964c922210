package report

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/verdict"
)

func TestPatchesAddUpToEachScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoder := Encoder{waiting: rapid.SampledFrom([]int{0, maxWaiting - 20}).Draw(t, "waiting")}
		var screens []*image.RGBA
		screen := image.NewRGBA(image.Rect(0, 0, 40, 60))
		shown := image.NewRGBA(image.Rect(0, 0, 40, 60))
		draw.Draw(screen, screen.Rect, image.White, image.Point{}, draw.Src)
		for range 2 * maxLayers {
			screen = &image.RGBA{Pix: slices.Clone(screen.Pix), Stride: screen.Stride, Rect: screen.Rect}
			for _, at := range rapid.SliceOfN(rapid.IntRange(0, 40*60-1), 0, 3).Draw(t, "pixels") {
				screen.Set(at%40, at/40, color.Gray{Y: uint8(at)})
			}
			encoder.Add(screen)
			screens = append(screens, screen)
		}
		for i, picture := range encoder.Flush(make([]byte, rapid.IntRange(0, 20_000).Draw(t, "buffer"))) {
			for _, patch := range picture.Patches {
				part, err := png.Decode(bytes.NewReader(patch.Data))
				if err != nil {
					t.Fatal(err)
				}
				draw.Draw(shown, patch.Rectangle, part, image.Point{}, draw.Src)
			}
			if !bytes.Equal(shown.Pix, screens[i].Pix) {
				t.Fatal("the picture is not the screen")
			}
		}
	})
}

func TestUsersTextStaysText(t *testing.T) {
	const text = `"><script>alert(1)</script>`
	row := verdict.ChangedRow{Table: text, Role: text, Cells: []verdict.ChangedCell{{Column: text, After: text}}}
	run := Run{
		Bundle: text,
		Lines:  []string{text},
		Params: map[string]string{text: text},
		Steps:  []Step{{Action: text, Address: text, Before: -1, After: -1}},
		Checks: []*verifier.Result{{Reasons: []verdict.Reason{{Text: text}}, Rows: []verdict.ChangedRow{row}}},
	}
	var page strings.Builder
	if err := run.Write(&page); err != nil || strings.Contains(page.String(), "<script") ||
		!strings.Contains(page.String(), "alert(1)") {
		t.Errorf("%v in\n%s", err, page.String())
	}
}

func TestAnAddressHoldsNothingToSignInWith(t *testing.T) {
	for address, want := range map[string]string{
		"":                             "",
		"https://shop.test/orders/12/": "https://shop.test/orders/12/",
		"https://ann:pw@shop.test/?token=abc&q=1#key=x": "https://shop.test/?token=…&q=…#key=…",
	} {
		if got := Address([]backends.Window{{Address: address}, {}}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
