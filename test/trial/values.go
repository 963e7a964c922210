package trial

import (
	"fmt"
	"strings"
)

// Values are one record's fields by name, written as a clerk would give them.
type Values map[string]string

// lineSeparator parts the values in a column that has one for each line of a record.
const lineSeparator = "; "

// Lines gives the record's lines, which are held in these columns.
func (v Values) Lines(columns ...string) []Values {
	var lines []Values
	for _, column := range columns {
		for i, value := range strings.Split(v[column], lineSeparator) {
			if i == len(lines) {
				lines = append(lines, Values{})
			}
			lines[i][column] = value
		}
	}
	return lines
}

// parseTable reads a header and rows whose cells are parted by bars.
func parseTable(text string) (columns []string, rows []Values, err error) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		cells := strings.Split(line, "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if columns == nil {
			columns = cells
			continue
		}
		if len(cells) != len(columns) {
			return nil, nil, fmt.Errorf("the row %q does not have the columns %q", cells, columns)
		}
		row := Values{}
		for i, column := range columns {
			row[column] = cells[i]
		}
		rows = append(rows, row)
	}
	return columns, rows, nil
}
