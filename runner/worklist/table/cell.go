package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/lexicon"
)

// Cell is one value.
type Cell struct {
	// Text is what a person sees, without space at either end.
	Text string
	// Exact is the number, the YYYY-MM-DD date or the HH:MM:SS time, where the file stores one as such. A date
	// may have a time of day after it.
	Exact string
	// Continued is set in the further rows of a cell that is merged over several.
	Continued bool
	flaw      flaw
}

// flaw is why a workbook's cell holds no value that can be trusted.
type flaw uint8

const (
	sound flaw = iota
	failed
	uncomputed
	rounded
	covered
	tooEarly
)

// formulaError is what a spreadsheet shows in place of a value that it could not compute or fit.
var formulaError = lexicon.Pattern(`^(#[¡¿]?{formula-error} ?[!?]|#{not-available}!?|#{4,}|Err ?: ?\d{3})$`)

// Err says why the cell cannot be a value, or is nil.
func (c Cell) Err() error {
	mayBeError := strings.HasPrefix(c.Text, "#") || strings.HasPrefix(c.Text, "Err")
	switch {
	case len(c.Text) > MaxCell:
		return fmt.Errorf("it holds more than %d KB", MaxCell>>10)
	case c.flaw == failed, mayBeError && formulaError().MatchString(strings.Join(strings.Fields(c.Text), " ")):
		return fmt.Errorf("%s is a spreadsheet's error, not a value", c.Text)
	case c.flaw == uncomputed:
		return errors.New("its formula has no stored result; open the workbook in a spreadsheet program and save it")
	case c.flaw == rounded:
		const advice = "format the column as text and enter the value again"
		return fmt.Errorf("a spreadsheet keeps %d digits, and has rounded this to %s; %s",
			significantDigits, c.Text, advice)
	case c.flaw == tooEarly:
		return errors.New("spreadsheets differ on dates before March 1900; write it as text")
	case c.flaw == covered:
		return errors.New("it is merged with the cell to its left, so it has no value of its own")
	}
	return nil
}

const encodingAdvice = "save the file as UTF-8, or name its encoding, as in --encoding windows-1252"

func undecodable(text string) bool {
	return strings.ContainsRune(text, utf8.RuneError) || strings.ContainsRune(text, 0)
}

// packedCells are a row's cells in one string. Each is its flaw, and then its two texts behind their lengths.
type packedCells string

func pack(packed []byte, cells []Cell) []byte {
	for len(cells) > 0 && cells[len(cells)-1] == (Cell{}) {
		cells = cells[:len(cells)-1]
	}
	for _, c := range cells {
		packed = append(packed, byte(c.flaw))
		packed = append(binary.AppendUvarint(packed, uint64(len(c.Text))), c.Text...)
		packed = append(binary.AppendUvarint(packed, uint64(len(c.Exact))), c.Exact...)
	}
	return packed
}

// cut gives the first cell and those after it. Past the end, cells are empty.
func (p packedCells) cut() (c Cell, rest packedCells) {
	if p == "" {
		return c, p
	}
	c.flaw = flaw(p[0])
	c.Text, rest = p[1:].cutText()
	c.Exact, rest = rest.cutText()
	return c, rest
}

func (p packedCells) cutText() (string, packedCells) {
	length, start := binary.Uvarint([]byte(p[:min(len(p), binary.MaxVarintLen32)]))
	end := start + int(length)
	return string(p[start:end]), p[end:]
}

func (p packedCells) at(column int) (c Cell) {
	for range column + 1 {
		c, p = p.cut()
	}
	return c
}
