package bundles

import (
	"fmt"
	"path/filepath"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier"
)

// Bundle is a flow with its contracts, checked against each other.
type Bundle struct {
	// Dir is the folder that the bundle is from. Messages name files by it.
	Dir   string
	Files Files
	Flow  Flow
	// Contracts are by file name.
	Contracts map[string]*verifier.Contract
	Outlines  []Outline

	doc *strictyaml.Document
}

// Load reads and validates a bundle's folder.
func Load(dir string) (*Bundle, error) {
	files, err := ReadFiles(dir)
	if err != nil {
		return nil, err
	}
	return Parse(dir, files)
}

// Parse validates a bundle's files.
func Parse(dir string, files Files) (*Bundle, error) {
	b := &Bundle{Dir: dir, Files: files, Contracts: map[string]*verifier.Contract{}}
	doc, err := strictyaml.Decode(filepath.Join(dir, FlowFile), files[FlowFile], &b.Flow)
	if err != nil {
		return nil, err
	}
	if err := b.Flow.validate(doc, files); err != nil {
		return nil, err
	}
	b.doc = doc
	if b.Outlines, err = parseOutlines(filepath.Join(dir, ScreensFile), files[ScreensFile]); err != nil {
		return nil, err
	}
	for _, save := range b.Flow.Saves() {
		if save.Contract == Unchecked {
			continue
		}
		path := fmt.Sprintf("steps[%d].saves", save.First)
		name := filepath.Join(dir, save.Contract)
		data, ok := files[save.Contract]
		if !ok {
			return nil, doc.Errorf(path, "there is no file %s in the bundle", save.Contract)
		}
		contract, err := verifier.ParseWith(name, data, func(profile string) ([]byte, error) {
			if content, ok := files[profile]; ok {
				return content, nil
			}
			return strictyaml.ReadFile(filepath.Join(dir, profile))
		})
		if err != nil {
			return nil, err
		}
		for _, param := range contract.Params() {
			if p, ok := b.Flow.Params[param]; !ok || p.Type == Secret {
				return nil, fmt.Errorf("%s: %q is not one of the flow's parameters, or is a secret", name, param)
			}
		}
		b.Contracts[save.Contract] = contract
	}
	return b, nil
}

// Digest identifies the bundle's exact content.
func (b *Bundle) Digest() Digest { return b.Files.Digest() }

// Name is the name of the bundle's folder.
func (b *Bundle) Name() string {
	return filepath.Base(b.Address())
}

// Covered returns nil when a record check can prove the flow: it has a save, and each save has a
// finished contract and an armed identity band. Otherwise it names the missing part.
func (b *Bundle) Covered() error {
	saves := b.Flow.Saves()
	if len(saves) == 0 {
		return fmt.Errorf("no step is marked as a save")
	}
	for _, save := range saves {
		contract := b.Contracts[save.Contract]
		switch {
		case contract == nil:
			return fmt.Errorf("step %d saves without a contract", save.First+1)
		case len(contract.Untraced()) > 0:
			return fmt.Errorf(
				"%s is a placeholder: it does not say where %v is stored; use each in an effect, or move it from unmapped to waived",
				save.Contract,
				contract.Untraced(),
			)
		case contract.Placeholder():
			return fmt.Errorf("%s is a placeholder: it has no effects", save.Contract)
		}
		if err := b.Flow.Armed(save); err != nil {
			return err
		}
	}
	return nil
}
