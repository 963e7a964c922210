package reading

import (
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/verifier/source"
)

// Numeral spells an expected value as a number column would hold it: 2.0 as 2,
// true as 1. It reports false for anything but a finite number.
func Numeral(expected source.Value) (string, bool) {
	const widest = 10_000 // digits that an exponent may stand for
	switch expected.Text {
	case "true":
		return "1", true
	case "false":
		return "0", true
	}
	d, _, err := apd.NewFromString(expected.Text)
	if err != nil || d.Form != apd.Finite || d.Exponent > widest || d.Exponent < -widest {
		return expected.Text, false
	}
	d.Reduce(d)
	return d.Text('f'), true
}

// Float spells a 32-bit or 64-bit float in the fewest digits that give it back.
func Float(f float64, bits int) source.Value {
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e15) {
		format = 'e'
	}
	return source.Value{Kind: source.Float, Text: strconv.FormatFloat(f, format, -1, bits)}
}
