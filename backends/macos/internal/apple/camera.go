//go:build darwin || linux

package apple

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/reprise/reprise/backends"
)

// objectiveC has one binding of objc_msgSend for each shape of method. None returns a structure, which
// would need another entry point on Intel.
type objectiveC struct {
	PoolPush   func() uintptr                                     `symbol:"objc_autoreleasePoolPush"`
	PoolPop    func(pool uintptr)                                 `symbol:"objc_autoreleasePoolPop"`
	Class      func(name string) Ref                              `symbol:"objc_getClass"`
	Selector   func(name string) uintptr                          `symbol:"sel_registerName"`
	Get        func(self Ref, sel uintptr) Ref                    `symbol:"objc_msgSend"`
	GetUint32  func(self Ref, sel uintptr) uint32                 `symbol:"objc_msgSend"`
	Init2      func(self Ref, sel uintptr, a, b Ref) Ref          `symbol:"objc_msgSend"`
	SetSize    func(self Ref, sel uintptr, size uint64)           `symbol:"objc_msgSend"`
	SetBool    func(self Ref, sel uintptr, on bool)               `symbol:"objc_msgSend"`
	SetRect    func(self Ref, sel uintptr, rect cgRect)           `symbol:"objc_msgSend"`
	Begin      func(self Ref, sel uintptr, done *block)           `symbol:"objc_msgSend"`
	Begin2     func(self Ref, sel uintptr, a, b Ref, done *block) `symbol:"objc_msgSend"`
	StackBlock uintptr                                            `symbol:"_NSConcreteStackBlock"`
}

// block is a completion handler as a compiler lays it out on the stack. Whoever keeps it copies it.
type block struct {
	isa        uintptr
	flags, _   int32
	invoke     uintptr
	descriptor *blockDescriptor
	token      uintptr
}

type blockDescriptor struct {
	_, size   uint64
	signature *byte
	_         uintptr // the layout of what it captures, which is no object
}

var (
	// completion describes a block that takes a result and an NSError.
	completion = blockDescriptor{size: uint64(unsafe.Sizeof(block{})), signature: unsafe.StringData("v24@?0@8@16\x00")}

	onCompletion = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(b *block, result, failure Ref) {
			if handle, ok := handlers.LoadAndDelete(b.token); ok {
				handle.(func(Ref, Ref))(result, failure)
			}
		})
	})
)

// Camera takes pictures of the screen, one at a time: ScreenCaptureKit can hang when asked for two.
type Camera struct {
	// filters are kept because listing what can be captured is slower than capturing.
	filters map[Display]Ref
}

// Close releases what the camera keeps.
func (c *Camera) Close(sys *System) {
	for _, filter := range c.filters {
		sys.cf.CFRelease(filter)
	}
	c.filters = nil
}

func (c *Camera) filter(ctx context.Context, s *Scope, display Display) (Ref, error) {
	if filter := c.filters[display]; filter != 0 {
		return filter, nil
	}
	if s.objc.Class("SCScreenshotManager") == 0 {
		return 0, errors.New("taking pictures of the screen needs macOS 14 or later")
	}
	content, err := s.await(ctx, func(done *block) {
		s.objc.Begin(s.objc.Class("SCShareableContent"), s.objc.Selector("getShareableContentWithCompletionHandler:"),
			done)
	})
	if err != nil {
		return 0, err
	}
	for _, shared := range (Value{s.System, s.get(content, "displays")}).items() {
		if s.objc.GetUint32(shared.ref, s.objc.Selector("displayID")) != display.ID {
			continue
		}
		filter := s.objc.Init2(s.get(s.objc.Class("SCContentFilter"), "alloc"),
			s.objc.Selector("initWithDisplay:excludingWindows:"), shared.ref, s.array())
		if filter != 0 {
			if c.filters == nil {
				c.filters = map[Display]Ref{}
			}
			c.filters[display] = filter
			return filter, nil
		}
	}
	return 0, fmt.Errorf("display %d cannot be captured", display.ID)
}

// Shoot takes the part of an area that lies on one display, and draws it into a picture of the whole area.
func (c *Camera) Shoot(ctx context.Context, s *Scope, display Display, frame *backends.Frame) error {
	filter, err := c.filter(ctx, s, display)
	if err != nil {
		return err
	}
	part := frame.Area.Intersect(display.Bounds)
	source := part
	source.X = part.X - display.Bounds.X
	source.Y = part.Y - display.Bounds.Y
	config := s.own(s.get(s.objc.Class("SCStreamConfiguration"), "new"))
	s.objc.SetRect(config, s.objc.Selector("setSourceRect:"), toRect(source))
	s.objc.SetSize(config, s.objc.Selector("setWidth:"), uint64(part.W*display.Scale))
	s.objc.SetSize(config, s.objc.Selector("setHeight:"), uint64(part.H*display.Scale))
	s.objc.SetBool(config, s.objc.Selector("setShowsCursor:"), false)
	picture, err := s.await(ctx, func(done *block) {
		s.objc.Begin2(s.objc.Class("SCScreenshotManager"),
			s.objc.Selector("captureImageWithFilter:configuration:completionHandler:"), filter, config, done)
	})
	if err != nil {
		return err
	}
	return s.draw(frame.Image, frame.Pixels(part), picture)
}
