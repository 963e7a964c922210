package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/verifier"
)

var (
	_ bundles.Shelf   = (*Store)(nil)
	_ verifier.Keeper = (*Store)(nil)

	errBundleChanged = errors.New("someone else changed the shared bundle at the same moment; try again")
)

// SharedFiles gives a shared bundle's files.
func (s *Store) SharedFiles(ctx context.Context, address string) (bundles.Files, error) {
	found, err := documents[bundles.Files](ctx, s, "SELECT data FROM shared_bundles WHERE address = $1", address)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no bundle %s in %s", address, s.name)
	}
	return *found[0], nil
}

// ReplaceShared replaces a shared bundle's files, unless someone else has since they were read.
func (s *Store) ReplaceShared(ctx context.Context, address string, before bundles.Digest, files bundles.Files) error {
	return put(
		ctx,
		s,
		errBundleChanged,
		files,
		"UPDATE shared_bundles SET data = $1, digest = $2 WHERE address = $3 AND digest = $4",
		string(files.Digest()),
		address,
		string(before),
	)
}

// KeptFile gives one file of a shared bundle.
func (s *Store) KeptFile(ctx context.Context, path string) ([]byte, error) {
	address, name := sharedpath.Split(path)
	files, err := s.SharedFiles(ctx, address)
	if _, ok := files[name]; err == nil && !ok {
		err = fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return files[name], err
}

// KeepFile replaces one file of a shared bundle.
func (s *Store) KeepFile(ctx context.Context, path string, before, after []byte) error {
	address, name := sharedpath.Split(path)
	files, err := s.SharedFiles(ctx, address)
	if err != nil {
		return err
	}
	if !bytes.Equal(files[name], before) {
		return errBundleChanged
	}
	digest := files.Digest()
	files[name] = after
	return s.ReplaceShared(ctx, address, digest, files)
}
