package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/delimited"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

// downloadLimit is how long a download that has begun may take, unless its step has a timeout.
const downloadLimit = 10 * time.Minute

// reader takes values and files from the application, for the item's outputs.
type reader struct {
	backend backends.Backend
	// folder takes the tables that are read out.
	folder string
	item   *item
	view   *view
	finder *finder
}

func (r *reader) read(ctx context.Context, s *bundles.Step, el element) error {
	if el.node().Role == backends.RoleTable {
		return r.readTable(ctx, s, el)
	}
	text := ValueOf(el.screen, el.index)
	if text == "" { // A new record's number comes a moment after its save.
		r.view.poll(ctx, max(SettleTime, time.Duration(s.Timeout)*time.Second), func(screen *target.Screen) bool {
			if found := target.Matches(screen, s.Read, r.item.values); len(found) == 1 {
				text = ValueOf(screen, found[0])
			}
			return text != ""
		})
	}
	return r.take(s, text)
}

// ValueOf is what a step reads from an element that is no table.
func ValueOf(screen *target.Screen, i int) string {
	switch n := &screen.Nodes[i]; n.Role {
	case backends.RoleCheckbox:
		return strconv.FormatBool(n.Is(backends.Checked))
	case backends.RoleCombobox:
		return fieldText(new(choice.Read(screen, i)))
	}
	return textOf(screen, i)
}

// take keeps an output. One that later steps use is a parameter too, and is kept in its standard form.
func (r *reader) take(s *bundles.Step, text string) error {
	if p := r.item.values.Param(s.As); p.Read {
		value, err := p.FromScreen(text, s.Format)
		if err != nil {
			return Stopf(WrongValue, s.Read, "What was read cannot be used as %s: %v.", s.As, err)
		}
		text = value
	}
	r.item.outputs[s.As] = text
	return nil
}

func (r *reader) readTable(ctx context.Context, s *bundles.Step, el element) error {
	ctx, cancel := context.WithTimeout(ctx, resolveLimit)
	defer cancel()
	table := *el.node()
	if !el.screen.Inferred && len(el.screen.ChildrenWith(el.index, backends.RoleRow)) < table.Rows {
		if err := r.finder.lists.load(ctx, table, s.Read); !errors.Is(err, errLoaded) {
			return err
		}
	}
	rows := [][]string{nil}
	for _, column := range columnsOf(el.screen, el.index) {
		cells, err := r.backend.Column(ctx, table.Ref, column)
		if err != nil {
			return err
		}
		if len(rows) > 1 && len(cells) != len(rows)-1 {
			return Stopf(Moving, s.Read, "The table changed while it was read.")
		}
		rows = append(rows, make([][]string, len(cells)+1-len(rows))...)
		for i, text := range append([]string{el.screen.Header(el.index, column)}, cells...) {
			rows[i] = append(rows[i], text)
		}
	}
	path, err := r.write(s, rows)
	if err != nil {
		return Stopf(Unreadable, nil, "The table could not be written to a file: %v.", err)
	}
	return r.take(s, path)
}

// columnsOf lists the indexes of a table's columns.
func columnsOf(screen *target.Screen, table int) []int {
	var columns []int
	for i, end := table, screen.End(table); i < end; i++ {
		n := &screen.Nodes[i]
		own := n.Role == backends.RoleHeader || n.Role == backends.RoleCell
		if own && screen.Enclosing(i, backends.RoleTable) == table {
			columns = append(columns, n.Index)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func (r *reader) write(s *bundles.Step, rows [][]string) (string, error) {
	name := s.As + ".csv"
	if item := r.item.values.Item(); item > 0 {
		name = fmt.Sprintf("%s-%d.csv", s.As, item)
	}
	path, err := filepath.Abs(filepath.Join(r.folder, name))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, atomicfile.Stream(path, 0o600, func(w io.Writer) error {
		return delimited.Write(w, slices.Values(rows), ',')
	})
}

// download waits for a download to begin, as a step waits for its target, and then for its end.
func (r *reader) download(ctx context.Context, s *bundles.Step) error {
	page, ok := r.backend.(backends.Downloader)
	if !ok {
		return Stopf(Unreadable, nil, "Only a browser downloads files.")
	}
	var path string
	var failure error
	err := r.finder.waiter.until(ctx, s, func(*target.Screen) error {
		ctx, cancel := context.WithTimeout(ctx, max(downloadLimit, time.Duration(s.Timeout)*time.Second))
		defer cancel()
		path, failure = page.Download(ctx)
		if errors.Is(failure, backends.ErrGone) {
			return Stopf(Unexpected, nil, "No download has begun.")
		}
		return nil
	})
	if err != nil {
		return err
	}
	if failure != nil {
		return Stopf(Unexpected, nil, "The download failed: %v.", failure)
	}
	return r.take(s, path)
}
