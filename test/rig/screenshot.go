package rig

import (
	"image"
	"image/png"
	"io"
	"log"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// xgb logs every connection that needs no authority file, which is all of a private desktop's.
func init() { xgb.Logger = log.New(io.Discard, "", 0) }

// Screenshot writes a display's whole screen as a PNG. It shares no code with the product's capture,
// so it still works when that is what failed.
func Screenshot(display string, w io.Writer) error {
	conn, err := xgb.NewConnDisplay(display)
	if err != nil {
		return err
	}
	defer conn.Close()
	screen := xproto.Setup(conn).DefaultScreen(conn)
	reply, err := xproto.GetImage(conn, xproto.ImageFormatZPixmap, xproto.Drawable(screen.Root),
		0, 0, screen.WidthInPixels, screen.HeightInPixels, ^uint32(0)).Reply()
	if err != nil {
		return err
	}
	picture := image.NewRGBA(image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels)))
	pix := picture.Pix[:copy(picture.Pix, reply.Data)]
	for i := 0; i+3 < len(pix); i += 4 {
		pix[i], pix[i+2] = pix[i+2], pix[i]
		pix[i+3] = 0xff
	}
	return png.Encode(w, picture)
}
