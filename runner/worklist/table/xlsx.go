package table

import (
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// xlsxBook reads the sheets of an Office Open XML workbook. Package excelize passes over XML that is not well
// formed, and streams neither a cell's type nor its format, so it only spells the numbers here.
type xlsxBook struct {
	parts   archive
	strings []string
	formats *numberFormats
	// stale is set when the writer says that its formulas' results are not to be trusted. Some store a zero for each.
	stale bool
}

// xlsxIndex is the part that lists the sheets.
type xlsxIndex struct {
	Properties struct {
		From1904 string `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad string `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

func readXLSX(parts archive, book *workbook) error {
	top, err := readLinks(parts, "")
	if err != nil {
		return err
	}
	index, err := decodePart[xlsxIndex](parts, top["officeDocument"])
	if err != nil {
		return err
	}
	links, err := readLinks(parts, top["officeDocument"])
	if err != nil {
		return err
	}
	x := &xlsxBook{parts: parts, stale: isTrue(index.Calculation.OnLoad)}
	if err := x.readStrings(links["sharedStrings"]); err != nil {
		return err
	}
	if x.formats, err = readNumberFormats(parts, links["styles"], isTrue(index.Properties.From1904)); err != nil {
		return err
	}
	for _, listed := range index.Sheets {
		fill := func(s *sheet) error { return x.fill(s, links[listed.Link]) }
		if err := book.read(listed.Name, listed.State == "" || listed.State == "visible", fill); err != nil {
			return err
		}
	}
	return nil
}

// xlsxLinks is the part that says which others a part refers to.
type xlsxLinks struct {
	Links []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

// readLinks gives the names of the parts that one refers to, both by each link's id and by its kind.
func readLinks(parts archive, from string) (map[string]string, error) {
	folder, name := path.Split(from)
	listed, err := decodePart[xlsxLinks](parts, folder+"_rels/"+name+".rels")
	links := map[string]string{}
	for _, link := range listed.Links {
		target, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		links[link.ID] = target
		links[path.Base(link.Type)] = target
	}
	return links, err
}

// xlsxText is text, plain or in runs of different styles.
type xlsxText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

// escaped is how a workbook writes a character that XML cannot hold.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (t xlsxText) String() string {
	text := t.Plain + strings.Join(t.Runs, "")
	if strings.Contains(text, "_x") {
		text = escaped.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16) // The pattern has checked it.
			return string(rune(code))
		})
	}
	return strings.TrimSpace(text)
}

func (x *xlsxBook) readStrings(part string) error {
	if part == "" {
		return nil
	}
	d, err := x.parts.open(part)
	if err != nil {
		return err
	}
	return walk(d, "", func(element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		if len(x.strings) == MaxCells {
			return errCells
		}
		var text xlsxText
		err := d.DecodeElement(&text, &element)
		x.strings = append(x.strings, text.String())
		return err
	})
}

func (x *xlsxBook) fill(s *sheet, part string) error {
	d, err := x.parts.open(part)
	if err != nil {
		return err
	}
	var cells []Cell
	return walk(d, "", func(element xml.StartElement) (err error) {
		switch element.Name.Local {
		case "row":
			number := s.last + 1
			if given := attribute(element, "r"); given != "" {
				number, _ = strconv.Atoi(given) // Zero is on no sheet.
			}
			if cells, err = x.readRow(d, cells[:0]); err != nil {
				return err
			}
			return s.add(number, isTrue(attribute(element, "hidden")), cells)
		case "mergeCell":
			return mergeRange(s, attribute(element, "ref"))
		}
		return nil
	})
}

func mergeRange(s *sheet, cells string) error {
	first, last, spans := strings.Cut(cells, ":")
	if !spans {
		return nil
	}
	left, top, err := excelize.CellNameToCoordinates(first)
	if err != nil {
		return err
	}
	right, bottom, err := excelize.CellNameToCoordinates(last)
	if err != nil {
		return err
	}
	return s.merge(area{top: top, left: left - 1, bottom: bottom, right: right - 1})
}

// xlsxCell is a cell as it is stored.
type xlsxCell struct {
	Address string   `xml:"r,attr"`
	Style   int      `xml:"s,attr"`
	Type    string   `xml:"t,attr"`
	Formula *string  `xml:"f"`
	Value   *string  `xml:"v"`
	Inline  xlsxText `xml:"is"`
}

func (x *xlsxBook) readRow(d *xml.Decoder, cells []Cell) ([]Cell, error) {
	next := 0
	err := walk(d, "row", func(element xml.StartElement) (err error) {
		if element.Name.Local != "c" {
			return d.Skip()
		}
		var stored xlsxCell
		if err := d.DecodeElement(&stored, &element); err != nil {
			return err
		}
		column := next
		if stored.Address != "" {
			column, _ = excelize.ColumnNameToNumber(strings.TrimRight(stored.Address, "0123456789"))
			column-- // One that cannot be read is then below zero.
		}
		if column < next || column >= sheetColumns {
			return errOffSheet
		}
		next = column + 1
		c, err := x.cell(stored)
		if c != (Cell{}) {
			cells = append(append(cells, make([]Cell, column-len(cells))...), c)
		}
		return err
	})
	return cells, err
}

func (x *xlsxBook) cell(stored xlsxCell) (Cell, error) {
	value := ""
	if stored.Value != nil {
		value = strings.TrimSpace(*stored.Value)
	}
	emptyText := stored.Value != nil && stored.Type == "str"
	switch {
	case stored.Type == "inlineStr":
		return Cell{Text: stored.Inline.String()}, nil
	case stored.Formula != nil && (x.stale || value == "" && !emptyText):
		return Cell{flaw: uncomputed}, nil
	case value == "":
		return Cell{}, nil
	}
	switch stored.Type {
	case "s":
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(x.strings) {
			return Cell{}, fmt.Errorf("cell %s refers to text that the workbook lacks", stored.Address)
		}
		return Cell{Text: x.strings[i]}, nil
	case "str":
		return Cell{Text: xlsxText{Plain: value}.String()}, nil
	case "b":
		return booleanCell(value), nil
	case "e":
		return Cell{Text: value, flaw: failed}, nil
	case "d":
		return dateCell(value, ""), nil
	}
	return x.formats.cell(value, stored.Style)
}

// booleanCell spells yes or no the same in every language.
func booleanCell(stored string) Cell {
	return Cell{Text: strings.ToUpper(strconv.FormatBool(isTrue(stored)))}
}
