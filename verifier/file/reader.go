package file

import (
	"context"
	"fmt"
	"io/fs"
	"os"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

const listing = "files"

// Reader reads one folder, and nothing outside it.
type Reader struct{ dir string }

// Open checks that dir is a folder.
func Open(dir string) (*Reader, error) {
	resolved, err := reading.RealPath(dir)
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	return &Reader{resolved}, nil
}

// Dialect is Files.
func (r *Reader) Dialect() source.Dialect { return source.Files }

// Identity is the folder's real path.
func (r *Reader) Identity(context.Context) (string, error) { return "file:" + r.dir, nil }

// Close has nothing to end.
func (r *Reader) Close() error { return nil }

// Snapshot reads the tables that the scope names. In the whole store each file
// of records is a table, and "files" leaves out its size and hash, which the
// records account for.
func (r *Reader) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	folder := folder{FS: root.FS(), scope: source.Scope{Skip: scope.Skip}, whole: scope.Tables == nil}
	if !folder.whole {
		return folder.read(ctx, document.NewCopy(r, scope), scope.Tables)
	}
	tables := []string{listing}
	err = folder.walk(ctx, func(name string, entry fs.DirEntry) error {
		if folder.isTable(name, entry) {
			tables = append(tables, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return folder.read(ctx, document.NewCopy(r, scope), tables)
}
