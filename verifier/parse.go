package verifier

import (
	"context"

	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/internal/strictyaml"
)

// Load reads a contract file and the profile that it names.
func Load(path string) (*Contract, error) {
	c, _, err := keptContract{disk{}, path}.load(context.Background())
	return c, err
}

// Parse reads a contract that is, or would be, at a path. A profile is read from the disk beside it.
// Errors name the file and the line.
func Parse(path string, data []byte) (*Contract, error) {
	return keptContract{disk{}, path}.parse(context.Background(), data)
}

// ParseWith is Parse with a profile's text coming from read, which gets its name as it is written.
func ParseWith(path string, data []byte, read func(profile string) ([]byte, error)) (*Contract, error) {
	c := new(Contract)
	doc, err := strictyaml.Decode(path, data, c)
	if err != nil {
		return nil, err
	}
	if g := c.Frame.guard(); g.Profile != "" {
		text, err := read(g.Profile)
		if err != nil {
			return nil, doc.Errorf("frame."+c.Frame.scope()+".profile", "cannot read the profile: %v", err)
		}
		g.Shared = new(Profile)
		shared, err := strictyaml.Decode(g.Profile, text, g.Shared)
		if err != nil {
			return nil, err
		}
		if f := g.Shared.validate(); f != nil {
			return nil, shared.Errorf(f.path, "%s", f.message)
		}
	}
	if f := c.validate(); f != nil {
		return nil, doc.Errorf(f.path, "%s", f.message)
	}
	c.Path, err = sharedpath.Abs(path)
	return c, err
}

// UnmarshalNode takes a bare `database:` as a frame that allows nothing, rather than as no frame.
func (f *Frame) UnmarshalNode(node ast.Node) error {
	type plain Frame
	if err := strictyaml.DecodeNode(node, (*plain)(f)); err != nil {
		return err
	}
	if mapping, ok := node.(ast.MapNode); ok {
		guards := map[string]**Guard{"database": &f.Database, "related": &f.Related}
		for pair := mapping.MapRange(); pair.Next(); {
			key, _ := strictyaml.Scalar(pair.Key())
			if g := guards[key]; g != nil && *g == nil {
				*g = new(Guard)
			}
		}
	}
	return nil
}

// scope names the frame's reach: database, related or effects.
func (f *Frame) scope() string {
	switch {
	case f.Database != nil:
		return "database"
	case f.Related != nil:
		return "related"
	}
	return "effects"
}
