package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/internal/watch"
)

const (
	// trusted is the least time for which a page that reports no change is believed. Some changes, such
	// as those in a closed shadow tree, show only in a reading.
	trustTime = time.Second
	// settling is the pause before reading again a page that changed under a reading.
	retryPause = 10 * time.Millisecond
)

var (
	errLoading = errors.New("the page is still loading")
	errBlocked = errors.New("a dialog has opened")
)

// changedUnder reports whether an error comes from a page that navigated or lost a frame meanwhile.
func changedUnder(err error) bool {
	var refused *cdproto.Error
	return errors.Is(err, errLoading) || errors.Is(err, errBlocked) || errors.Is(err, backends.ErrGone) ||
		errors.As(err, &refused)
}

// pageReader reads the front tab, and keeps the last reading for as long as the page reports no change.
type pageReader struct {
	tabs     *tabSet
	recorder *recorder
	serial   *watch.Watcher[*reading]

	mu sync.Mutex
	// latest is the last reading of a page, and stale is set when its probes may not tell that it is out of date.
	latest *reading
	stale  bool
	// shown is the last reading that is like the last snapshot given out.
	shown *reading
}

func (p *pageReader) current(ctx context.Context) (*reading, error) {
	r, _, err := p.serial.Current(ctx)
	return r, err
}

func (p *pageReader) lastReading() *reading {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latest
}

func (p *pageReader) noteShown(r *reading) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setShown(r)
}

// tellShown tells the frames of the last snapshot, which may be from before a recording began.
func (p *pageReader) tellShown() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setShown(p.shown)
}

func (p *pageReader) setShown(r *reading) {
	before := cmp.Or(p.shown, r)
	p.shown = r
	if r == nil || !p.recorder.recording() {
		return
	}
	for _, w := range before.worlds { // A tab that has gone behind holds its next press, whatever that is on.
		if _, inFront := r.probes[w.frame]; !inFront {
			w.run("reprise.shownAt(-1)")
		}
	}
	// A frame holds a press on anything newer than this.
	for _, w := range r.worlds {
		w.run(fmt.Sprintf("reprise.shownAt(%d)", r.probes[w.frame].Changes))
	}
}

// invalidate makes the next reading a full one.
func (p *pageReader) invalidate() {
	p.mu.Lock()
	p.stale = true
	p.mu.Unlock()
	p.serial.Invalidate()
}

// wait returns once the serial exceeds after, and waits through a page's loading.
func (p *pageReader) wait(ctx context.Context, after uint64) error {
	for {
		if err := p.serial.Wait(ctx, after); !errors.Is(err, errLoading) {
			return err
		}
	}
}

func (p *pageReader) untilReadable(ctx context.Context) error {
	for {
		if _, err := p.serial.Serial(ctx); !errors.Is(err, errLoading) {
			return err
		}
	}
}

// read gives the front tab as it is now. A document that is only partly there is no reading.
func (p *pageReader) read(ctx context.Context) (*reading, error) {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		r, err := p.readOnce(ctx)
		if !changedUnder(err) {
			return r, err
		}
		if attempt == attempts {
			return nil, errLoading
		}
		if !errors.Is(err, errBlocked) {
			time.Sleep(retryPause)
		}
	}
}

func (p *pageReader) readOnce(ctx context.Context) (*reading, error) {
	t, err := p.tabs.front()
	if err != nil {
		return nil, err
	}
	if r := p.underDialog(t); r != nil {
		return r, nil
	}
	ctx, done := p.tabs.unblocked(ctx, t)
	defer done()
	p.mu.Lock()
	last := p.latest
	stale := p.stale

	p.stale = false
	p.mu.Unlock()
	r := &reading{tab: t, worlds: p.tabs.worlds(t)}
	script := fmt.Sprintf("globalThis.reprise?.probe(%t) ?? {loading: true}", p.recorder.recording())
	r.probes, err = evaluateAll[probe](ctx, r.worlds, script)
	r.at = time.Now() // The tree that is read next holds every change until now.
	switch main, ok := r.probes[t.root]; {
	case err != nil:
	case !ok || main.Loading || p.tabs.isLeaving(t):
		err = errLoading
	case !stale && p.stillTrue(last, r):
		return last, nil
	default:
		// The page is told that it has the focus wherever the browser is. Telling a tab that has no page yet crashes it.
		t.focus.Do(func() {
			focused := emulation.SetFocusEmulationEnabledParams{Enabled: true}
			devtools.Start(t.Session, emulation.SetFocusEmulationEnabled, focused)
		})
		err = p.readTree(ctx, r)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.stale = p.stale || stale
		return nil, err
	}
	r.took = time.Since(r.at)
	p.latest = r
	if p.shown != nil && sameReading(p.shown, r) {
		p.setShown(r)
	}
	return r, nil
}

// stillTrue reports whether an earlier reading can stand for one of which only the probes are known.
func (p *pageReader) stillTrue(last, now *reading) bool {
	if last == nil || last.tab != now.tab || !maps.Equal(last.probes, now.probes) {
		return false
	}
	// A page that is slow to read spends at most a tenth of its time being read.
	return p.tabs.sameDocuments(last) && time.Since(last.at) < max(trustTime, 10*last.took)
}

