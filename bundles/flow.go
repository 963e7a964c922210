package bundles

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
)

// Version is the format of flow.yaml that this release reads and writes.
const Version = 1

// Backend names a way of seeing and driving a screen.
type Backend string

// The backends.
const (
	Auto    Backend = "auto"  // this machine's element tree
	Pixel   Backend = "pixel" // a local window, seen as pixels only
	VNC     Backend = "vnc"
	Linux   Backend = "linux"
	MacOS   Backend = "macos"
	Windows Backend = "windows"
	Browser Backend = "browser"
	WAA     Backend = "waa" // a Windows guest over HTTP
)

// Backends lists every backend that a flow may name.
var Backends = []Backend{Auto, Pixel, VNC, Linux, MacOS, Windows, Browser, WAA}

// Flow is the content of flow.yaml.
type Flow struct {
	Version int     `yaml:"version" json:"version"`
	Backend Backend `yaml:"backend" json:"backend,omitempty"`
	// URL is where a backend that is not this machine's desktop finds the application.
	URL string `yaml:"url" json:"url,omitempty"`
	// Window is the title of the application's window, or the part of it that stays the same.
	Window string `yaml:"window" json:"window"`
	// App is the program's name. It tells the application from another whose title is alike.
	App string `yaml:"app" json:"app,omitempty"`
	// Launch is a shell command that starts the application when it is not running.
	Launch string           `yaml:"launch" json:"launch,omitempty"`
	Params map[string]Param `yaml:"params" json:"params,omitempty"`
	// Setup signs in. It runs only when the target of its first step is on screen.
	Setup []Step `yaml:"setup" json:"setup,omitempty"`
	Steps []Step `yaml:"steps" json:"steps,omitempty"`
	// Reset leads back to the first step from wherever a run stopped. Each of its steps runs only if it can.
	Reset []Step `yaml:"reset" json:"reset,omitempty"`
	// Rejections are conditional on the dialogs by which the application refuses a record, and close them.
	Rejections []Step `yaml:"rejections" json:"rejections,omitempty"`
	// Questions are what compiling could not settle. They stop no run.
	Questions []Question `yaml:"questions" json:"questions,omitempty"`
}

// Marshal writes the flow with one line for each target.
func (f *Flow) Marshal() []byte {
	head := *f
	head.Params = nil
	head.Setup = nil
	head.Steps = nil
	head.Reset = nil
	head.Rejections = nil
	head.Questions = nil
	lines := strictyaml.Pairs(head)
	if len(f.Params) > 0 {
		lines = append(lines, "params:")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		lines = append(lines, "  "+paramLine(name, f.Params[name]))
	}
	for _, part := range f.parts() {
		if len(part.steps) > 0 {
			lines = append(lines, part.key+":")
		}
		for _, s := range part.steps {
			lines = append(lines, s.Lines("  ")...)
		}
	}
	if len(f.Questions) > 0 {
		lines = append(append(lines, "questions:"), questionLines(f.Questions)...)
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// part is a list of steps with its key in the file.
type part struct {
	key   string
	steps []Step
}

func (f *Flow) parts() []part {
	return []part{{"setup", f.Setup}, {"steps", f.Steps}, {"reset", f.Reset}, {"rejections", f.Rejections}}
}

// List returns the list of steps that a place is in.
func (f *Flow) List(p Place) []Step {
	if p.Setup {
		return f.Setup
	}
	return f.Steps
}

// RefTo names one of the flow's steps, counting from zero, in a way that outlasts edits to others.
func (f *Flow) RefTo(index int) *StepRef {
	return &StepRef{Number: index + 1, Is: f.Steps[index].String()}
}

// Lists gives the fields of each list parameter, in order of name.
func (f *Flow) Lists() map[string][]string {
	lists := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		if list := f.Params[name].List; list != "" {
			lists[list] = append(lists[list], name)
		}
	}
	return lists
}

// parseList checks the items of a list, given as JSON, and spells them in standard form.
func (f *Flow) parseList(list, text string) (string, error) {
	fields := f.Lists()[list]
	var given []map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &given); err != nil {
		return "", fmt.Errorf(`a list is written in JSON, as in [{%q: "..."}]`, fields[0])
	}
	if len(given) > MaxItems {
		return "", fmt.Errorf("it has more than %d items", MaxItems)
	}
	items := make([]Item, len(given))
	for i, object := range given {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if !slices.Contains(fields, name) {
				nearest := words.Nearest(name, fields)
				return "", fmt.Errorf("item %d: unknown field %q; did you mean %q?", i+1, name, nearest)
			}
		}
		items[i] = Item{}
		for _, name := range fields {
			value, err := parseField(f.Params[name], object[name])
			if err != nil {
				return "", fmt.Errorf("item %d, %s: %w", i+1, name, err)
			}
			items[i][name] = value
		}
	}
	return ListValue(items), nil
}

// Loop is the steps that run once for each item of a list, from Start up to End.
type Loop struct {
	List       string
	Start, End int
}

// Loops lists the flow's loops in order.
func (f *Flow) Loops() []Loop {
	var loops []Loop
	for i, s := range f.Steps {
		switch n := len(loops); {
		case s.Each == "":
		case n > 0 && loops[n-1].List == s.Each && loops[n-1].End == i:
			loops[n-1].End++
		default:
			loops = append(loops, Loop{s.Each, i, i + 1})
		}
	}
	return loops
}

