package file

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// maxDepth bounds how deep a document's elements lie.
const maxDepth = 200

// parentColumn holds the key of the element that a record lies in, and textColumn its own text.
const (
	parentColumn = "_parent"
	textColumn   = "_text"
)

// keyColumns are the names under which documents number their records.
var keyColumns = []string{"id", "key", "guid", "uuid"}

// element is one of a document's, with all that is in it.
type element struct {
	name       string
	attributes []xml.Attr
	text       strings.Builder
	children   []*element
}

// parseXML follows the encoding that the document declares.
func parseXML(data []byte) (*element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel
	open := []*element{{}}
	for count := 0; count <= reading.MaxRows && len(open) <= maxDepth; {
		token, err := decoder.Token()
		current := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(current.children) == 1 {
			return current.children[0], nil
		}
		if err != nil {
			return nil, fmt.Errorf("it is not a whole XML document: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{name: token.Name.Local, attributes: token.Attr}
			current.children = append(current.children, child)
			open = append(open, child)
			count++
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			current.text.Write(token)
		}
	}
	return nil, fmt.Errorf("it has more than %d elements, or more than %d levels of them", reading.MaxRows, maxDepth)
}

// xmlTables has a table for each name that elements have. One with only text is a column of its parent, unless that has
// several of its name or nothing else.
type xmlTables map[string][]source.Row

func (tables xmlTables) add(e *element, parent source.Value) {
	row := source.Row{}
	for _, a := range e.attributes {
		row[a.Name.Local] = xmlValue(a.Value)
	}
	if own := e.text.String(); strings.TrimSpace(own) != "" {
		row[textColumn] = xmlValue(own)
	}
	if !parent.IsNull() {
		row[parentColumn] = parent
	}
	named := map[string]int{}
	for _, child := range e.children {
		named[child.name]++
	}
	var records []*element
	for _, child := range e.children {
		_, taken := row[child.name]
		isList := len(named) == 1 && len(e.attributes) == 0
		if taken || isList || named[child.name] > 1 || len(child.attributes)+len(child.children) > 0 {
			records = append(records, child)
		} else {
			row[child.name] = xmlValue(child.text.String())
		}
	}
	if len(row) > 0 {
		tables[e.name] = append(tables[e.name], row)
	}
	if i := slices.IndexFunc(keyColumns, func(key string) bool { return !row[key].IsNull() }); i >= 0 {
		parent = row[keyColumns[i]]
	}
	for _, child := range records {
		tables.add(child, parent)
	}
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d*[1-9])?$`)

// printedDigits is how many a program prints of a binary fraction, to lose nothing of it.
const printedDigits = 17

// xmlValue takes for a number what is spelt as only a number is. A binary fraction, as in 42.350000000000001, becomes the
// decimal that it stands for.
func xmlValue(spelt string) source.Value {
	if !plainNumber.MatchString(spelt) {
		return text(spelt)
	}
	number, _ := strconv.ParseFloat(spelt, 64) // One that is too large is not printed alike.
	if strings.Contains(spelt, ".") && strconv.FormatFloat(number, 'g', printedDigits, 64) == spelt {
		spelt = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return source.Value{Kind: source.Number, Text: spelt}
}

// readXML puts a document's tables into a snapshot. One that the scope names and the document lacks is empty.
func readXML(data []byte, into *document.Copy, scope source.Scope) error {
	root, err := parseXML(data)
	if err != nil {
		return err
	}
	tables := xmlTables{}
	for _, name := range scope.Tables {
		tables[name] = nil
	}
	tables.add(root, source.Value{})
	for name, rows := range tables {
		key := max(slices.IndexFunc(keyColumns, func(key string) bool { return document.Identifies(key, rows) }), 0)
		into.Add(name, keyColumns[key], rows)
		into.Describe(name)
	}
	return nil
}
