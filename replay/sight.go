package replay

import (
	"context"
	"errors"
	"hash/maphash"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// sight is the last screen read, and how long its parts have been as they are.
type sight struct {
	screen *target.Screen
	// stale is set once input has gone out since the screen was read.
	stale bool
	// meaning changes with anything but clocks, counters, focus, selection and what fields hold.
	meaning      uint64
	meaningSince time.Time
	places       map[backends.Ref]place
	layouts      map[backends.WindowID]layout
}

// layout is how many elements a window has, and since when. One that comes or goes may yet shift the others.
type layout struct {
	count int
	since time.Time
}

// place is where an element is, and since when.
type place struct {
	bounds backends.Rect
	since  time.Time
	// moves counts changes of place in quick succession.
	moves int
}

// Look returns the current screen, reading it again only when it may have changed.
func (d *Driver) Look(ctx context.Context) (*target.Screen, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	var serial uint64
	if current := d.sight.screen != nil && !d.sight.stale; current || d.backend.Kind() == backends.Tree {
		var err error
		if serial, err = d.backend.Serial(ctx); err != nil {
			return nil, err
		} else if current && serial == d.sight.screen.Serial {
			return d.sight.screen, nil
		}
	}
	since := time.Now()
	snapshot, err := d.backend.Snapshot(ctx, backends.Showing)
	if err != nil {
		return nil, err
	}
	if !d.unchangedSince(ctx, serial, snapshot) {
		since = time.Now()
	}
	d.sight.see(snapshot, since)
	return d.sight.screen, nil
}

// unchangedSince reports whether the application stood still all through a reading that began at a serial.
// That time then counts towards holding still. Only a tree's serial is cheap enough to ask for.
func (d *Driver) unchangedSince(ctx context.Context, serial uint64, s *backends.Snapshot) bool {
	if d.backend.Kind() != backends.Tree || s.Serial != serial {
		return false
	}
	now, err := d.backend.Serial(ctx)
	return err == nil && now == serial
}

var seed = maphash.MakeSeed()

func (v *sight) see(s *backends.Snapshot, now time.Time) {
	var h maphash.Hash
	h.SetSeed(seed)
	places := make(map[backends.Ref]place, len(s.Nodes))
	counts, fresh := map[backends.WindowID]int{}, map[backends.WindowID]bool{}
	for i := range s.Nodes {
		n := &s.Nodes[i]
		counts[n.Window]++
		maphash.WriteComparable(&h, n.Role)
		maphash.WriteComparable(&h, n.State&^(backends.Focused|backends.Selected))
		maphash.WriteComparable(&h, n.Rows)
		if n.Role == backends.RoleCell || !strings.ContainsAny(n.Name, "0123456789") {
			h.WriteString(n.Name)
		}
		p, known := v.places[n.Ref]
		if !known && v.screen != nil &&
			len(v.screen.Nodes) == len(s.Nodes) { // Some toolkits give an element a new handle at each reading.
			p, known = v.places[v.screen.Nodes[i].Ref], v.screen.Nodes[i].Bounds == n.Bounds
		}
		switch {
		case !known:
			fresh[n.Window] = true
			places[n.Ref] = place{n.Bounds, now, 0}
		case p.bounds == n.Bounds:
			places[n.Ref] = p
		case now.Sub(p.since) < afterMotion && !p.bounds.Empty():
			places[n.Ref] = place{n.Bounds, now, p.moves + 1}
		default:
			places[n.Ref] = place{n.Bounds, now, 0}
		}
	}
	layouts := map[backends.WindowID]layout{}
	for id, count := range counts {
		layouts[id] = v.layouts[id]
		if fresh[id] || layouts[id].count != count {
			layouts[id] = layout{count, now}
		}
	}
	if h.Sum64() != v.meaning {
		v.meaning = h.Sum64()
		v.meaningSince = now
	}
	v.screen = &target.Screen{Snapshot: s}
	v.stale = false
	v.places = places
	v.layouts = layouts
}

const (
	// oneFrame is how long a new layout must last to be believed. Toolkits lay out at 60 Hz.
	oneFrame = 17 * time.Millisecond
	// afterMotion is how long an element that was seen moving must hold still.
	afterMotion = 150 * time.Millisecond
)

// stillAt is when an element will have held still for long enough, if nothing changes.
func (v *sight) stillAt(n *backends.Node) time.Time {
	p := v.places[n.Ref]
	if p.moves > 0 {
		return p.since.Add(afterMotion)
	}
	if since := v.layouts[n.Window].since; since.After(p.since) {
		return since.Add(oneFrame)
	}
	return p.since.Add(oneFrame)
}

// errScrolled asks for another look, since the screen was just scrolled.
var errScrolled = errors.New("the list does not scroll to the row")

// resolve finds a target, reading lists in full and scrolling them where it must.
func (d *Driver) resolve(ctx context.Context, screen *target.Screen, t *bundles.Target) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, columnLimit)
	defer cancel()
	if err := d.spot(ctx, screen, t); err != nil {
		return -1, err
	}
	for {
		i, err := target.Resolve(screen, t, d.values)
		var unread target.Unread
		var beyond target.OutOfView
		var mismatch target.Mismatch
		switch {
		case errors.As(err, &unread):
			cells, err := d.backend.Column(ctx, unread.Table, unread.Column)
			if err != nil {
				return -1, err
			}
			screen.Columns = append(
				screen.Columns,
				target.Column{Table: unread.Table, Index: unread.Column, Cells: cells},
			)
		case errors.As(err, &beyond):
			return -1, d.reveal(ctx, beyond.Table, beyond.Row)
		case errors.As(err, &mismatch):
			if found, err := d.seek(ctx, screen, mismatch); err != nil {
				return -1, err
			} else if !found {
				return -1, notFound(screen, mismatch, d.values)
			}
		default:
			return i, err
		}
	}
}

func (d *Driver) reveal(ctx context.Context, ref backends.Ref, row int) error {
	d.sight.stale = true
	if err := d.backend.Reveal(ctx, ref, row); err != nil {
		return err
	}
	return errScrolled
}
