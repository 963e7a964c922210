package strictyaml

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// Error is a fault at a place in a file. Line is zero when the fault is the file's as a whole.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Document is a parsed file, kept so that faults found after decoding can name their line.
type Document struct {
	name string
	root ast.Node
}

// Decode reads one document into v, by its yaml tags. A string field takes any scalar as it is
// written, so 007 and 1.50 keep their digits. A type that needs more implements Unmarshaler.
func Decode[T any](name string, data []byte, v *T) (*Document, error) {
	root, err := parse(data)
	if err == nil {
		err = DecodeNode(root, v)
	}
	var placed *Error
	var syntax yaml.Error
	switch {
	case errors.As(err, &placed):
		return nil, &Error{name, placed.Line, placed.Message}
	case errors.As(err, &syntax) && syntax.GetToken() != nil:
		return nil, &Error{name, syntax.GetToken().Position.Line, syntax.GetMessage()}
	case err != nil:
		return nil, &Error{name, 0, err.Error()}
	}
	return &Document{name, root}, nil
}

// Errorf describes a fault at a path such as "steps[2].into", or at the nearest part of it that exists.
func (d *Document) Errorf(path, format string, args ...any) error {
	e := &Error{File: d.name, Message: fmt.Sprintf(format, args...)}
	for ; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		if node := d.Node(path); node != nil {
			e.Line = node.GetToken().Position.Line
			break
		}
	}
	return e
}

// Node returns what is at a path, or nil.
func (d *Document) Node(path string) ast.Node {
	p, err := yaml.PathString("$." + path)
	if err != nil {
		return nil
	}
	node, err := p.FilterNode(d.root)
	if err != nil {
		return nil
	}
	return node
}

func parse(data []byte) (ast.Node, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the file is larger than %d KB", MaxSize>>10)
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	text := strings.ReplaceAll(string(bytes.TrimPrefix(data, []byte("\ufeff"))), "\r\n", "\n")
	tokens := lexer.Tokenize(text)
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, err
	}
	var bodies []ast.Node
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body != nil && !directive {
			bodies = append(bodies, doc.Body)
		}
	}
	switch len(bodies) {
	case 0:
		return nil, errors.New("the file is empty")
	case 1:
		return bodies[0], nil
	}
	return nil, Errorf(bodies[1], "a second document starts here; a file holds one")
}
