package bundles

import (
	"context"
	"maps"

	"github.com/reprise/reprise/internal/sharedpath"
)

// Shelf keeps the bundles that machines share.
type Shelf interface {
	// SharedFiles gives a bundle's files.
	SharedFiles(ctx context.Context, address string) (Files, error)
	// ReplaceShared replaces them all, unless their digest is no longer the one given.
	ReplaceShared(ctx context.Context, address string, before Digest, files Files) error
}

// Address names the bundle in the state store: by its folder's absolute path, or as a shared one.
func (b *Bundle) Address() string {
	address, _ := sharedpath.Abs(b.Dir) // It fails only when there is no working folder.
	return address
}

// Open is Load for an address.
func Open(ctx context.Context, s Shelf, address string) (*Bundle, error) {
	if !sharedpath.Is(address) {
		return Load(address)
	}
	files, err := s.SharedFiles(ctx, address)
	if err != nil {
		return nil, err
	}
	return Parse(address, files)
}

// Put stores new content for some of the bundle's files, the flow among them, wherever it is kept.
func (b *Bundle) Put(ctx context.Context, s Shelf, changed Files) error {
	if !sharedpath.Is(b.Dir) {
		return changed.Write(b.Dir)
	}
	files := maps.Clone(b.Files)
	maps.Copy(files, changed)
	return s.ReplaceShared(ctx, b.Dir, b.Digest(), files)
}
