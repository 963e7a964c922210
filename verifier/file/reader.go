package file

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

const listing = "files"

// Reader reads one folder or one file, and nothing outside it.
type Reader struct {
	dir string
	// only is the file's name, or empty for a whole folder.
	only string
}

// Open checks that a path is a folder, a file of records or an XML document.
func Open(path string) (*Reader, error) {
	resolved, err := reading.RealPath(path)
	info, statErr := os.Stat(resolved)
	switch {
	case err != nil || statErr != nil:
		return nil, fmt.Errorf("there is no folder or file %s", path)
	case info.IsDir():
		return &Reader{dir: resolved}, nil
	}
	r := &Reader{filepath.Dir(resolved), filepath.Base(resolved)}
	if _, err := r.Snapshot(context.Background(), source.Scope{}); err != nil {
		return nil, err
	}
	return r, nil
}

// Dialect is Files.
func (r *Reader) Dialect() source.Dialect { return source.Files }

// Identity is the real path.
func (r *Reader) Identity(context.Context) (string, error) {
	return "file:" + filepath.Join(r.dir, r.only), nil
}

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
	if r.only != "" {
		return folder.readOne(ctx, document.NewCopy(r, scope), r.only, scope)
	}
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
