package bundles

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/strictyaml"
)

// Target describes an element by meaning. An element matches when every key that is given holds.
type Target struct {
	Role backends.Role `yaml:"role" json:"role"`
	// Name and Label ignore case, punctuation and mnemonics. A window's or dialog's Name may be a
	// part of its title.
	Name  string `yaml:"name" json:"name,omitempty"`
	Label string `yaml:"label" json:"label,omitempty"`
	ID    string `yaml:"id" json:"id,omitempty"`
	// For is a value that the element's name or label holds. Name or Label is then the rest, as in "Edit Wren Hall".
	For *Value `yaml:"for" json:"for,omitempty"`
	// Beside is the caption before or above an element whose own text is its value.
	Beside string `yaml:"beside" json:"beside,omitempty"`
	// Picture is a file of the bundle that an image shows: an icon on pixels, or a drawing on a canvas.
	Picture string `yaml:"picture" json:"picture,omitempty"`
	// Showing is the whole text of a field or control, or of one cell of a row. In a heading, a label
	// or a container it is whole words of the text.
	Showing *Value `yaml:"showing" json:"showing,omitempty"`
	// Mentioning is whole words anywhere in the element's text.
	Mentioning *Value `yaml:"mentioning" json:"mentioning,omitempty"`
	// Column is the header of a cell's column, or of the column in which a row shows its value.
	// Columns with no header are "#1", "#2" and so on.
	Column string `yaml:"column" json:"column,omitempty"`
	// Also is what a row shows in other columns, when one value does not single it out.
	Also     map[string]Value `yaml:"also" json:"also,omitempty"`
	Selected bool             `yaml:"selected" json:"selected,omitempty"`
	Within   *Target          `yaml:"within" json:"within,omitempty"`
	Outside  *Target          `yaml:"outside" json:"outside,omitempty"`
	// Containing is an element inside it, for a window that its title does not tell from another.
	Containing *Target `yaml:"containing" json:"containing,omitempty"`
	// After is the text that comes just before the element. A parameter may be any text before it on its own card.
	After *Value `yaml:"after" json:"after,omitempty"`
	// FromEnd is the place of a line that is being entered, in its list. The last row is 1.
	FromEnd int `yaml:"from_end" json:"from_end,omitempty"`
	// Nth picks one of exactly Of elements that nothing else tells apart, counting from one.
	Nth int `yaml:"nth" json:"nth,omitempty"`
	Of  int `yaml:"of" json:"of,omitempty"`
	// PerItem picks, in a loop, the first of such elements from the top for the first item, the second for the
	// second, and so on. A row is the one just added to a list that had none.
	PerItem bool `yaml:"per_item" json:"per_item,omitempty"`
	// At is where to act, in percent of the element's width and height. The default is its middle.
	At []int `yaml:"at" json:"at,omitempty"`
}

// Params lists the parameters that the target and those around it refer to.
func (t *Target) Params() []string {
	if t == nil {
		return nil
	}
	var names []string
	for _, v := range []*Value{t.Showing, t.Mentioning, t.For, t.After} {
		if v != nil && v.Param != "" {
			names = append(names, v.Param)
		}
	}
	for _, column := range slices.Sorted(maps.Keys(t.Also)) {
		if name := t.Also[column].Param; name != "" {
			names = append(names, name)
		}
	}
	return slices.Concat(names, t.Within.Params(), t.Outside.Params(), t.Containing.Params())
}

// OnNewLine reports whether the target means whichever line is being entered, and so another one later.
func (t *Target) OnNewLine() bool {
	return t != nil && (t.Role == backends.RoleRow && (t.PerItem || t.FromEnd > 0) || t.Within.OnNewLine())
}

