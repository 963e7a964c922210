package worklist

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/worklist/table"
)

// Load reads a file and checks every value in it. The error lists the first few faults.
func Load(ctx context.Context, path string, flow *bundles.Flow, o Options) (*List, error) {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if strings.HasSuffix(stem, resultsMark) && o.Batch == "" {
		const advice = "correct and run the list itself"
		return nil, fmt.Errorf("%s is a results file; %s", path, advice)
	}
	l := newLayout(flow, o)
	if err := l.checkOptions(); err != nil {
		return nil, err
	}
	t, err := l.read(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := l.checkTable(t, path); err != nil {
		return nil, err
	}
	list := &List{Name: cmp.Or(o.Batch, strings.ToLower(stem)), Path: path, Table: t, named: o.Batch != ""}
	var found faults
	list.Notes = slices.Concat(keepRecords(ctx, t, o, &found), l.setAsideUnused(t))
	checkStrays(l, t, &found)
	list.reader = newItemReader(l, t)
	list.reader.faults = found
	list.groups = groupRows(list.reader)
	list.nth = countEqualItems(ctx, list.reader, list.groups)
	if err := cmp.Or(ctx.Err(), list.reader.faults.err(path)); err != nil {
		return nil, err
	}
	if list.Len() == 0 {
		return nil, fmt.Errorf("%s: no row is left to enter", path)
	}
	return list, nil
}

// keepRecords drops the rows that are not to be entered, and says which those were.
func keepRecords(ctx context.Context, t *table.Table, o Options, found *faults) (notes []string) {
	if empty := emptyRows(t, o.KeepRows); len(empty) > 0 {
		notes = append(notes, fmt.Sprintf("Left out with nothing to enter: %s.", rowNumbers(t, empty)))
		t.Drop(empty)
	}
	totals := findTotals(ctx, t, o.KeepRows, found)
	if len(totals) > 0 {
		notes = append(notes, fmt.Sprintf("Left out as the sum of others: %s.", rowNumbers(t, totals)))
	}
	t.Drop(totals)
	var hidden []int
	for row := range t.Len() {
		if t.Hidden(row) {
			hidden = append(hidden, row)
		}
	}
	switch {
	case len(hidden) == 0 || o.HiddenRows == EnterHidden:
	case o.HiddenRows == SkipHidden:
		notes = append(notes, fmt.Sprintf("Left out as hidden: %s.", rowNumbers(t, hidden)))
		t.Drop(hidden)
	default:
		const advice = "add --hidden-rows enter to take all rows, or --hidden-rows skip to take only the visible ones"
		found.add(fmt.Errorf("it hides or filters out %s; %s", rowNumbers(t, hidden), advice))
	}
	return notes
}

// rowNumbers names the first few of some rows.
func rowNumbers(t *table.Table, rows []int) string {
	if len(rows) == 1 {
		return fmt.Sprint("row ", t.Number(rows[0]))
	}
	var numbers []string
	for _, row := range rows[:min(len(rows), shownFaults)] {
		numbers = append(numbers, strconv.Itoa(t.Number(row)))
	}
	if len(rows) > shownFaults {
		numbers = append(numbers, words.Count(len(rows)-shownFaults, "other"))
	}
	return "rows " + words.List(numbers)
}

// countEqualItems reads every item, and gives each its place among those that equal it, from one.
func countEqualItems(ctx context.Context, r *itemReader, all groups) []int32 {
	type known struct {
		identity [16]byte
		item     int32
	}
	items := make([]known, all.len())
	for i := 0; i < len(items) && ctx.Err() == nil; i++ {
		identity := r.identity(r.item(all.rows(i)).Params)
		items[i] = known{[16]byte(identity[:]), int32(i)}
	}
	slices.SortFunc(items, func(a, b known) int {
		return cmp.Or(bytes.Compare(a.identity[:], b.identity[:]), cmp.Compare(a.item, b.item))
	})
	nth := make([]int32, len(items))
	for i, k := range items {
		nth[k.item] = 1
		if i > 0 && items[i-1].identity == k.identity {
			nth[k.item] += nth[items[i-1].item]
		}
	}
	return nth
}
