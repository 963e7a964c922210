//go:build linux

package linux

import (
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

const (
	// maxShownWidgets is more widgets than one page of an application shows.
	maxShownWidgets = 4096
	// firstQtNumber is the number of Qt's first object.
	firstQtNumber = 1 << 31
	// A table is numbered when it is first filled or shown, and its viewport when that is shown. So the
	// viewport lies a little before the table, or after it by at most the widgets shown in between.
	numbersBefore = 32
	numbersAfter  = 4096
	// numbersAtOnce keeps the usual search, which ends within a few numbers, short.
	numbersAtOnce = 64
)

// viewports finds the area of each of Qt's tables that holds its cell widgets and editors. Qt gives a table
// only cells as children, so a viewport is known only as an object that names the table as its parent.
type viewports struct {
	shownMu sync.Mutex
	shown   []atspi.Object // what has begun to show and has not been asked yet

	mu       sync.Mutex
	fillers  map[atspi.Object][]atspi.Object // by their parent
	searched map[atspi.Object]bool           // tables
	asked    map[atspi.Object]bool
}

// onShown takes an event. It never waits for a search, whose answers come in turn with the events.
func (v *viewports) onShown(o atspi.Object) {
	v.shownMu.Lock()
	defer v.shownMu.Unlock()
	v.shown = append(v.shown[max(0, len(v.shown)-maxShownWidgets+1):], o)
}

func (v *viewports) takeShown() []atspi.Object {
	v.shownMu.Lock()
	defer v.shownMu.Unlock()
	shown := v.shown
	v.shown = nil
	return shown
}

// of gives a table's viewport, or the null object. One that showed before Attach sent no event, so the objects
// numbered next to the table are asked. Failing that, it is found once something in it takes the focus.
func (v *viewports) of(r *reader, table *element) atspi.Object {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.fillers == nil {
		v.fillers = map[atspi.Object][]atspi.Object{}
		v.searched = map[atspi.Object]bool{}
		v.asked = map[atspi.Object]bool{}
	}
	if found := v.known(r, table); !found.Null() {
		return found
	}
	v.learn(r, append(v.takeShown(), aroundFocus(r)...))
	found := v.known(r, table)
	if v.searched[table.object] {
		return found
	}
	for batch := range slices.Chunk(neighbours(table.object), numbersAtOnce) {
		if !found.Null() || r.ctx.Err() != nil {
			break
		}
		v.learn(r, batch)
		found = v.known(r, table)
	}
	v.searched[table.object] = r.ctx.Err() == nil
	return found
}

// known tells the viewport from the table's other plain containers, which hold its scroll bars.
func (v *viewports) known(r *reader, table *element) atspi.Object {
	for _, o := range v.fillers[table.object] {
		if r.rect(r.ask(o, extentsIfAny)).Contains(table.Bounds.Center()) {
			return o
		}
	}
	return atspi.Object{}
}

// learn notes the parent of each plain container among some objects, which need not exist.
func (v *viewports) learn(r *reader, objects []atspi.Object) {
	if len(v.asked) > maxCached {
		clear(v.asked)
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o atspi.Object) bool { return v.asked[o] })
	var fillers []atspi.Object
	for i, kind := range askAll[int32](r, roleIfAny, objects, nil) {
		if nativeRole(kind) == nativeFiller {
			fillers = append(fillers, objects[i])
		}
	}
	owners := askAll[atspi.Object](r, parent, fillers, nil)
	kinds := askAll[int32](r, roleIfAny, slices.DeleteFunc(slices.Clone(owners), atspi.Object.Null), nil)
	if r.ctx.Err() != nil {
		return
	}
	for i, owner := range owners {
		if owner.Null() {
			continue
		}
		if nativeRole(kinds[0]).isTable() && !slices.Contains(v.fillers[owner], fillers[i]) {
			v.fillers[owner] = append(v.fillers[owner], fillers[i])
		}
		kinds = kinds[1:]
	}
	for _, o := range objects {
		v.asked[o] = true
	}
}

// aroundFocus gives the nearest ancestors of what last took the focus.
func aroundFocus(r *reader) (ancestors []atspi.Object) {
	const nesting = 4
	claims := r.focusClaims()
	if len(claims) == 0 {
		return nil
	}
	o := claims[len(claims)-1]
	for range nesting {
		o = now[atspi.Object](r, o, parent)
		if o.Null() {
			break
		}
		ancestors = append(ancestors, o)
	}
	return ancestors
}

// neighbours gives the objects that Qt numbered about when it did a given one.
func neighbours(o atspi.Object) (objects []atspi.Object) {
	folder, last := path.Split(string(o.Path))
	number, err := strconv.ParseInt(last, 10, 64)
	if err != nil {
		return nil
	}
	for n := max(number-numbersBefore, firstQtNumber); n <= number+numbersAfter; n++ {
		objects = append(objects, atspi.Object{Bus: o.Bus, Path: dbus.ObjectPath(folder + strconv.FormatInt(n, 10))})
	}
	return objects
}
