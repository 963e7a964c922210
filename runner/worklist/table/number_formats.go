package table

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// numberFormats says what the numbers of an XLSX workbook mean and how they show, by their cells' styles.
type numberFormats struct {
	styles   xlsxStyles
	from1904 bool
	// scratch is a workbook whose one cell spells a number in a format.
	scratch *excelize.File
	// used has the formats of the styles that were met, and spelt some of the cells.
	used  map[int]numberFormat
	spelt map[styledNumber]Cell
}

type xlsxStyles struct {
	Custom []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Cells []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

type styledNumber struct {
	stored string
	style  int
}

// maxSpelt is more cells than a list has different days.
const maxSpelt = 20_000

// numberKind is what a format shows a number as.
type numberKind int

const (
	asStored numberKind = iota
	asNumber
	asDate
	asTime
)

type numberFormat struct {
	kind numberKind
	// style is the format's in the scratch workbook.
	style int
}

func readNumberFormats(parts archive, part string, from1904 bool) (f *numberFormats, err error) {
	f = &numberFormats{
		from1904: from1904,
		scratch:  excelize.NewFile(excelize.Options{ShortDatePattern: "yyyy-mm-dd"}),
		used:     map[int]numberFormat{},
		spelt:    map[styledNumber]Cell{},
	}
	if part != "" {
		if f.styles, err = decodePart[xlsxStyles](parts, part); err != nil {
			return nil, err
		}
	}
	return f, f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904})
}

// cell gives the cell that stores a number and has a style.
func (f *numberFormats) cell(stored string, style int) (Cell, error) {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return Cell{}, fmt.Errorf("%.40q is stored as a number", stored)
	}
	format, err := f.formatOf(style)
	if err != nil || format.kind == asStored {
		return numberCell(value, ""), err
	}
	key := styledNumber{stored, style}
	if c, known := f.spelt[key]; known {
		return c, nil
	}
	shown, err := f.spell(stored, format)
	c := f.meaning(value, shown, format.kind)
	if len(f.spelt) < maxSpelt {
		f.spelt[key] = c
	}
	return c, err
}

const (
	day = 24 * time.Hour
	// firstOfMarch1900 is the first number that is the same date in Excel and LibreOffice.
	firstOfMarch1900 = 61
)

func (f *numberFormats) meaning(value float64, shown string, kind numberKind) Cell {
	switch kind {
	case asTime:
		return timeCell(time.Duration(value*float64(day)), shown)
	case asDate:
		if value != 0 && value < firstOfMarch1900 && !f.from1904 {
			return Cell{Text: shown, flaw: tooEarly}
		}
		if date, err := excelize.ExcelDateToTime(value, f.from1904); err == nil && value != 0 {
			return dateCell(date.Round(time.Second).Format("2006-01-02T15:04:05"), shown)
		}
	}
	return numberCell(value, shown)
}

// timeCell is a cell that stores a time of day or a duration.
func timeCell(d time.Duration, shown string) Cell {
	seconds := int(d.Round(time.Second).Seconds())
	exact := fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	return Cell{Text: cmp.Or(shown, exact), Exact: exact}
}

func (f *numberFormats) spell(stored string, format numberFormat) (string, error) {
	const sheet, cell = "Sheet1", "A1"
	if err := f.scratch.SetCellDefault(sheet, cell, stored); err != nil {
		return "", err
	}
	if err := f.scratch.SetCellStyle(sheet, cell, cell, format.style); err != nil {
		return "", err
	}
	shown, err := f.scratch.GetCellValue(sheet, cell)
	return strings.TrimSpace(shown), err
}

func (f *numberFormats) formatOf(style int) (format numberFormat, err error) {
	format, known := f.used[style]
	if known || style < 0 || style >= len(f.styles.Cells) {
		return format, nil
	}
	id := f.styles.Cells[style].Format
	spec := &excelize.Style{NumFmt: id}
	format.kind = builtInKind(id)
	for _, custom := range f.styles.Custom {
		if custom.ID == id {
			spec = &excelize.Style{CustomNumFmt: &custom.Code}
			format.kind = customKind(custom.Code)
		}
	}
	if format.kind != asStored {
		format.style, err = f.scratch.NewStyle(spec)
	}
	f.used[style] = format
	return format, err
}

// builtInKind knows the formats that ECMA-376 numbers, with those for Chinese, Japanese and Korean.
func builtInKind(id int) numberKind {
	switch {
	case id == 0 || id == 49:
		return asStored
	case 18 <= id && id <= 21, 32 <= id && id <= 33, 45 <= id && id <= 47:
		return asTime
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return asDate
	}
	return asNumber
}

func customKind(code string) numberKind {
	if code == "" || code == "@" || strings.EqualFold(code, "General") {
		return asStored
	}
	parser := nfp.NumberFormatParser()
	letters := ""
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			switch token.TType {
			case nfp.TokenTypeDateTimes:
				letters += strings.ToLower(token.TValue)
			case nfp.TokenTypeElapsedDateTimes:
				letters += "h"
			}
		}
	}
	switch {
	case letters == "":
		return asNumber
	case strings.ContainsAny(letters, "hs") && !strings.ContainsAny(letters, "yde"):
		return asTime
	}
	return asDate
}
