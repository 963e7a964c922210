package teach

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

// picturing is a look whose tree has been read. It joins the timeline before done is closed.
type picturing struct {
	read time.Time
	done chan struct{}
}

// watch keeps the latest look current. It returns when the application closes.
func (r *recorder) watch(ctx context.Context) {
	for ctx.Err() == nil {
		err := r.Backend.Wait(ctx, r.latest().screen.Serial)
		if err == nil {
			err = r.look(ctx)
		}
		if errors.Is(err, backends.ErrClosed) {
			return
		}
		if err != nil { // The tree changed under the read, or the application is busy.
			select {
			case <-ctx.Done():
			case <-time.After(20 * time.Millisecond):
			}
		}
	}
}

func (r *recorder) latest() *look {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.looks) == 0 {
		return nil
	}
	return r.looks[len(r.looks)-1]
}

// look reads the screen, unless it has not changed.
func (r *recorder) look(ctx context.Context) error {
	return r.read(ctx, false)
}

// read is look. With afresh set it does not go by the serial, which lags while a busy machine delivers a tree's events.
func (r *recorder) read(ctx context.Context, afresh bool) error {
	r.reading.Lock()
	defer r.reading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	if last := r.latest(); last != nil && !afresh {
		if serial, err := r.Backend.Serial(ctx); err != nil || serial == last.screen.Serial {
			return err
		}
	}
	start := time.Now()
	snapshot, err := r.Backend.Snapshot(ctx, backends.Showing)
	if err != nil {
		return err
	}
	l := &look{span: span{start, time.Now()}, screen: &target.Screen{Snapshot: snapshot}}
	pending := &picturing{l.end, make(chan struct{})}
	r.picturing.Store(pending)
	defer close(pending.done)
	if l.frame, err = r.picture(ctx, snapshot.Bounds()); err != nil {
		return err
	}
	l.unlisted = r.unlistedFocus(ctx, snapshot)
	r.add(l)
	return nil
}

// unlistedFocus reads the field with the focus when a tree does not list it. That may cost a second
// reading of the screen, so it is done only while the person types.
func (r *recorder) unlistedFocus(ctx context.Context, s *backends.Snapshot) *glimpse {
	r.mu.Lock()
	typing := len(r.events) > 0 && edits(r.events[len(r.events)-1].Event)
	r.mu.Unlock()
	if !typing || r.Backend.Kind() != backends.Tree ||
		slices.ContainsFunc(s.Nodes, func(n backends.Node) bool { return n.Is(backends.Focused) }) {
		return nil
	}
	start := time.Now()
	n, err := r.Backend.Focused(ctx)
	if err != nil || n.Role != backends.RoleTextbox || s.Find(n.Ref) >= 0 {
		return nil
	}
	n.State |= backends.Focused
	return &glimpse{span{start, time.Now()}, n}
}

// picture takes a picture, from the backend's film where it has one, so that the next look is not held up.
func (r *recorder) picture(ctx context.Context, area backends.Rect) (func() (image.Image, error), error) {
	if filmer, ok := r.Backend.(backends.Filmer); ok {
		if still := filmer.Still(); still != nil {
			return func() (image.Image, error) { return jpeg.Decode(bytes.NewReader(still())) }, nil
		}
	}
	if area.Empty() {
		return nil, nil
	}
	frame, err := r.Backend.Capture(ctx, area)
	return func() (image.Image, error) { return frame.Image, nil }, err
}

// add appends a look, and forgets an older one that only a clock or an animation brought about.
func (r *recorder) add(l *look) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.looks = append(r.looks, l)
	old := len(r.looks) - 1 - recentLooks
	if old < 1 {
		return
	}
	r.looks[old].frame = nil
	idle := len(r.events) == 0 || r.looks[old-1].start.After(r.events[len(r.events)-1].Time.Add(valueLag))
	if idle && !r.looks[old].kept && sameShape(r.looks[old], r.looks[old-1]) {
		r.looks = slices.Delete(r.looks, old, old+1)
	}
}

// keep encodes a look's picture, off the path of the person's input.
func (r *recorder) keep(l *look) {
	frame := l.frame
	if l.kept || frame == nil {
		return
	}
	l.kept = true
	r.encoding.Go(func() {
		var b bytes.Buffer
		if picture, err := frame(); err == nil &&
			(&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, picture) == nil {
			l.picture = b.Bytes()
		}
	})
}

// awaitPicture waits for a look whose tree was read before a moment and whose picture is still being taken.
func (r *recorder) awaitPicture(moment time.Time) {
	if pending := r.picturing.Load(); pending != nil && !pending.read.After(moment) {
		<-pending.done
	}
}

// glimpse reads the focused element, which is quick enough to follow a typist where a look is not.
func (r *recorder) glimpse(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, glimpseLimit)
	defer cancel()
	start := time.Now()
	if n, err := r.Backend.Focused(ctx); err == nil {
		n.State |= backends.Focused
		r.glimpses = append(r.glimpses, glimpse{span{start, time.Now()}, n})
	}
}