// SetupOnly reports whether a parameter serves only to sign in, and so says nothing of what is written.
func (f *Flow) SetupOnly(name string) bool {
	uses := func(s Step) bool { return slices.Contains(s.Params(), name) }
	return slices.ContainsFunc(f.Setup, uses) && !slices.ContainsFunc(f.Steps, uses)
}

// Saves lists the flow's saves in order. In a flow that has none, its commits together count as one.
func (f *Flow) Saves() []Save {
	var saves []Save
	start := 0
	for i, s := range f.Steps {
		if s.Saves == "" {
			continue
		}
		workBetween := slices.ContainsFunc(f.Steps[start:i], func(s Step) bool { return !s.Dismisses() })
		if n := len(saves); n > 0 && saves[n-1].Contract == s.Saves && !workBetween {
			saves[n-1].Last = i
		} else {
			saves = append(saves, Save{Start: start, First: i, Last: i, Contract: s.Saves})
		}
		start = i + 1
	}
	if commits := Commits(f.Steps); saves == nil && commits != nil {
		return []Save{{First: commits[0], Last: commits[len(commits)-1], Contract: Unchecked}}
	}
	return saves
}

// Armed returns nil when a save has an identity band that holds each parameter that selected a
// record for it, and otherwise says what is missing. A form may overwrite the very text that selected
// its record, so the bands of the steps since the record was picked count too.
func (f *Flow) Armed(save Save) error {
	if len(f.Steps[save.First].Identity) == 0 {
		return fmt.Errorf("step %d saves without an identity band", save.First+1)
	}
	held := f.Steps[save.First].Identity.Params()
	for i := save.First - 1; i >= save.Start; i-- {
		s := &f.Steps[i]
		held = append(held, s.Identity.Params()...)
		if len(Selecting(f.Steps[i:i+1])) > 0 {
			break
		}
	}
	for _, name := range Selecting(f.Steps[save.Start:save.First]) {
		if !slices.Contains(held, name) {
			return fmt.Errorf("the identity band of step %d does not hold %s, which selects the record", save.First+1,
				name)
		}
	}
	return nil
}

// Bind checks a run's parameters against the flow's, and takes its secrets from the environment.
// Every parameter must be given: none has a default. The error may be a [*MissingValuesError] or a
// [*ListFieldError].
func (f *Flow) Bind(given map[string]string, getenv func(string) string) (Values, error) {
	if err := f.checkNames(given); err != nil {
		return Values{}, err
	}
	selecting := Selecting(f.Steps)
	v := Values{params: f.Params, values: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		p := f.Params[name]
		if p.List != "" {
			continue
		}
		text := given[name]
		if p.Type == Secret {
			variable := p.EnvName(name)
			text = getenv(variable)
			if text == "" {
				return Values{}, fmt.Errorf("the secret %s is missing; set the environment variable %s", name, variable)
			}
		}
		value, err := f.parseValue(name, text)
		if err != nil {
			return Values{}, fmt.Errorf("parameter %s: %w", name, err)
		}
		if strings.TrimSpace(value) == "" && slices.Contains(selecting, name) {
			return Values{}, fmt.Errorf("parameter %s selects the record, so it cannot be empty", name)
		}
		v.values[name] = value
	}
	return v, nil
}

// parseValue gives a parameter's value in standard form.
func (f *Flow) parseValue(name, text string) (string, error) {
	if f.Params[name].Type == List {
		return f.parseList(name, text)
	}
	return f.Params[name].Parse(text)
}

func (f *Flow) checkNames(given map[string]string) error {
	names := slices.Sorted(maps.Keys(f.Params))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch p, ok := f.Params[name]; {
		case len(names) == 0:
			return fmt.Errorf("unknown parameter %q; this flow takes none", name)
		case !ok:
			return fmt.Errorf("unknown parameter %q; did you mean %q?", name, words.Nearest(name, names))
		case p.List != "":
			return &ListFieldError{Field: name, List: p.List}
		case p.Type == Secret:
			return fmt.Errorf("%s is a secret, and other users can read a command line; "+
				"set the environment variable %s instead", name, p.EnvName(name))
		}
	}
	missing := slices.DeleteFunc(names, func(name string) bool {
		_, ok := given[name]
		return ok || f.Params[name].Type == Secret || f.Params[name].List != ""
	})
	if len(missing) > 0 {
		return &MissingValuesError{Names: missing}
	}
	return nil
}

// credentials finds a password in a URL or in an option.
var credentials = lexicon.Pattern(`://[^/\s:@]*:[^$%\s][^\s]*@|{password-option}[=: ]+["']?[^$%\s"']`)

// CheckNoPassword returns a [*PasswordError] when the flow's address or its launch command spells out a
// password. One that comes from an environment variable passes.
func (f *Flow) CheckNoPassword() error {
	switch {
	case credentials().MatchString(f.URL):
		return &PasswordError{Key: "url"}
	case credentials().MatchString(f.Launch):
		return &PasswordError{Key: "launch"}
	}
	return nil
}
