package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// frozen is how a connection opens a copy.
const frozen = "mode=ro&immutable=1&_pragma=query_only(1)"

type connection struct {
	*sql.Conn
	pool *sql.DB
}

func connect(ctx context.Context, path string) (connection, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: frozen}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return connection{}, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		pool.Close()
	}
	return connection{conn, pool}, err
}

func (c connection) close() {
	c.Close()
	c.pool.Close()
}

// An image is the database at one commit.
type image struct {
	connection
	stamp    stamp
	leftover string // a copy that could not be removed while it is open
	users    int    // guarded by the reader's lock

	layout *layout
	rows   rowReader

	mu     sync.Mutex
	leaves map[string][]leaf // by table
}

func newImage(ctx context.Context, path string, at stamp) (img *image, err error) {
	img = &image{stamp: at, leaves: map[string][]leaf{}}
	if err := img.openCopy(ctx, path); err != nil {
		return nil, err
	}
	if err := img.begin(ctx); err != nil {
		img.close()
		return nil, err
	}
	return img, nil
}

func (img *image) begin(ctx context.Context) (err error) {
	if _, err := img.ExecContext(ctx, "BEGIN"); err != nil {
		return err
	}
	img.layout, err = readLayout(ctx, img.Conn)
	img.rows = rowReader{conn: img.Conn, layout: img.layout}
	return err
}

// openCopy removes the copy's name at once where the system allows it, so that
// not even a killed process leaves the application's data behind.
func (img *image) openCopy(ctx context.Context, path string) error {
	file, err := os.CreateTemp("", "reprise-*.db")
	if err != nil {
		return err
	}
	defer func() {
		if os.Remove(file.Name()) != nil {
			img.leftover = file.Name()
		}
	}()
	img.stamp, err = copyAt(file, path, img.stamp)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	img.connection, err = connect(ctx, file.Name())
	return err
}

func (img *image) close() {
	img.connection.close()
	if img.leftover != "" {
		os.Remove(img.leftover)
	}
}

// leavesOf reads a table's leaves once in the image's life.
func (img *image) leavesOf(ctx context.Context, table string) ([]leaf, error) {
	img.mu.Lock()
	defer img.mu.Unlock()
	if leaves, known := img.leaves[table]; known {
		return leaves, nil
	}
	leaves, err := readLeaves(ctx, img.Conn, img.layout.storage[table].name)
	if err != nil {
		return nil, err
	}
	img.leaves[table] = leaves
	return leaves, nil
}

// addChanges adds the rows of a table that only this image or only an earlier one has.
func (img *image) addChanges(ctx context.Context, diff *source.Diff, old *image, table *source.Table) error {
	before, after, err := reading.Both(
		func() ([]leaf, error) { return old.leavesOf(ctx, table.Name) },
		func() ([]leaf, error) { return img.leavesOf(ctx, table.Name) })
	if err != nil || slices.Equal(before, after) {
		return err
	}
	var oldRows, newRows reading.Rows
	if img.layout.storage[table.Name].rowid != "" && before[0].byRowid && after[0].byRowid {
		oldRows = old.rows.onLeaves(ctx, table, unshared(before, after))
		newRows = img.rows.onLeaves(ctx, table, unshared(after, before))
	} else {
		oldRows = old.rows.ofTable(ctx, table, "")
		newRows = img.rows.ofTable(ctx, table, "")
	}
	gone, came, err := reading.Subtract(table, oldRows, newRows)
	if err != nil {
		return err
	}
	return reading.Add(diff, table, gone, came)
}