func (p *pageReader) readTree(ctx context.Context, r *reading) error {
	r.frames = map[cdp.FrameID]*frame{}
	r.elements = map[backends.Ref]element{}
	r.tables = map[backends.Ref][]*outline.Item{}
	r.uncounted = map[backends.Ref]bool{}
	w := &walk{reading: r, ctx: ctx, tabs: p.tabs, layouts: map[*session]map[cdp.FrameID]*layout{}}
	main := r.probes[r.tab.root]
	viewport := backends.Rect{W: main.Width, H: main.Height}
	f, top, err := w.open(r.tab.session, r.tab.root, backends.Point{})
	if err != nil {
		return err
	}
	w.bars = f.bars(viewport)
	root := &outline.Item{
		Node: backends.Node{
			Ref:    f.ref(top.Node),
			Window: r.tab.window,
			Role:   backends.RoleWindow,
			Name:   top.Name.String(),
			Bounds: viewport,
		},
	}
	root.Children = append(w.children(f, top, within{clip: viewport}), w.escaped...)
	r.elements[root.Ref] = element{f, top.Node}
	for id, probe := range r.probes {
		if probe.Objection != "" && r.frames[id] != nil {
			root.Children = append(root.Children, objection(f, probe.Objection))
			break
		}
	}
	r.Windows = []backends.Window{windowOf(root, backends.MainWindow)}
	r.Windows[0].Address = f.text(int64(f.DocumentURL))
	outline.Fill(&r.Snapshot, []*outline.Item{root})
	return w.err
}

// underDialog gives a tab's reading while a dialog is open, or else nil. The page cannot be read then,
// so it stays as it was last seen.
func (p *pageReader) underDialog(t *tab) *reading {
	d := p.tabs.dialogOf(t)
	if d == nil {
		return nil
	}
	r := reading{tab: t}
	if last := p.lastReading(); last != nil && last.tab == t {
		r = *last
	}
	r.Nodes = slices.Clone(r.Nodes)
	for i := range r.Nodes {
		r.Nodes[i].State &^= backends.Focused
	}
	root := d.outline()
	r.Windows = append(slices.Clone(r.Windows), windowOf(root, backends.DialogWindow))
	outline.Fill(&r.Snapshot, []*outline.Item{root})
	return &r
}

// readField asks a text box of the last reading itself, since typing reads one after each few keys.
// It reports false when only a new reading can tell.
func (p *pageReader) readField(ctx context.Context, ref backends.Ref) (n backends.Node, ok bool) {
	r := p.lastReading()
	if t, _ := p.tabs.front(); r == nil || r.tab != t || !p.tabs.sameDocuments(r) {
		return n, false
	}
	i := r.Find(ref)
	e := r.elements[ref]
	if i < 0 || r.Nodes[i].Role != backends.RoleTextbox {
		return n, false
	}
	ctx, done := p.tabs.unblocked(ctx, r.tab)
	defer done()
	if ctx.Err() != nil {
		return n, false
	}
	field, err := callOn[*struct {
		Value   string     `json:"value"`
		Focused bool       `json:"focused"`
		Box     [4]float64 `json:"box"`
	}](ctx, e, `function () {
		if (!this.matches("input:read-write, textarea:read-write") || !this.checkVisibility()) return null;
		const box = this.getBoundingClientRect();
		return {value: this.type === "password" ? "" : this.value, focused: this.matches(":focus"), box: [box.x, box.y, box.width, box.height]};
	}`)
	if err != nil || field == nil {
		return n, false
	}
	n, origin := r.Nodes[i], e.frame.origin
	n.Parent = -1
	n.Value = field.Value
	n.State = n.State&^(backends.Focused|backends.Disabled) | backends.Editable
	n.Bounds = rectOf(field.Box[0]+float64(origin.X), field.Box[1]+float64(origin.Y), field.Box[2], field.Box[3])
	if field.Focused {
		n.State |= backends.Focused
	}
	return n, true
}

// scale is how many pixels make a CSS pixel. A page that opened with a dialog has not been read yet.
func (p *pageReader) scale(ctx context.Context) (scale float64, err error) {
	r := p.lastReading()
	if r == nil {
		if r, err = p.current(ctx); err != nil {
			return 0, err
		}
	}
	return cmp.Or(r.probes[r.tab.root].Scale, 1), nil
}

// readHidden reads a field that the page still holds and does not show, such as one on another tab.
func readHidden(ctx context.Context, r *reading, ref backends.Ref) (backends.Node, error) {
	var document int
	var id cdp.BackendNodeID
	_, _ = fmt.Sscanf(string(ref), "%d.%d", &document, &id) // Any other handle matches no frame.
	for _, f := range r.frames {
		if _, held := f.nodes[id]; !held || f.document != document ||
			!slices.Contains([]string{"INPUT", "TEXTAREA", "SELECT"}, f.tag(id)) {
			continue
		}
		field, err := callOn[struct {
			Role    backends.Role `json:"role"`
			Value   string        `json:"value"`
			Checked bool          `json:"checked"`
		}](ctx, element{f, id}, `function () {
			if (this.type === "checkbox" || this.type === "radio") return {role: this.type, checked: this.checked};
			if (this.selectedOptions) return {role: "combobox", value: this.selectedOptions[0]?.label};
			return {role: "textbox", value: this.type === "password" ? "" : this.value};
		}`)
		n := backends.Node{
			Ref:    ref,
			Parent: -1,
			Window: r.tab.window,
			Role:   field.Role,
			Value:  field.Value,
			State:  backends.Hidden,
		}
		if field.Checked {
			n.State |= backends.Checked
		}
		return n, err
	}
	return backends.Node{}, backends.ErrGone
}
