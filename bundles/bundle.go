package bundles

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier/contract"
)

// Bundle is a flow with its contracts, checked against each other.
type Bundle struct {
	// Dir is the folder that the bundle is from. Messages name files by it.
	Dir   string
	Files Files
	Flow  Flow
	// Contracts are by file name.
	Contracts map[string]*contract.Contract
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
	b := &Bundle{Dir: dir, Files: files, Contracts: map[string]*contract.Contract{}}
	doc, err := strictyaml.Decode(filepath.Join(dir, FlowFile), files[FlowFile], &b.Flow)
	if err != nil {
		return nil, err
	}
	if err := validate(&b.Flow, doc, files); err != nil {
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
		contract, err := b.parseContract(save)
		if err != nil {
			return nil, err
		}
		b.Contracts[save.Contract] = contract
	}
	return b, nil
}

// parseContract reads a save's contract, and checks that the flow has its parameters.
func (b *Bundle) parseContract(save Save) (*contract.Contract, error) {
	data, ok := b.Files[save.Contract]
	if !ok {
		path := fmt.Sprintf("steps[%d].saves", save.First)
		return nil, b.doc.Errorf(path, "there is no file %s in the bundle", save.Contract)
	}
	name := filepath.Join(b.Dir, save.Contract)
	parsed, err := contract.ParseWith(name, data, b.readIncluded)
	if err != nil {
		return nil, err
	}
	for _, param := range parsed.Params() {
		if p, ok := b.Flow.Params[param]; !ok || p.Type == Secret {
			return nil, fmt.Errorf("%s: %q is not one of the flow's parameters, or is a secret", name, param)
		}
	}
	return parsed, nil
}

// readIncluded reads a file that a contract names: one of the bundle's, or else one beside them.
func (b *Bundle) readIncluded(name string) ([]byte, error) {
	if content, ok := b.Files[name]; ok {
		return content, nil
	}
	return strictyaml.ReadFile(filepath.Join(b.Dir, name))
}

// Digest identifies the bundle's exact content.
func (b *Bundle) Digest() Digest { return b.Files.Digest() }

// Name is the name of the bundle's folder.
func (b *Bundle) Name() string {
	return filepath.Base(b.Address())
}

// ErrNoFrame says that a contract checks only its effects.
var ErrNoFrame = errors.New("the contract has no frame, so damage to other rows would go unnoticed")

// Covered returns nil when a record check can prove the flow: it has a save, and each save has a
// finished contract with a frame, and an armed identity band. Otherwise it names the missing part.
func (b *Bundle) Covered() error {
	saves := b.Flow.Saves()
	if len(saves) == 0 {
		return errors.New("no step is marked as a save")
	}
	for n, save := range saves {
		c := b.Contracts[save.Contract]
		switch {
		case c == nil:
			return fmt.Errorf("step %d saves without a contract", save.First+1)
		case len(c.Untraced()) > 0:
			return fmt.Errorf("%s: %w", save.Contract, &contract.UnplacedError{Params: c.Untraced()})
		case c.Placeholder():
			return fmt.Errorf("%s is a placeholder: it has no effects", save.Contract)
		case !c.Frame.Guarded():
			return fmt.Errorf("%s: %w", save.Contract, ErrNoFrame)
		case n > 0 && c.CheckAgreed(nil) != nil: // The first save's own refusal comes before any write.
			return c.CheckAgreed(nil)
		}
		if err := b.Flow.Armed(save); err != nil {
			return err
		}
	}
	return nil
}

// Edited returns the bundle with edits made to its flow. Only the lines concerned change, so comments
// and layout stay. The edits are in the flow's order, and their places are those before any edit.
func (b *Bundle) Edited(edits []Edit) (*Bundle, error) {
	edited := b
	for _, e := range slices.Backward(edits) {
		file := splitFlow(edited.Files[FlowFile])
		if !file.apply(e, edited.doc) {
			return nil, layoutError(e.Place)
		}
		var err error
		edited, err = edited.With(Files{FlowFile: file.bytes()})
		if err != nil {
			return nil, err
		}
		steps := edited.Flow.List(e.Place)
		if e.New != nil && (e.Index >= len(steps) || !steps[e.Index].Equal(e.New)) {
			return nil, layoutError(e.Place)
		}
	}
	return edited, nil
}

// With returns the bundle with some of its files replaced.
func (b *Bundle) With(changed Files) (*Bundle, error) {
	files := maps.Clone(b.Files)
	maps.Copy(files, changed)
	return Parse(b.Dir, files)
}

