package bundles

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/strictyaml"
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
}

// Marshal writes the flow with one line for each target.
func (f *Flow) Marshal() []byte {
	head := *f
	head.Params = nil
	head.Setup = nil
	head.Steps = nil
	head.Reset = nil
	head.Rejections = nil
	lines := strictyaml.Pairs(head)
	if len(f.Params) > 0 {
		lines = append(lines, "params:")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		lines = append(lines, "  "+strictyaml.Quote(name)+": "+strictyaml.Inline(f.Params[name]))
	}
	for _, part := range f.parts() {
		if len(part.steps) > 0 {
			lines = append(lines, part.key+":")
		}
		for _, s := range part.steps {
			lines = append(lines, s.Lines("  ")...)
		}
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
