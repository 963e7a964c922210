package bundles

import (
	"bytes"
	"cmp"
	"fmt"
	"image/png"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
)

// Limits, each several times that of any real task.
const (
	MaxSteps   = 2000
	MaxTimeout = 3600
	MaxNotches = 1000
	MaxPicture = 2000
)

var (
	paramName    = pattern.Lazy(`^[\pL_][\pL\pN_]*$`)
	contractName = pattern.Lazy(`^[\pL\pN_][\pL\pN_.-]*\.yaml$`)
)

// ValidName reports whether a parameter or an output may have this name.
func ValidName(name string) bool { return paramName().MatchString(name) }

// validator keeps the first fault that it finds.
type validator struct {
	flow  *Flow
	files Files
	doc   *strictyaml.Document
	err   error
}

func (v *validator) require(ok bool, path, format string, args ...any) {
	if !ok && v.err == nil {
		v.err = v.doc.Errorf(path, format, args...)
	}
}

func oneOf[S ~string](v *validator, path, what string, got S, valid []S) {
	if !slices.Contains(valid, got) {
		v.require(got != "", path, "%s is missing; it is one of %v", what, valid)
		v.require(false, path, "unknown %s %q; the nearest valid one is %q", what, got, words.Nearest(got, valid))
	}
}

func (f *Flow) validate(doc *strictyaml.Document, files Files) error {
	v := &validator{flow: f, files: files, doc: doc}
	v.require(f.Version == Version, "version", "version must be %d; a higher one needs a newer Reprise", Version)
	v.require(
		strings.TrimSpace(f.Window) != "",
		"window",
		"window is missing; it is the title of the application's window",
	)
	v.require(len(f.Steps) > 0, "steps", "the flow has no steps")
	if f.Backend != "" {
		oneOf(v, "backend", "backend", f.Backend, Backends)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		v.param("params."+name, name, f.Params[name])
	}
	for _, part := range f.parts() {
		v.require(len(part.steps) <= MaxSteps, part.key, "more than %d steps", MaxSteps)
		for i := range part.steps {
			path := fmt.Sprintf("%s[%d]", part.key, i)
			v.step(path, &part.steps[i])
			v.require(
				part.key == "steps" || part.steps[i].Saves == "",
				path+".saves",
				"a save belongs under steps, not %s",
				part.key,
			)
		}
	}
	v.require(
		len(f.Setup) == 0 || f.Setup[0].Target() != nil,
		"setup[0]",
		"the first step of setup needs a target, which tells when setup must run",
	)
	seen := map[string]bool{}
	for _, save := range f.Saves() {
		v.require(
			save.Contract == Unchecked || !seen[save.Contract],
			fmt.Sprintf("steps[%d].saves", save.First),
			"an earlier save uses %s; each save needs its own contract",
			save.Contract,
		)
		v.require(
			f.Steps[save.First].If == nil,
			fmt.Sprintf("steps[%d].if", save.First),
			"a save cannot be conditional; only its confirmation can",
		)
		seen[save.Contract] = true
	}
	v.loops()
	v.recovery()
	return v.err
}

func (v *validator) param(path, name string, p Param) {
	v.require(ValidName(name), path, "%q is not a parameter name; use letters, digits and underscores", name)
	oneOf(v, path+".type", "type", p.Type, ParamTypes)
	switch p.Type {
	case Date:
		v.require(
			p.Format == "" || ValidDateFormat(p.Format),
			path+".format",
			"a date's format is written like DD/MM/YYYY",
		)
	case Number:
		v.require(
			p.Format == "" || p.Format == "0.0" || p.Format == DecimalComma,
			path+".format",
			`a number's format is "0.0" or "0,0"`,
		)
	default:
		v.require(p.Format == "", path+".format", "only a date or a number has a format")
	}
	v.require(p.Type == Text || !p.Multiline, path+".multiline", "only text can be multiline")
	v.require(p.Type == Choice || p.Choices == nil, path+".choices", "only a choice has choices")
	v.require(p.Type == Secret || p.Env == "", path+".env", "only a secret comes from the environment")
}

