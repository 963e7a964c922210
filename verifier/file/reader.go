package file

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

const listing = "files"

// Reader reads one folder, and nothing outside it.
type Reader struct{ dir string }

// Open checks that dir is a folder.
func Open(dir string) (*Reader, error) {
	real, err := filepath.Abs(dir)
	if err == nil {
		real, err = filepath.EvalSymlinks(real)
	}
	if info, statErr := os.Stat(real); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	return &Reader{real}, nil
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

type folder struct {
	fs.FS
	scope source.Scope // of files, by path
	whole bool
}

func (f folder) isTable(name string, entry fs.DirEntry) bool {
	return f.whole && holdsRecords(name) && entry.Type().IsRegular()
}

func (f folder) read(ctx context.Context, into *document.Copy, tables []string) (source.Snapshot, error) {
	for _, table := range tables {
		var rows []source.Row
		var err error
		key := "id"
		if table == listing {
			key = "path"
			rows, err = f.list(ctx)
		} else {
			rows, err = f.records(table)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", table, err)
		}
		into.Add(table, key, rows)
	}
	return into, nil
}

func (f folder) walk(ctx context.Context, each func(name string, entry fs.DirEntry) error) error {
	count := 0
	return fs.WalkDir(f, ".", func(name string, entry fs.DirEntry, err error) error {
		count++
		if count > reading.MaxRows {
			return document.ErrTooMany
		}
		if err == nil && !entry.IsDir() && f.scope.Covers(name) {
			err = each(name, entry)
		}
		if errors.Is(err, fs.ErrNotExist) { // it went while the folder was read
			err = nil
		}
		return cmp.Or(err, ctx.Err())
	})
}

func (f folder) list(ctx context.Context) (rows []source.Row, err error) {
	err = f.walk(ctx, func(name string, entry fs.DirEntry) error {
		row := source.Row{"path": text(name), "name": text(path.Base(name))}
		if !f.isTable(name, entry) {
			digest := sha256.New()
			size, err := f.copy(digest, name, entry.Type())
			if err != nil {
				return err
			}
			row["size"] = source.Value{Kind: source.Number, Text: strconv.FormatInt(size, 10)}
			row["sha256"] = source.Value{Kind: source.Bytes, Text: hex.EncodeToString(digest.Sum(nil))}
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// copy writes a file's content. That of a link is its target's name, and a pipe has none.
func (f folder) copy(to io.Writer, name string, mode fs.FileMode) (int64, error) {
	if mode&fs.ModeSymlink != 0 {
		target, err := fs.ReadLink(f.FS, name)
		n, _ := io.WriteString(to, target)
		return int64(n), err
	} else if !mode.IsRegular() {
		return 0, nil
	}
	file, err := f.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(to, file)
}

func text(s string) source.Value { return source.Value{Kind: source.Text, Text: s} }