func (t Target) String() string {
	parts := []string{string(t.Role)}
	if t.Selected {
		parts = []string{"selected", string(t.Role)}
	}
	switch {
	case t.Name != "":
		parts = append(parts, strconv.Quote(t.Name))
	case t.Label != "":
		parts = append(parts, strconv.Quote(t.Label))
	case t.Beside != "":
		parts = append(parts, "beside", strconv.Quote(t.Beside))
	case t.Picture != "":
		parts = append(parts, t.Picture)
	case t.ID != "":
		parts = append(parts, "#"+t.ID)
	case t.Role == backends.RoleCell && t.Column != "":
		parts = append(parts, strconv.Quote(t.Column))
	}
	switch v := cmp.Or(t.Showing, t.Mentioning); {
	case v == nil:
	case *v == Value{}:
		parts = append([]string{"empty"}, parts...)
	default:
		parts = append(parts, "showing", v.String())
	}
	for _, column := range slices.Sorted(maps.Keys(t.Also)) {
		if v := t.Also[column]; v != (Value{}) {
			parts = append(parts, "and", v.String())
		}
	}
	if t.For != nil {
		parts = append(parts, "for", t.For.String())
	}
	if t.After != nil {
		parts = append(parts, "after", t.After.String())
	}
	if t.FromEnd > 0 {
		parts = append(parts, fmt.Sprintf("(%d from the end)", t.FromEnd))
	}
	if t.Of > 0 {
		parts = append(parts, fmt.Sprintf("(%d of %d)", t.Nth, t.Of))
	}
	if t.PerItem {
		parts = append(parts, "(the item's own)")
	}
	if t.Containing != nil {
		parts = append(parts, "containing", t.Containing.String())
	}
	if t.Within != nil {
		parts = append(parts, "in", t.Within.String())
	}
	if t.Outside != nil {
		parts = append(parts, "outside", t.Outside.String())
	}
	return strings.Join(parts, " ")
}

// Band is an identity band: things that must all be on screen. One target may stand for a list of one.
type Band []Target

// UnmarshalNode reads one target or a list of them.
func (b *Band) UnmarshalNode(node ast.Node) error {
	if node.Type() == ast.SequenceType {
		return strictyaml.DecodeNode(node, (*[]Target)(b))
	}
	*b = make(Band, 1)
	return strictyaml.DecodeNode(node, &(*b)[0])
}

// InlineYAML writes a band of one as that target.
func (b Band) InlineYAML() string {
	if len(b) == 1 {
		return strictyaml.Inline(b[0])
	}
	return strictyaml.Inline([]Target(b))
}

// Params lists the parameters that the band holds.
func (b Band) Params() []string {
	var names []string
	for i := range b {
		names = append(names, b[i].Params()...)
	}
	return names
}

// Value is fixed text, or a parameter written as {param: name}.
type Value struct {
	Text  string `json:"text,omitempty"`
	Param string `json:"param,omitempty"`
}

type paramRef struct {
	Param string `yaml:"param" json:"param"`
}

// UnmarshalNode reads either spelling.
func (v *Value) UnmarshalNode(node ast.Node) error {
	if text, ok := strictyaml.Scalar(node); ok {
		*v = Value{Text: text}
		return nil
	}
	var ref paramRef
	if err := strictyaml.DecodeNode(node, &ref); err != nil {
		return err
	}
	if ref.Param == "" {
		return strictyaml.Errorf(node, "expected text or {param: NAME} here")
	}
	*v = Value{Param: ref.Param}
	return nil
}

// InlineYAML writes the value as UnmarshalNode reads it.
func (v Value) InlineYAML() string {
	switch {
	case v.Param != "":
		return strictyaml.Inline(paramRef{v.Param})
	case v.Text == "true" || v.Text == "false":
		return v.Text
	}
	return strictyaml.Quote(v.Text)
}

func (v Value) String() string {
	if v.Param != "" {
		return "{" + v.Param + "}"
	}
	return strconv.Quote(v.Text)
}

// Equal reports whether two targets say the same. Either may be nil.
func (t *Target) Equal(o *Target) bool {
	return t == o || t != nil && o != nil && strictyaml.Inline(t) == strictyaml.Inline(o)
}
