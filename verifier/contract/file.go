package contract

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/internal/strictyaml"
)

// Load reads a contract file and the profile that it names.
func Load(path string) (*Contract, error) { return File{Path: path}.Load(context.Background()) }

// Parse reads a contract that is, or would be, at a path. A profile is read from the disk beside it.
// Errors name the file and the line.
func Parse(path string, data []byte) (*Contract, error) {
	return File{Path: path}.parse(context.Background(), data)
}

// ParseWith is Parse with a profile's text coming from read, which gets its name as it is written.
func ParseWith(path string, data []byte, read func(profile string) ([]byte, error)) (*Contract, error) {
	c := new(Contract)
	doc, err := strictyaml.Decode(path, data, c)
	if err != nil {
		return nil, err
	}
	if g := c.Frame.Guard(); g.Profile != "" {
		text, err := read(g.Profile)
		if err != nil {
			return nil, doc.Errorf("frame."+c.Frame.Reach()+".profile", "cannot read the profile: %v", err)
		}
		g.Shared = new(Profile)
		shared, err := strictyaml.Decode(g.Profile, text, g.Shared)
		if err != nil {
			return nil, err
		}
		if f := profileFlaw(g.Shared); f != nil {
			return nil, shared.Errorf(f.path, "%s", f.message)
		}
	}
	if f := contractFlaw(c); f != nil {
		return nil, doc.Errorf(f.path, "%s", f.message)
	}
	c.asMarshalled = laidOutAsMarshalled(c, data)
	c.Path, err = sharedpath.Abs(path)
	return c, err
}

// Store holds contract files. A ledger that machines share is also the Store of their shared contracts.
type Store interface {
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// ReplaceFile replaces a file, whose content was read as before.
	ReplaceFile(ctx context.Context, path string, before, after []byte) error
}

type disk struct{}

func (disk) ReadFile(_ context.Context, path string) ([]byte, error) {
	return strictyaml.ReadFile(path)
}

func (disk) ReplaceFile(_ context.Context, path string, _, after []byte) error {
	return atomicfile.Write(path, after, 0o644)
}

// File is a contract's file, wherever it is.
type File struct {
	Path string
	// Store is nil for a file on this machine's disk.
	Store Store
}

func (f File) store() Store {
	if f.Store == nil {
		return disk{}
	}
	return f.Store
}

// Load reads the contract and the profile that it names.
func (f File) Load(ctx context.Context) (*Contract, error) {
	c, _, err := f.read(ctx)
	return c, err
}

func (f File) read(ctx context.Context) (*Contract, []byte, error) {
	data, err := f.store().ReadFile(ctx, f.Path)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the contract: %w", err)
	}
	c, err := f.parse(ctx, data)
	return c, data, err
}

func (f File) parse(ctx context.Context, data []byte) (*Contract, error) {
	return ParseWith(f.Path, data, func(profile string) ([]byte, error) {
		return f.store().ReadFile(ctx, filepath.Join(filepath.Dir(f.Path), profile))
	})
}

// Amend writes an amendment into the file, with the agreement of the person who accepts it. It refuses when
// the effects no longer have the digest that the amendment was made for.
func (f File) Amend(ctx context.Context, m *Amendment, effectsDigest string, by Agreement) error {
	c, before, err := f.read(ctx)
	if err != nil {
		return err
	}
	if c.EffectsDigest() != effectsDigest {
		return fmt.Errorf("the effects in %s have been edited since this write", f.Path)
	}
	after, err := Revise(before, Revision{Edits: m.edits(c), By: by}, func(data []byte) (*Contract, error) {
		return f.parse(ctx, data)
	})
	if contradiction, ok := errors.AsType[*ContradictionError](err); ok {
		const format = "%s says by now that %s, so this write stored the wrong choice; " +
			"put the record right, and then settle the write"
		return fmt.Errorf(format, f.Path, contradiction.Known)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return f.store().ReplaceFile(ctx, f.Path, before, after)
}

// Revise gives a contract's text after a revision. It keeps the comments, and the layout of all that does not
// change. parse reads such a text, as [Parse] does.
func Revise(data []byte, revision Revision, parse func([]byte) (*Contract, error)) ([]byte, error) {
	c, err := parse(data)
	if err != nil {
		return nil, err
	}
	ed := newEditor(c, data)
	if err := (reviser{c}).revise(revision, ed.addLine); err != nil {
		return nil, err
	}
	if err := ed.finish(func(text string) (*Contract, error) { return parse([]byte(text)) }); err != nil {
		return nil, err
	}
	return ed.bytes(), nil
}
