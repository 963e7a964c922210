package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/words"
)

// unzipLimit bounds the content of a workbook of some size. Within it nothing is unpacked to disk. Each cell
// holds its own address, so even a sheet of one value over and over packs to no less than a hundredth.
func unzipLimit(size int) int64 { return min(max(100*int64(size), 32<<20), 4*MaxBytes) }

// sheet is one sheet of an open workbook.
type sheet struct {
	*excelize.File
	name     string
	from1904 bool
	// uncomputed is set when some formula has no result at all, not even empty text.
	uncomputed bool
}

func readWorkbook(data []byte, want Want) (*Table, error) {
	limit := unzipLimit(len(data))
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, fmt.Errorf("it is not a workbook that can be read: %w", err)
	}
	defer file.Close()
	for name, content := range file.Pkg.Range {
		if source, _ := content.([]byte); strings.HasSuffix(fmt.Sprint(name), ".xml") && tooDeep(source) {
			return nil, fmt.Errorf("it is not a workbook that can be read: its XML is nested more than %d deep",
				maxDepth)
		}
	}
	s, h, err := pickSheet(file, want)
	if err != nil {
		return nil, err
	}
	t, err := h.table(want.Columns)
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", s.name, err)
	}
	if err := s.fill(t, h.number); err != nil {
		return nil, fmt.Errorf("sheet %q: %w", s.name, err)
	}
	return t, nil
}

// maxDepth is far above the dozen levels of a sheet or a chart.
const maxDepth = 1000

// tooDeep counts open elements, for which the XML reader has no limit.
func tooDeep(source []byte) bool {
	depth := 0
	for tag := range bytes.SplitSeq(source, []byte("<")) {
		switch {
		case len(tag) == 0 || tag[0] == '?' || tag[0] == '!':
		case tag[0] == '/':
			depth = max(depth-1, 0)
		case !bytes.Contains(tag, []byte("/>")):
			depth++
			if depth > maxDepth {
				return true
			}
		}
	}
	return false
}

// pickSheet finds the one visible sheet that has the columns, or else the one that comes nearest.
func pickSheet(file *excelize.File, want Want) (s sheet, best header, err error) {
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return s, best, err
	}
	var fitting []string
	for _, name := range file.GetSheetList() {
		if !isCandidate(file, name, want.Sheet) {
			continue
		}
		one := sheet{File: file, name: name, from1904: properties.Date1904 != nil && *properties.Date1904}
		rows, _, err := one.rows(false, titleRows)
		if err != nil {
			return s, best, err
		}
		numbers := make([]int, len(rows))
		for i := range numbers {
			numbers[i] = i + 1
		}
		h := bestHeader(rows, numbers, want.Columns)
		if h.names != nil && len(h.missing) == 0 {
			fitting = append(fitting, strconv.Quote(name))
		}
		if s.File == nil || h.names != nil && h.beats(best) {
			s = one
			best = h
		}
	}
	switch {
	case s.File == nil:
		err = fmt.Errorf("there is no sheet %q; it has %q", want.Sheet, file.GetSheetList())
	case len(fitting) > 1:
		err = fmt.Errorf("the sheets %s each have the columns; pick one with --sheet", words.List(fitting))
	}
	return s, best, err
}

// isCandidate reports whether a sheet is the one that is asked for or, when none is, a visible one.
func isCandidate(file *excelize.File, name, asked string) bool {
	if asked != "" {
		return strings.EqualFold(name, asked)
	}
	visible, _ := file.GetSheetVisible(name) // The name is the workbook's own.
	return visible
}

// rows streams a sheet's first rows, as shown or as stored, with the numbers of those that are hidden.
func (s sheet) rows(stored bool, limit int) (all [][]string, hidden []int, err error) {
	rows, err := s.Rows(s.name)
	if err != nil {
		return nil, nil, err
	}
	for count := 0; err == nil && len(all) < limit && rows.Next(); {
		if rows.GetRowOpts().Hidden {
			hidden = append(hidden, len(all)+1)
		}
		var cells []string
		cells, err = rows.Columns(excelize.Options{RawCellValue: stored})
		count += len(cells)
		if count > MaxCells {
			err = errCells
		}
		if len(cells) > MaxColumns+1 { // One stray cell pads its row to the sheet's far edge.
			cells = append(slices.Clone(cells[:MaxColumns]), cells[len(cells)-1])
		}
		all = append(all, cells)
	}
	return all, hidden, cmp.Or(err, rows.Error(), rows.Close())
}

