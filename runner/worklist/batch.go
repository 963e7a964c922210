package worklist

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// mostEarlierLists bounds how many lists of an earlier release are searched for a file's rows, since each takes a
// pass over the file.
const mostEarlierLists = 30

// Placing finds out which batch a list is, and so which of its rows are finished.
type Placing struct {
	Runner *runner.Runner
	List   *List
	// Template is what each item is run with. Its Write.Again says that the list is a new one, whatever rows it has.
	Template runner.Item
	// Queued says that workers will run the rows.
	Queued bool

	inquiry *runner.Inquiry
	// file is the list as a batch of its own, and keys are its rows' in the ledger.
	file *runner.Batch
	keys []rowKey
	// batches are the task's, the latest first.
	batches []*runner.Batch
	// attempted has every key in the ledger, or is nil.
	attempted *keySet
	// batch is the one that was found.
	batch *runner.Batch
}

// Place gives the list its batch's name. The error may be an *OverlapError, a *ReshapedError or an *UnfinishedError.
func (p *Placing) Place(ctx context.Context) error {
	if !p.Template.Bundle.Flow.Writes() {
		return nil
	}
	p.inquiry = p.Runner.Inquire()
	defer p.inquiry.Close()
	if err := p.read(ctx); err != nil {
		return err
	}
	if err := p.readAttempted(ctx); err != nil {
		return err
	}
	batch, err := p.choose(ctx)
	if err != nil {
		return err
	}
	p.batch = batch
	p.List.Name = batch.Name
	return p.findInEarlierShapes(ctx)
}

// Store remembers the batch with the file's rows. It comes before any of them is entered.
func (p *Placing) Store(ctx context.Context) error {
	b := p.batch
	if b == nil {
		return nil
	}
	if err := p.storeKeys(ctx); err != nil {
		return err
	}
	if shape := p.file.Shapes[0]; !slices.ContainsFunc(
		b.Shapes,
		func(s []string) bool { return slices.Equal(s, shape) },
	) {
		b.Shapes = append(b.Shapes, shape)
	}
	b.Task.Effects = cmp.Or(p.file.Task.Effects, b.Task.Effects)
	b.Path = p.file.Path
	b.Content = p.file.Content
	b.Updated = time.Now()
	b.Queued = b.Queued || p.Queued
	b.Finished = false
	return p.Runner.Store.PutBatch(ctx, b)
}

// storeKeys adds to the batch the keys that it has not had, and lets go of the file's.
func (p *Placing) storeKeys(ctx context.Context) error {
	keys := p.keys
	p.keys = nil
	p.attempted = nil
	if p.batch.Content == p.file.Content {
		return nil
	}
	known, err := p.storedKeys(ctx, p.batch)
	if err != nil {
		return err
	}
	return p.Runner.Store.AddRowKeys(ctx, p.batch, known.lacking(keys))
}

func (p *Placing) storedKeys(ctx context.Context, b *runner.Batch) (keySet, error) {
	return readKeySet(p.List.Len(), func(each func(string) error) error {
		return p.Runner.Store.RowKeys(ctx, b, each)
	})
}

// longList is the length from which reading all of the ledger's keys pays. Asking about one row costs as much as
// reading about a hundred.
const longList = 1000

// readAttempted reads the ledger's keys for a long list, unless an earlier release has given its rows others.
func (p *Placing) readAttempted(ctx context.Context) error {
	durable, ok := p.Runner.Store.(ledger.Durable)
	if !ok || p.List.Len() < longList {
		return nil
	}
	origins, err := durable.Origins(ctx)
	if err != nil || slices.ContainsFunc(origins, p.file.Task.SameTask) {
		return err
	}
	attempted, err := readKeySet(
		0,
		func(each func(string) error) error { return p.Runner.Store.AttemptKeys(ctx, each) },
	)
	p.attempted = &attempted
	return err
}

// untried reports whether the ledger certainly has no attempt at an item. It serves until the batch is stored.
func (p *Placing) untried(item int) bool {
	_, earlier := p.List.earlier[item]
	return p.attempted != nil && !earlier && !p.attempted.has(p.keys[item])
}

// Gone gives the numbers of the finished rows that the runner's database lacks.
func (p *Placing) Gone(ctx context.Context) (rows []int, _ error) {
	if p.batch == nil {
		return nil, nil
	}
	inquiry := p.Runner.Inquire()
	defer inquiry.Close()
	for i := range p.List.Len() {
		item := p.List.Item(i)
		gone, err := inquiry.Gone(ctx, request(p.Template, item))
		if err != nil {
			return nil, err
		}
		if gone {
			rows = append(rows, p.List.Number(item))
		}
	}
	return rows, nil
}