func (v *validator) step(path string, s *Step) {
	actions := s.actions()
	v.require(len(actions) > 0, path, "the step has no action, such as click, type or press")
	v.require(len(actions) < 2, path, "the step has more than one action: %v", actions)
	if v.err != nil {
		return
	}
	action := actions[0]
	v.require((action == Drag) == (s.To != nil), path, "drag and to go together")
	v.require((action == Read) == (s.As != ""), path, "read and as go together")
	v.require((action == Scroll) == (s.Down != 0 || s.Right != 0), path, "scroll goes with down or right")
	v.require(max(s.Down, -s.Down, s.Right, -s.Right) <= MaxNotches, path, "more than %d notches", MaxNotches)
	v.require(
		s.As == "" || ValidName(s.As),
		path+".as",
		"%q is not an output name; use letters, digits and underscores",
		s.As,
	)
	v.require(
		s.Into == nil || s.Value() != nil || action == Press,
		path+".into",
		"into goes with type, choose, check or press",
	)
	v.require(s.Timeout >= 0 && s.Timeout <= MaxTimeout, path+".timeout", "timeout is from 1 to %d seconds", MaxTimeout)
	if s.Saves != "" {
		v.require(
			s.Saves == Unchecked || contractName().MatchString(s.Saves),
			path+".saves",
			"saves names a .yaml file in the bundle's folder, or is %q",
			Unchecked,
		)
		v.require(action != WaitFor && action != Read, path+".saves", "%s sends nothing, so it cannot save", action)
	}
	if value := s.Value(); value != nil {
		v.fill(path+"."+string(action), s, *value)
	}
	if s.Into == nil {
		v.target(path+"."+string(action), s.Target())
	}
	for _, t := range append(slices.Clone(s.Identity), *cmp.Or(s.If, &Target{}), *cmp.Or(s.Expect, &Target{}), *cmp.Or(s.ExpectGone, &Target{})) {
		v.require(t.Picture == "", path, "a picture can only be acted on or waited for")
	}
	v.target(path+".into", s.Into)
	v.target(path+".if", s.If)
	v.target(path+".to", s.To)
	v.target(path+".was", s.Was)
	v.target(path+".expect", s.Expect)
	v.target(path+".expect_gone", s.ExpectGone)
	for i := range s.Identity {
		v.target(fmt.Sprintf("%s.identity[%d]", path, i), &s.Identity[i])
	}
}

func (v *validator) fill(path string, s *Step, value Value) {
	kind := v.value(path, &value)
	v.require(s.Into != nil || kind == Secret, path, "the step needs into: the field to fill")
	v.require(kind != Secret || s.Type != nil, path, "a secret can only be typed")
	if s.Check != nil {
		_, err := ParseBoolean(value.Text)
		v.require(kind == Boolean || err == nil, path, "check takes true, false or a boolean parameter")
	}
	err := typeable(value.Text, true)
	v.require(err == nil, path, "this text cannot be typed: %v", err)
}

// value checks a reference and returns the parameter's type, if it is one.
func (v *validator) value(path string, value *Value) ParamType {
	if value == nil || value.Param == "" {
		return ""
	}
	p, ok := v.flow.Params[value.Param]
	v.require(len(v.flow.Params) > 0, path, "parameter %q is not declared under params", value.Param)
	if !ok {
		oneOf(v, path, "parameter", value.Param, slices.Sorted(maps.Keys(v.flow.Params)))
	}
	return p.Type
}

func (v *validator) pictured(name string) bool {
	size, err := png.DecodeConfig(bytes.NewReader(v.files[name]))
	return err == nil && max(size.Width, size.Height) <= MaxPicture
}

func (v *validator) target(path string, t *Target) {
	if t == nil {
		return
	}
	oneOf(v, path+".role", "role", t.Role, backends.Roles)
	secret := v.value(path+".showing", t.Showing) == Secret || v.value(path+".mentioning", t.Mentioning) == Secret
	for _, value := range t.Also {
		secret = v.value(path+".also", &value) == Secret || secret
	}
	v.require(t.Picture == "" || t.Role == backends.RoleImage, path+".picture", "only an image has a picture")
	v.require(
		t.Picture == "" || v.pictured(t.Picture),
		path+".picture",
		"%s is not a PNG file of the bundle, of at most %d pixels a side",
		t.Picture,
		MaxPicture,
	)
	v.require(t.Also == nil || t.Role == backends.RoleRow, path+".also", "only a row takes also")
	v.require(!secret, path, "a secret never shows, so a target cannot hold one")
	v.require(t.Showing == nil || t.Mentioning == nil, path, "give showing or mentioning, not both")
	v.require(
		t.Column == "" || t.Role == backends.RoleRow || t.Role == backends.RoleCell,
		path+".column",
		"only a row or a cell has a column",
	)
	v.require(
		t.Nth == 0 && t.Of == 0 || 1 <= t.Nth && t.Nth <= t.Of,
		path,
		"nth and of go together, as in nth: 2, of: 3",
	)
	v.require(t.Of == 0 || t.Role != backends.RoleRow, path, "a row is found by what it shows, never by its position")
	v.require(
		t.At == nil || len(t.At) == 2 && slices.Min(t.At) >= 0 && slices.Max(t.At) <= 100,
		path+".at",
		"at is two percentages, such as [50, 50]",
	)
	v.target(path+".within", t.Within)
	v.target(path+".outside", t.Outside)
}