func (s sheet) fill(t *Table, header int) error {
	var shown, stored [][]string
	var hidden []int
	var both errgroup.Group
	both.Go(func() (err error) {
		shown, hidden, err = s.rows(false, excelize.TotalRows)
		return err
	})
	both.Go(func() (err error) {
		stored, _, err = s.rows(true, excelize.TotalRows)
		return err
	})
	if err := both.Wait(); err != nil {
		return err
	}
	s.uncomputed = s.mentions("</f></c>")
	gapsMayHide := s.uncomputed || s.mentions("<mergeCell ", "</f><v></v>", "</f><v/>", "</f><v />")
	for r := header; r < len(shown); r++ {
		if !slices.ContainsFunc(stored[r], func(text string) bool { return strings.TrimSpace(text) != "" }) {
			continue
		}
		row := Row{r + 1, make([]Cell, len(t.Header))}
		if _, found := slices.BinarySearch(hidden, row.Number); found {
			return fmt.Errorf(
				"row %d is hidden or filtered out, so it is not clear whether to enter it; show it or delete it",
				row.Number)
		}
		for i := range min(len(shown[r]), len(row.Cells)) {
			row.Cells[i].Text = strings.TrimSpace(shown[r][i])
		}
		for _, i := range t.Index {
			var err error
			switch {
			case i < len(stored[r]) && stored[r][i] != "":
				row.Cells[i], err = s.cell(row, i, stored[r][i])
			case gapsMayHide:
				row.Cells[i], err = s.gap(row, i)
			}
			if err != nil {
				return t.Errorf(row, i, "%w", err)
			}
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
	return nil
}

// mentions reports whether any sheet's source holds one of some marks. Looking at single cells loads
// a whole sheet, so it is done only where that can matter.
func (s sheet) mentions(marks ...string) (found bool) {
	for name, content := range s.Pkg.Range {
		source, _ := content.([]byte)
		found = found || strings.Contains(fmt.Sprint(name), "worksheets/") &&
			slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(source, []byte(mark)) })
	}
	return found
}

func address(row Row, column int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row.Number) // They come from the sheet, so they are in range.
	return name
}

// gap reads a cell that stores nothing. It may be part of a merged cell, or a formula that was never computed.
func (s sheet) gap(row Row, column int) (Cell, error) {
	at := address(row, column)
	stored, err := s.GetCellValue(s.name, at, excelize.Options{RawCellValue: true})
	formula, _ := s.GetCellFormula(s.name, at)
	kind, _ := s.GetCellType(s.name, at)
	mayLackResult := s.uncomputed || kind != excelize.CellTypeFormula
	if stored == "" && formula != "" && mayLackResult {
		return Cell{}, errors.New(
			"its formula has no stored result; open the workbook in a spreadsheet program and save it",
		)
	}
	if err != nil || stored == "" {
		return Cell{}, err
	}
	if row.Cells[column].Text, err = s.GetCellValue(s.name, at); err != nil {
		return Cell{}, err
	}
	return s.cell(row, column, stored)
}

var (
	storedNumber = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?$`)
	// twoWays is a decimal number if the cell holds a number, and may be thousands if it holds text.
	twoWays = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

// significantDigits is how many a spreadsheet works to. The rest of what it stores is binary noise.
const significantDigits = 15

// cell adds to what a cell shows the number or date that it stores.
func (s sheet) cell(row Row, column int, stored string) (Cell, error) {
	c := row.Cells[column]
	shownAsStored := c.Text == stored
	isBoolean := c.Text == "TRUE" || c.Text == "FALSE"
	if shownAsStored && !twoWays.MatchString(stored) || isBoolean || !storedNumber.MatchString(stored) {
		return c, nil
	}
	if shownAsStored {
		kind, err := s.GetCellType(s.name, address(row, column))
		isNumber := kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber
		if err != nil || !isNumber {
			return c, err
		}
	}
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return c, err
	}
	if date, err := excelize.ExcelDateToTime(value, s.from1904); err == nil && showsDate(c.Text, date) {
		c.Exact = strings.TrimSuffix(date.Round(time.Second).Format(time.DateTime), " 00:00:00")
		return c, nil
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', significantDigits, 64), 64)
	c.Exact = strconv.FormatFloat(value, 'f', -1, 64)
	if strings.Contains(c.Text, "E+") && len(c.Exact) <= significantDigits {
		c.Text = c.Exact
	}
	c.Text = cmp.Or(c.Text, c.Exact)
	return c, nil
}

var digitRuns = regexp.MustCompile(`\d+`)

// showsDate reports whether a number's format shows it as this date: with its day, and with its month's
// name or else its month and year, and with no other run of digits that is too long for a date.
func showsDate(shown string, date time.Time) bool {
	var parts []int
	for _, run := range digitRuns.FindAllString(shown, -1) {
		n, _ := strconv.Atoi(run)
		parts = append(parts, n)
	}
	has := func(n int) bool { return slices.Contains(parts, n) }
	year := has(date.Year()) || has(date.Year()%100)
	if strings.Contains(shown, date.Month().String()[:3]) {
		return year || has(date.Day())
	}
	return shown == date.Format("20060102") ||
		len(parts) >= 3 && year && has(int(date.Month())) && has(date.Day()) && date.Year() > 1900
}