// finish notes that the batch has no row left to do.
func (p *Placing) finish(ctx context.Context) error {
	if p.batch == nil {
		return nil
	}
	p.batch.Finished = true
	return p.Runner.Store.PutBatch(ctx, p.batch)
}

func (p *Placing) read(ctx context.Context) error {
	path, err := filepath.Abs(p.List.Path)
	if err != nil {
		return err
	}
	first := p.inquiry.Write(request(p.Template, p.List.Item(0)))
	p.file = &runner.Batch{Task: ledger.Origin{Label: first.Label}, Path: path, Shapes: [][]string{p.shape(first)}}
	if first.Contract != nil {
		p.file.Task.Effects = first.Contract.EffectsDigest()
	}
	p.keys = make([]rowKey, p.List.Len())
	for i := range p.keys {
		keys, err := p.keysOf(ctx, request(p.Template, p.List.Item(i)))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		p.keys[i] = keys[0]
	}
	p.file.Content = newKeySet(slices.Clone(p.keys)).digest()
	all, err := p.Runner.Store.Batches(ctx)
	p.batches = slices.DeleteFunc(all, func(b *runner.Batch) bool { return !b.Task.SameTask(p.file.Task) })
	return err
}

// keysOf lists the keys that an item may have in the ledger. A new attempt gets the first.
func (p *Placing) keysOf(ctx context.Context, item runner.Item) ([]rowKey, error) {
	texts, err := p.inquiry.Keys(ctx, item)
	if err != nil {
		return nil, err
	}
	keys := make([]rowKey, len(texts))
	for i, text := range texts {
		if keys[i], err = parseRowKey(text); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// shape lists the parameters by which a write is known, with the fields of its lists.
func (p *Placing) shape(w verifier.Write) []string {
	names := slices.Collect(maps.Keys(w.Params.Values))
	for list, fields := range p.Template.Bundle.Flow.Lists() {
		names = append(append(names, list), fields...)
	}
	return slices.Sorted(slices.Values(names))
}

func (p *Placing) named(name string) *runner.Batch {
	if i := slices.IndexFunc(p.batches, func(b *runner.Batch) bool { return b.Name == name }); i >= 0 {
		return p.batches[i]
	}
	return nil
}

// fresh is a new batch with a name, or with the first like it that is free.
func (p *Placing) fresh(name string) *runner.Batch {
	b := &runner.Batch{Name: name, Task: p.file.Task, Again: p.Template.Write.Again}
	for n := 2; p.named(b.Name) != nil; n++ {
		b.Name = fmt.Sprintf("%s-%d", name, n)
	}
	return b
}

// inSamePlace gives the last batch whose file was where this one is, in any format, or nil. An earlier release knew
// a list by its name alone.
func (p *Placing) inSamePlace() *runner.Batch {
	place := func(path string) string { return strings.ToLower(strings.TrimSuffix(path, filepath.Ext(path))) }
	for _, b := range p.batches {
		if place(b.Path) == place(p.file.Path) || b.Path == "" && b.Name == p.List.Name {
			return b
		}
	}
	return nil
}

func (p *Placing) choose(ctx context.Context) (*runner.Batch, error) {
	here := p.inSamePlace()
	if p.List.named {
		here = p.named(p.List.Name)
	}
	same := here != nil && here.Content == p.file.Content
	switch again := p.Template.Write.Again; {
	case again && same && here.Again && !here.Finished:
		return nil, &UnfinishedError{here}
	case again, here == nil && p.List.named:
		return p.fresh(p.List.Name), nil
	case same && (p.List.named || here.Finished || here == p.batches[0]):
		return here, nil
	case same:
		return here, p.checkLaterBatches(ctx, here)
	}
	return p.chooseByRows(ctx, here)
}

// chooseByRows gives the batch for a file that is not as it last was. Here is the one in its place, or nil.
func (p *Placing) chooseByRows(ctx context.Context, here *runner.Batch) (*runner.Batch, error) {
	var own overlap
	var err error
	if here != nil {
		if own, err = p.compare(ctx, here); err != nil {
			return nil, err
		}
	}
	switch {
	case own.lost > 0 && own.lostParam != "":
		return nil, &ReshapedError{here, own.lostParam}
	case p.List.named:
		return here, nil
	case own.lost > 0 && own.shared > 0:
		return nil, p.refusal(ctx, here)
	case own.lost > 0:
		own.had = nil // The file is not that batch, so none of its rows is accounted for.
	}
	if err := p.checkOthers(ctx, p.searched(), here, own); err != nil {
		return nil, err
	}
	if here == nil || own.lost > 0 || here.Queued && own.shared == 0 {
		return p.fresh(p.List.Name), nil
	}
	return here, nil
}

// searched lists the batches in which the file's rows are looked for.
func (p *Placing) searched() []*runner.Batch {
	earlier := 0
	return slices.DeleteFunc(slices.Clone(p.batches), func(b *runner.Batch) bool {
		if b.KeyedByOrigin {
			earlier++
		}
		return b.KeyedByOrigin && earlier > mostEarlierLists && b.Name != p.List.Name
	})
}

// checkLaterBatches refuses a file that is as it was, if another list has since entered rows that it had left to do.
func (p *Placing) checkLaterBatches(ctx context.Context, here *runner.Batch) error {
	own, err := p.compare(ctx, here)
	if err != nil {
		return err
	}
	return p.checkOthers(ctx, p.batches[:slices.Index(p.batches, here)], here, own)
}

// checkOthers refuses a file with a row that one of some batches has begun. The file's own batch accounts for the rows
// that it has begun too, and for those that it had when it last ran, unless the other has run since.
func (p *Placing) checkOthers(ctx context.Context, batches []*runner.Batch, here *runner.Batch, own overlap) error {
	for _, b := range batches {
		if b == here {
			continue
		}
		other, err := p.compare(ctx, b)
		if err != nil {
			return err
		}
		accounted := own.had
		if accounted != nil && b.Updated.After(here.Updated) {
			accounted = own.begun
		}
		if len(other.begunBesides(accounted)) > 0 {
			return p.refusal(ctx, here)
		}
	}
	return nil
}

// refusal gives the *OverlapError for a file that has begun rows. It names the batch that the file most likely is,
// and the rows that going on with that one would enter a second time.
func (p *Placing) refusal(ctx context.Context, here *runner.Batch) error {
	var overlaps []overlap
	for _, b := range p.searched() {
		o, err := p.compare(ctx, b)
		if err != nil {
			return err
		}
		if o.shared > 0 {
			overlaps = append(overlaps, o)
		}
	}
	if len(overlaps) == 0 {
		return ledger.ErrConflict // A write was released meanwhile.
	}
	likeness := func(o overlap) int {
		if o.batch == here && o.lost == 0 {
			return p.List.Len() + 1
		}
		return o.shared
	}
	best := slices.MaxFunc(overlaps, func(a, b overlap) int { return cmp.Compare(likeness(a), likeness(b)) })
	e := &OverlapError{Batch: best.batch, Shared: best.shared, Of: p.List.Len(), Lost: best.lost}
	for _, o := range overlaps {
		for _, i := range o.begunBesides(best.begun) {
			e.Other = cmp.Or(e.Other, o.batch)
			e.Elsewhere = append(e.Elsewhere, p.List.Number(p.List.Item(i)))
		}
	}
	slices.Sort(e.Elsewhere)
	e.Elsewhere = slices.Compact(e.Elsewhere)
	return e
}

// overlap is how a file compares with a batch.
type overlap struct {
	batch *runner.Batch
	// had and begun say, for each of the file's items, whether the batch has had it and has sent or queued it.
	had, begun []bool
	// shared counts those that it has begun, and lost the begun ones that the file lacks.
	shared, lost int
	// lostParam is one that its rows had and the flow no longer has, or "".
	lostParam string
}

// begunBesides lists the positions of the items that the batch has begun, apart from some. Those may be nil.
func (o overlap) begunBesides(except []bool) (items []int) {
	for i, begun := range o.begun {
		if begun && (except == nil || !except[i]) {
			items = append(items, i)
		}
	}
	return items
}

// compare counts what is lost only where that matters.
func (p *Placing) compare(ctx context.Context, b *runner.Batch) (o overlap, err error) {
	stored, err := p.storedKeys(ctx, b)
	if err != nil {
		return o, err
	}
	inFile := make([]bool, len(stored))
	o = overlap{batch: b, had: make([]bool, p.List.Len()), begun: make([]bool, p.List.Len()), lostParam: p.lostParam(b)}
	err = p.eachKey(ctx, b, func(i int, key rowKey) error {
		at, found := stored.find(key)
		if !found || inFile[at] {
			return nil
		}
		inFile[at] = true
		o.had[i] = true
		begun, err := p.begun(ctx, b, key)
		if (begun || b.Queued) && !o.begun[i] {
			o.begun[i] = true
			o.shared++
		}
		return err
	})
	if err != nil || o.shared == 0 && b != p.inSamePlace() && b.Name != p.List.Name {
		return o, err
	}
	o.lost, err = p.countLost(ctx, b, stored, inFile)
	return o, err
}

// countLost counts those of a batch's rows that it has begun, and that are not in the file.
func (p *Placing) countLost(ctx context.Context, b *runner.Batch, stored keySet, inFile []bool) (lost int, _ error) {
	for i, key := range stored {
		if inFile[i] {
			continue
		}
		begun, err := p.begun(ctx, b, key)
		if err != nil {
			return 0, err
		}
		if begun {
			lost++
		}
	}
	return lost, nil
}

func (p *Placing) lostParam(b *runner.Batch) string {
	for _, name := range slices.Concat(b.Shapes...) {
		if _, declared := p.Template.Bundle.Flow.Params[name]; !declared {
			return name
		}
	}
	return ""
}

// begun reports whether a batch has sent the save of the row with a key.
func (p *Placing) begun(ctx context.Context, b *runner.Batch, key rowKey) (bool, error) {
	if p.attempted != nil && !p.attempted.has(key) {
		return false, nil
	}
	sent := []ledger.State{ledger.Sending, ledger.Done, ledger.Held}
	entries, err := p.Runner.Store.Entries(ctx, ledger.Filter{Key: key.String(), States: sent})
	return slices.ContainsFunc(
		entries,
		func(e *ledger.Entry) bool { return e.KeyedByOrigin() || e.List == b.Name },
	), err
}

// earlierShapes lists a batch's sets of parameters that lack some of the flow's.
func (p *Placing) earlierShapes(b *runner.Batch) [][]string {
	flow := &p.Template.Bundle.Flow
	return slices.DeleteFunc(slices.Clone(b.Shapes), func(shape []string) bool {
		return !slices.ContainsFunc(p.file.Shapes[0], func(name string) bool {
			unknown := flow.Params[name].List != "" && b.KeyedByOrigin // A run names a list, and not its fields.
			return !unknown && !slices.Contains(shape, name)
		})
	})
}

// eachKey yields each key that each of the file's items may have in a batch.
func (p *Placing) eachKey(ctx context.Context, b *runner.Batch, yield func(item int, key rowKey) error) error {
	for _, shape := range append([][]string{nil}, p.earlierShapes(b)...) {
		equal := equalRows{placing: p, batch: b.Name, shape: shape, seen: map[rowKey]int32{}}
		for i := range p.List.Len() {
			keys := p.keys[i : i+1]
			if shape != nil || b.KeyedByOrigin {
				var err error
				if keys, err = equal.nextKeys(ctx, i); err != nil {
					return err
				}
			}
			for _, key := range keys {
				if err := yield(i, key); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// findInEarlierShapes finds the items that were begun before the flow gained a parameter, and has them keep the keys
// that they had.
func (p *Placing) findInEarlierShapes(ctx context.Context) error {
	p.List.earlier = map[int]earlierKey{}
	for _, shape := range p.earlierShapes(p.batch) {
		equal := equalRows{placing: p, batch: p.batch.Name, shape: shape, seen: map[rowKey]int32{}}
		for i := range p.List.Len() {
			found, err := p.inquiry.Begun(ctx, request(p.Template, p.List.Item(i)))
			if err != nil {
				return err
			}
			if found {
				continue
			}
			item, err := equal.next(ctx, i)
			if err != nil {
				return err
			}
			if found, err = p.inquiry.Begun(ctx, item); err != nil {
				return err
			}
			if found {
				p.List.earlier[i] = earlierKey{item.Write.Key, shape}
			}
		}
	}
	return nil
}

// equalRows numbers the items that are equal in some parameters, or with none named in all.
type equalRows struct {
	placing *Placing
	batch   string
	shape   []string
	seen    map[rowKey]int32
}

// next gives the item at a position as the batch would know it.
func (e equalRows) next(ctx context.Context, i int) (runner.Item, error) {
	item := request(e.placing.Template, e.placing.List.Item(i))
	item.Write.KnownBy = e.shape
	item.Write.Key = verifier.RowKey(e.batch, 1)
	keys, err := e.placing.keysOf(ctx, item)
	if err != nil {
		return item, err
	}
	key := keys[0]
	e.seen[key]++
	item.Write.Key = verifier.RowKey(e.batch, int(e.seen[key]))
	return item, nil
}

// nextKeys is next, and gives the keys that the item may have.
func (e equalRows) nextKeys(ctx context.Context, i int) ([]rowKey, error) {
	item, err := e.next(ctx, i)
	if err != nil {
		return nil, err
	}
	return e.placing.keysOf(ctx, item)
}
