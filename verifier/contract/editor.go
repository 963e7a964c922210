package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/reprise/reprise/internal/strictyaml"
)

const byteOrderMark = "\ufeff"

// editor makes each edit twice: to a contract's text, and to what the text is meant to say. Parsing the
// one and comparing it with the other proves the edit.
type editor struct {
	meaning *Contract
	// text has plain line ends and no byte order mark, whatever the file has.
	text, original string
	crlf, marked   bool
}

func newEditor(c *Contract, data []byte) *editor {
	text, marked := strings.CutPrefix(string(data), byteOrderMark)
	plain := strings.ReplaceAll(text, "\r\n", "\n")
	return &editor{meaning: c, text: plain, original: plain, crlf: plain != text, marked: marked}
}

// bytes gives the text with the file's own line ends and mark.
func (ed *editor) bytes() []byte {
	text := ed.text
	if ed.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if ed.marked {
		text = byteOrderMark + text
	}
	return []byte(text)
}

// addLine puts an edit that only adds to a list into the text, and leaves every character that was there.
func (ed *editor) addLine(e Edit) {
	switch {
	case e.Allow != nil:
		ed.prepend("$.frame", ed.meaning.Frame.Reach(), "allow_tables", strictyaml.Inline(e.Allow))
	case e.Code != nil:
		ed.prepend("$", "", "codes", strictyaml.Inline(e.Code))
	case e.Free != "":
		effect, column, _ := reviser{ed.meaning}.cell(e.Free) // The edit has been made, so it names one.
		for i := range ed.meaning.Effects {
			if effect == &ed.meaning.Effects[i] {
				ed.prepend(fmt.Sprintf("$.effects[%d]", i), "", "free", strictyaml.Quote(column))
			}
		}
	}
}

// finish makes the text say all that it is meant to, with the least rewriting that does.
func (ed *editor) finish(parse func(text string) (*Contract, error)) error {
	meant := string(ed.meaning.Marshal())
	var candidates []string
	for _, text := range []string{ed.text, ed.original} {
		if says, err := parse(text); err == nil {
			candidates = append(candidates, text, strictyaml.Rewrites(text, string(says.Marshal()), meant)[0])
		}
	}
	for _, text := range append(candidates, strictyaml.Rewrites(ed.original, meant, meant)[1]) {
		if says, err := parse(text); err == nil && says.Digest() == ed.meaning.Digest() {
			ed.text = text
			return nil
		}
	}
	return errors.New("the edited contract does not read back as it was written")
}

// prepend puts an item at the head of a list, which it starts if need be. The list is under key in the
// mapping at path or, when inner is not empty, in that mapping's value for inner. The result is checked
// afterwards, so a layout that is not foreseen here only has to do no harm.
func (ed *editor) prepend(path, inner, key, item string) {
	node := ed.nodeAt(path)
	newList := key + ": [" + item + "]"
	if outer := pairAt(node, inner); outer != nil {
		node = outer.Value
		if node.Type() == ast.NullType {
			ed.insertUnder(outer, newList)
			return
		}
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return
	}
	switch pair := pairAt(mapping, key); {
	case pair != nil:
		ed.prependToList(pair, item)
	case mapping.IsFlowStyle:
		at := mapping.Start.Position
		ed.insertAfter(at.Line, at.Column, newList+commaBefore(len(mapping.Values)))
	case path == "$":
		ed.text = strings.TrimSuffix(ed.text, "\n") + "\n" + key + ":\n  - " + item + "\n"
	default: // It goes before the first key, which moves down a line.
		at := mapping.Values[0].Key.GetToken().Position
		ed.insertAfter(at.Line, at.Column-1, newList+"\n"+strings.Repeat(" ", at.Column-1))
	}
}

func (ed *editor) prependToList(pair *ast.MappingValueNode, item string) {
	switch list, ok := pair.Value.(*ast.SequenceNode); {
	case !ok:
		ed.insertUnder(pair, "- "+item)
	case list.IsFlowStyle:
		at := list.Start.Position
		ed.insertAfter(at.Line, at.Column, item+commaBefore(len(list.Values)))
	default:
		ed.insertLine(pair.Key.GetToken().Position.Line, list.Start.Position.Column, "- "+item)
	}
}

// nodeAt is nil where the text has no such path.
func (ed *editor) nodeAt(path string) ast.Node {
	file, err := parser.ParseBytes([]byte(ed.text), 0)
	if err != nil {
		return nil
	}
	where, err := yaml.PathString(path)
	if err != nil {
		return nil
	}
	node, _ := where.FilterFile(file)
	return node
}

// insertAfter puts some text after a character. Lines and columns count from 1.
func (ed *editor) insertAfter(line, column int, text string) {
	lines := strings.Split(ed.text, "\n")
	runes := []rune(lines[line-1])
	at := min(column, len(runes))
	lines[line-1] = string(runes[:at]) + text + string(runes[at:])
	ed.text = strings.Join(lines, "\n")
}

// insertUnder adds a line below a key, indented one level further.
func (ed *editor) insertUnder(pair *ast.MappingValueNode, text string) {
	at := pair.Key.GetToken().Position
	ed.insertLine(at.Line, at.Column+2, text)
}

// insertLine adds a line that starts at a column, below another line.
func (ed *editor) insertLine(below, column int, text string) {
	lines := strings.Split(ed.text, "\n")
	ed.text = strings.Join(slices.Insert(lines, below, strings.Repeat(" ", column-1)+text), "\n")
}

func commaBefore(others int) string {
	if others == 0 {
		return ""
	}
	return ", "
}

func pairAt(node ast.Node, key string) *ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, pair := range mapping.Values {
			if name, _ := strictyaml.Scalar(pair.Key); name == key {
				return pair
			}
		}
	}
	return nil
}
