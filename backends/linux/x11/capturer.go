//go:build linux

package x11

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"sync"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"github.com/reprise/reprise/backends"
)

// capturer holds the memory that the server copies pictures into.
type capturer struct {
	server  *server
	desktop *desktop

	mu       sync.Mutex
	segment  shm.Seg
	memory   []byte
	unshared bool // the server cannot reach our memory, so pictures come over the connection
}

// capture takes a picture of as much of the area as lies on the screen.
func (c *capturer) capture(ctx context.Context, area backends.Rect) (*backends.Frame, error) {
	if _, err := c.desktop.list(ctx); err != nil {
		return nil, err
	}
	shown := area.Intersect(c.desktop.size())
	if shown.Empty() {
		return nil, fmt.Errorf("the area %+v is not on the screen", area)
	}
	if depth := c.server.setup.DefaultScreen(c.server.conn).RootDepth; depth != 24 && depth != 32 {
		return nil, fmt.Errorf("the display has %d-bit colour, and pictures need 24-bit", depth)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	pixels, err := c.copyPixels(shown)
	if err != nil {
		return nil, fmt.Errorf("capture the screen: %w", err)
	}
	frame := backends.NewFrame(shown)
	picture := frame.Image
	if len(pixels) < len(picture.Pix) {
		return nil, fmt.Errorf("capture the screen: got %d bytes of %d", len(pixels), len(picture.Pix))
	}
	for from, to := pixels, picture.Pix; len(to) >= 4 && len(from) >= 4; from, to = from[4:], to[4:] {
		order.PutUint32(to, bits.ReverseBytes32(order.Uint32(from))>>8|0xff<<24) // BGRx to RGBA
	}
	return frame, nil
}

func (c *capturer) copyPixels(r backends.Rect) ([]byte, error) {
	root := xproto.Drawable(c.server.root)
	x := int16(r.X)
	y := int16(r.Y)
	w := uint16(r.W)
	h := uint16(r.H)
	if !c.unshared && len(c.memory) < 4*r.Area() {
		c.unshared = !c.share(4 * c.desktop.size().Area())
	}
	if c.unshared {
		reply, err := xproto.GetImage(c.server.conn, xproto.ImageFormatZPixmap, root, x, y, w, h, math.MaxUint32).
			Reply()
		if err != nil {
			return nil, err
		}
		return reply.Data, nil
	}
	_, err := shm.GetImage(c.server.conn, root, x, y, w, h, math.MaxUint32, xproto.ImageFormatZPixmap, c.segment, 0).
		Reply()
	return c.memory, err
}

func (c *capturer) share(size int) bool {
	if c.server.need(extShm) != nil || !strings.HasPrefix(c.server.name(), "x11 :") {
		return false
	}
	if c.memory != nil {
		shm.Detach(c.server.conn, c.segment)
		c.release()
	}
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return false
	}
	c.memory, err = unix.SysvShmAttach(id, 0, 0)
	// Once marked for removal, the segment ends with its last user, even after a crash.
	_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil)
	if err != nil {
		return false
	}
	c.segment, err = shm.NewSegId(c.server.conn)
	return err == nil && shm.AttachChecked(c.server.conn, c.segment, uint32(id), false).Check() == nil
}

func (c *capturer) release() {
	if c.memory != nil {
		_ = unix.SysvShmDetach(c.memory) // fails only for memory that is not attached
		c.memory = nil
	}
}

func (c *capturer) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.release()
	c.unshared = true
}
