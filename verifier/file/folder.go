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
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// A folder reads files as tables.
type folder struct {
	fs.FS
	scope source.Scope // of files, by path
	whole bool         // the whole store is read, and not only some tables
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

// readOne reads a store that is a single file. Any that is not one of records is taken for XML, whatever its name.
func (f folder) readOne(
	ctx context.Context,
	into *document.Copy,
	name string,
	scope source.Scope,
) (source.Snapshot, error) {
	data, err := f.readBytes(name)
	if err != nil {
		return nil, err
	}
	if holdsRecords(name) {
		return f.read(ctx, into, []string{name})
	}
	if err := readXML(data, into, scope); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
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
	}
	if !mode.IsRegular() {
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

const maxRecordFile = 64 << 20

// records reads the files that a path or a pattern names. One that is not there yet has none.
func (f folder) records(pattern string) (rows []source.Row, err error) {
	if !fs.ValidPath(pattern) || !holdsRecords(pattern) {
		return nil, errors.New(
			`a table is "files", or the path of a .csv, .tsv, .json or .jsonl file inside the folder`,
		)
	}
	names := []string{pattern}
	if _, err := fs.Stat(f, pattern); errors.Is(err, fs.ErrNotExist) || strings.Contains(pattern, "*") {
		if names, err = fs.Glob(f, pattern); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		data, err := f.readText(name)
		if err != nil {
			return nil, err
		}
		more, err := formats[strings.ToLower(path.Ext(pattern))](data)
		if err != nil {
			return nil, fmt.Errorf("in %s, %w", name, err)
		}
		rows = append(rows, more...)
		if len(rows) > reading.MaxRows {
			return nil, document.ErrTooMany
		}
	}
	return rows, nil
}

func (f folder) readBytes(name string) ([]byte, error) {
	info, err := fs.Stat(f, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxRecordFile {
		return nil, fmt.Errorf("%s is not an ordinary file of at most %d MiB", name, maxRecordFile>>20)
	}
	return fs.ReadFile(f, name)
}

// readText gives a file's content in UTF-8.
func (f folder) readText(name string) ([]byte, error) {
	data, err := f.readBytes(name)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s is not UTF-8 or UTF-16 text", name)
	}
	return data, nil
}
