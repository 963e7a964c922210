package tui

import (
	"bytes"
	"image"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/charmbracelet/x/ansi/sixel"
)

// Pictures is a way to draw screens.
type Pictures string

// The ways.
const (
	Auto       Pictures = "auto" // the best that the terminal says it has
	Kitty      Pictures = "kitty"
	Sixel      Pictures = "sixel"
	Blocks     Pictures = "blocks"
	NoPictures Pictures = "none"
)

// Ways lists them.
var Ways = []Pictures{Auto, Kitty, Sixel, Blocks, NoPictures}

// terminal is what is known of the terminal's abilities.
type terminal struct {
	asked        Pictures
	colours      colorprofile.Profile
	kitty, sixel bool
	// cell and window are in pixels, where the terminal tells.
	cell, window image.Point
}

func (t terminal) canvas(size image.Point) canvas {
	c := canvas{t.asked, t.cell}
	if c.cell.X <= 0 && size.X > 0 && size.Y > 0 {
		c.cell = image.Pt(t.window.X/size.X, t.window.Y/size.Y)
	}
	measured := c.cell.X > 0 && c.cell.Y > 0
	if !measured {
		c.cell = image.Pt(10, 20) // the cell of the terminal that sixel comes from
	}
	switch {
	case t.asked != Auto:
	case t.colours < colorprofile.ANSI256:
		c.pictures = NoPictures
	case t.kitty:
		c.pictures = Kitty
	case t.sixel && measured:
		c.pictures = Sixel
	default:
		c.pictures = Blocks
	}
	return c
}

// query sends the questions whose answers update takes. A terminal that gives none gets half blocks.
func (t terminal) query() tea.Cmd {
	const reportCellSize = 16
	questions := ansi.WindowOp(reportCellSize)
	// Multiplexers take kitty's question for a title, and Apple's terminal prints it.
	name := os.Getenv("TERM")
	multiplexed := os.Getenv("TMUX") != "" || strings.HasPrefix(name, "screen") || strings.HasPrefix(name, "tmux")
	if t.asked == Auto && !multiplexed && os.Getenv("TERM_PROGRAM") != "Apple_Terminal" {
		onePixel := ansi.KittyGraphics([]byte("AAAA"), "i=1", "s=1", "v=1", "a=q", "t=d", "f=24")
		questions += onePixel + ansi.RequestPrimaryDeviceAttributes
	}
	return tea.Raw(questions)
}

func (t *terminal) update(msg tea.Msg) {
	const hasSixel = 4
	switch msg := msg.(type) {
	case tea.ColorProfileMsg:
		t.colours = msg.Profile
	case tea.WindowSizeMsg:
		// Some terminals answer no question about pixels, but tell the system, and SSH passes that on.
		if _, pixels, err := uv.NewSizeNotifier(os.Stdout).GetWindowSize(); err == nil {
			t.window = image.Pt(pixels.Width, pixels.Height)
		}
	case uv.CellSizeEvent:
		t.cell = image.Pt(msg.Width, msg.Height)
	case uv.KittyGraphicsEvent:
		t.kitty = string(msg.Payload) == "OK"
	case uv.PrimaryDeviceAttributesEvent:
		t.sixel = len(msg) > 0 && slices.Contains(msg[1:], hasSixel)
	}
}

// placement is a picture that the terminal draws over some cells.
type placement struct {
	cells   image.Rectangle
	picture *image.RGBA
}

// canvas is how pages are drawn. A page is laid out again whenever it changes.
type canvas struct {
	pictures Pictures
	cell     image.Point
}

func (c canvas) graphic() bool { return c.pictures == Kitty || c.pictures == Sixel }

// wipe takes away the pictures. It ends with a question: the answer shows that the screen has been
// redrawn, so that new pictures are not drawn first and then written over.
func (c canvas) wipe() tea.Cmd {
	remove := ""
	if c.pictures == Kitty {
		remove = ansi.KittyGraphics(nil, "a=d", "d=A", "q=2")
	}
	return tea.Sequence(tea.ClearScreen, tea.Raw(remove+ansi.RequestCursorPositionReport))
}

// encode gives the sequences that draw pictures, and leave the cursor where it was.
func (c canvas) encode(placements []placement) string {
	var out bytes.Buffer
	for _, p := range placements {
		out.WriteString(ansi.SaveCursor + ansi.CursorPosition(p.cells.Min.X+1, p.cells.Min.Y+1))
		if c.pictures == Kitty {
			_ = kitty.EncodeGraphics(&out, p.picture, &kitty.Options{ // Writing to memory does not fail.
				Action: kitty.TransmitAndPut, Transmission: kitty.Direct, Format: kitty.PNG, Chunk: true, Quite: 2,
				Columns: p.cells.Dx(), Rows: p.cells.Dy(), DoNotMoveCursor: true,
			})
		} else {
			var data bytes.Buffer
			_ = new(sixel.Encoder).Encode(&data, p.picture)
			out.WriteString(ansi.SixelGraphics(0, 1, 0, data.Bytes()))
		}
		out.WriteString(ansi.RestoreCursor)
	}
	return out.String()
}
