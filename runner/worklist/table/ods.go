package table

import (
	"cmp"
	"encoding/xml"
	"errors"
	"strconv"
	"strings"
	"time"
)

// odsContent is the part of an OpenDocument workbook that holds all of its sheets.
const odsContent = "content.xml"

func readODS(parts archive, book *workbook) error {
	d, err := parts.open(odsContent)
	if err != nil {
		return err
	}
	style := ""
	hiding := map[string]bool{}
	return walk(d, "", func(element xml.StartElement) error {
		switch element.Name.Local {
		case "style":
			style = attribute(element, "name")
		case "table-properties":
			hiding[style] = attribute(element, "display") == "false"
		case "table":
			// What is not read of a sheet holds nothing that this walk looks for.
			visible := !hiding[attribute(element, "style-name")]
			return book.read(attribute(element, "name"), visible, func(s *sheet) error { return fillODS(d, s) })
		case "table-row":
			return d.Skip()
		}
		return nil
	})
}

func fillODS(d *xml.Decoder, s *sheet) error {
	number := 1
	return walk(d, "table", func(element xml.StartElement) error {
		switch element.Name.Local {
		case "shapes":
			return d.Skip()
		case "table-row":
			cells, err := readODSRow(d, s, number)
			if err != nil {
				return err
			}
			first := number
			number += repeats(element, "number-rows-repeated")
			visibility := attribute(element, "visibility")
			for n := first; n < number && len(cells) > 0 && err == nil; n++ {
				err = s.add(n, visibility == "collapse" || visibility == "filter", cells)
			}
			return err
		}
		return nil
	})
}

// repeats reads an attribute that counts from one.
func repeats(element xml.StartElement, name string) int {
	count, _ := strconv.Atoi(attribute(element, name))
	return min(max(count, 1), sheetRows)
}

func readODSRow(d *xml.Decoder, s *sheet, number int) (cells []Cell, err error) {
	next := 0
	err = walk(d, "table-row", func(element xml.StartElement) error {
		column := next
		next += repeats(element, "number-columns-repeated")
		if element.Name.Local != "table-cell" {
			return d.Skip()
		}
		var stored odsCell
		if err := d.DecodeElement(&stored, &element); err != nil {
			return err
		}
		c, err := stored.cell()
		if err != nil || c == (Cell{}) {
			return err
		}
		if next > sheetColumns {
			return errOffSheet
		}
		cells = append(cells, make([]Cell, column-len(cells))...)
		for len(cells) < next {
			cells = append(cells, c)
		}
		bottom := number + repeats(element, "number-rows-spanned") - 1
		right := column + repeats(element, "number-columns-spanned") - 1
		if bottom == number && right == column {
			return nil
		}
		return s.merge(area{top: number, left: column, bottom: bottom, right: right})
	})
	return cells, err
}

// odsCell is a cell as it is stored, with the text that it showed when it was saved.
type odsCell struct {
	Type       string         `xml:"urn:oasis:names:tc:opendocument:xmlns:office:1.0 value-type,attr"`
	ResultType string         `xml:"urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0 value-type,attr"`
	Number     string         `xml:"value,attr"`
	Date       string         `xml:"date-value,attr"`
	Time       string         `xml:"time-value,attr"`
	Boolean    string         `xml:"boolean-value,attr"`
	String     string         `xml:"string-value,attr"`
	Formula    string         `xml:"formula,attr"`
	Lines      []odsParagraph `xml:"p"`
}

func (o *odsCell) cell() (Cell, error) {
	var lines []string
	for _, line := range o.Lines {
		lines = append(lines, string(line))
	}
	shown := strings.TrimSpace(strings.Join(lines, "\n"))
	if o.ResultType == "error" {
		return Cell{Text: shown, flaw: failed}, nil
	}
	switch o.Type {
	case "float", "currency", "percentage":
		value, err := strconv.ParseFloat(o.Number, 64)
		return numberCell(value, shown), err
	case "date":
		return dateCell(o.Date, shown), nil
	case "time":
		// A duration such as PT07H30M00S.
		length, _ := time.ParseDuration(strings.ToLower(strings.Replace(o.Time, "PT", "", 1)))
		return timeCell(length, shown), nil
	case "boolean":
		return booleanCell(o.Boolean), nil
	}
	if o.Type == "" && o.Formula != "" && o.Lines == nil {
		return Cell{flaw: uncomputed}, nil
	}
	return Cell{Text: cmp.Or(shown, strings.TrimSpace(o.String))}, nil
}

// odsParagraph is a line of a cell's text.
type odsParagraph string

var errLongText = errors.New("a cell's text is longer than any spreadsheet allows")

func (p *odsParagraph) UnmarshalXML(d *xml.Decoder, _ xml.StartElement) error {
	var text strings.Builder
	for depth := 1; depth > 0; {
		token, err := d.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			depth++
			text.WriteString(odsSpace(token))
		case xml.EndElement:
			depth--
		}
		if text.Len() > MaxLine {
			return errLongText
		}
	}
	*p = odsParagraph(text.String())
	return nil
}

// odsSpace gives the white space that an element stands for.
func odsSpace(element xml.StartElement) string {
	switch element.Name.Local {
	case "s":
		return strings.Repeat(" ", repeats(element, "c"))
	case "tab":
		return "\t"
	case "line-break":
		return "\n"
	}
	return ""
}
