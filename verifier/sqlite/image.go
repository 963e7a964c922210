package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// How a connection opens the application's file, and a copy of it.
const (
	live   = "mode=ro&_pragma=busy_timeout(5000)&_pragma=query_only(1)"
	frozen = "mode=ro&immutable=1&_pragma=query_only(1)"
)

type connection struct {
	*sql.Conn
	pool *sql.DB
}

func connect(ctx context.Context, path, options string) (connection, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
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

	structure *reading.Structure
	storage   map[string]storage
	counters  verifier.Sequences

	mu     sync.Mutex
	leaves map[string][]leaf
}

func newImage(ctx context.Context, path string, at stamp) (img *image, err error) {
	img = &image{stamp: at, leaves: map[string][]leaf{}}
	if at.wal() {
		img.connection, err = connect(ctx, path, live)
	} else {
		err = img.openCopy(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	if _, err = img.ExecContext(ctx, "BEGIN"); err == nil {
		err = img.readStructure(ctx)
	}
	if err != nil {
		img.close()
		return nil, err
	}
	return img, nil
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
	if err := errors.Join(copyAt(file, path, img.stamp), file.Close()); err != nil {
		return err
	}
	img.connection, err = connect(ctx, file.Name(), frozen)
	return err
}

func (img *image) close() {
	img.connection.close()
	if img.leftover != "" {
		os.Remove(img.leftover)
	}
}