// Declaring returns the bundle with further parameters, each on a line of its own.
func (b *Bundle) Declaring(params map[string]Param) (*Bundle, error) {
	if len(params) == 0 {
		return b, nil
	}
	text := string(b.Files[FlowFile])
	if len(b.Flow.Params) > 0 && !paramsLine().MatchString(text) {
		return nil, fmt.Errorf("%s cannot be edited: its params must each be on a line of their own", FlowFile)
	}
	var at int
	newline, indent := "\n", "  "
	if m := paramsLine().FindStringSubmatchIndex(text); m != nil {
		at = m[5]
		newline = text[m[4]:m[5]]
		indent = text[m[6]:m[7]]
	} else {
		text = strings.TrimSuffix(text, "\n") + "\nparams:\n"
		at = len(text)
	}
	var lines string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		lines += indent + paramLine(name, params[name]) + newline
	}
	return b.With(Files{FlowFile: []byte(text[:at] + lines + text[at:])})
}

// WithPart returns the bundle with other steps under a key of its flow, and with those of the
// parameters that it lacks. The rest of the file stays as it is written. The error may be a [*NameTakenError].
func (b *Bundle) WithPart(key string, steps []Step, params map[string]Param) (*Bundle, error) {
	text := strings.ReplaceAll(string(b.Files[FlowFile]), "\r\n", "\n")
	file := flowText{lines: strings.Split(strings.TrimRight(text, "\n"), "\n"), newline: "\n"}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		old, declared := b.Flow.Params[name]
		switch {
		case !declared:
			file.appendParam(name, params[name])
		case old.Type != params[name].Type:
			return nil, &NameTakenError{Name: name}
		}
	}
	file.replacePart(key, steps)
	return b.With(Files{FlowFile: file.bytes()})
}

// SharedStore keeps the bundles that machines share.
type SharedStore interface {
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
func Open(ctx context.Context, s SharedStore, address string) (*Bundle, error) {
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
func (b *Bundle) Put(ctx context.Context, s SharedStore, changed Files) error {
	if !sharedpath.Is(b.Dir) {
		return changed.Write(b.Dir)
	}
	files := maps.Clone(b.Files)
	maps.Copy(files, changed)
	return s.ReplaceShared(ctx, b.Dir, b.Digest(), files)
}

// Summary says what the bundle does and what is not covered.
func (b *Bundle) Summary() Summary {
	f := &b.Flow
	s := Summary{
		Bundle:     b.Dir,
		Digest:     b.Digest(),
		Window:     f.Window,
		Launch:     f.Launch,
		Params:     []ParamSummary{},
		Setup:      spellAll(f.Setup),
		Steps:      spellAll(f.Steps),
		Saves:      []SaveSummary{},
		NotCovered: []string{},
		Questions:  OpenQuestions(b),
		Reset:      spellAll(f.Reset),
		Rejections: spellAll(f.Rejections),
	}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		s.Params = append(s.Params, ParamSummary{name, f.Params[name].Type, f.Params[name].note(name)})
	}
	for _, save := range f.Saves() {
		one := SaveSummary{Step: save.First + 1, Identity: spellAll(f.Steps[save.First].Identity)}
		if c := b.Contracts[save.Contract]; c != nil {
			description := c.Describe()
			one.Checks = description.Checks
			one.Allows = description.Allows
			s.NotCovered = append(s.NotCovered, description.NotCovered...)
		}
		s.Saves = append(s.Saves, one)
	}
	for i, step := range f.Steps {
		if step.AsShown != "" {
			s.NotCovered = append(
				s.NotCovered,
				fmt.Sprintf("Step %d is repeated as it was shown: %s.", i+1, step.AsShown),
			)
		}
	}
	for _, i := range Commits(f.Steps) {
		const text = "Step %d commits: it is never sent twice and a rehearsal stops there, but nothing checks what it does."
		s.NotCovered = append(s.NotCovered, fmt.Sprintf(text, i+1))
	}
	switch err := b.Covered(); {
	case err == nil:
		s.Provable = true
	case len(b.Contracts) == 0:
		s.NotCovered = append(s.NotCovered, "There is no record check, so a run ends unverified at best. "+
			"One is learned when the task is recorded with --db and writes to that database.")
	default:
		s.NotCovered = append(s.NotCovered, fmt.Sprintf("A run is refused until this is put right: %v.", err))
	}
	return s
}
