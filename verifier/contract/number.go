package contract

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

var (
	fraction     = regexp.MustCompile(`^-?\d{1,30}/\d{1,30}$`)
	decimalComma = regexp.MustCompile(`^-?\d+,\d+$`)
)

// Quantity reads a number that is stored as one, or as text such as 18.75, 18,75 or 75/4. It is nil for any other
// value.
func Quantity(v source.Value) *big.Rat {
	text := v.Text
	if decimalComma.MatchString(text) {
		text = strings.Replace(text, ",", ".", 1)
	}
	if v.Kind == source.Bytes || !fraction.MatchString(text) && source.Decimal(text) == nil {
		return nil
	}
	if above, below, ok := strings.Cut(text, "/"); ok { // SetString would read a leading zero as octal.
		a, _ := new(big.Int).SetString(above, 10)
		b, _ := new(big.Int).SetString(below, 10)
		if b.Sign() == 0 {
			return nil
		}
		return new(big.Rat).SetFrac(a, b)
	}
	n, _ := new(big.Rat).SetString(text)
	return n
}

// mostPlaces is how many decimal places a quotient is spelt with.
const mostPlaces = 18

// NumberOf spells a quantity as a decimal.
func NumberOf(n *big.Rat) source.Value {
	return source.NumberOf(source.Decimal(n.FloatString(mostPlaces)))
}

// floatError is the relative error that a few operations on binary fractions stay within.
var floatError = big.NewRat(1, 1e12)

// isAbout reports whether a stored number is the result of a calculation: exactly, as near as binary fractions
// come, or rounded to some places.
func isAbout(stored source.Value, exact *big.Rat, places *int) bool {
	n := Quantity(stored)
	if n == nil {
		return false
	}
	off := new(big.Rat).Sub(n, exact)
	off.Abs(off)
	noise := new(big.Rat)
	if stored.Kind == source.Float {
		noise.Add(noise.Abs(exact), big.NewRat(1, 1)).Mul(noise, floatError)
	}
	if places == nil || off.Cmp(noise) <= 0 {
		return off.Cmp(noise) <= 0
	}
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(*places)), nil))
	rounded := new(big.Rat).Mul(n, scale).IsInt()
	return rounded && off.Mul(off, scale).Cmp(big.NewRat(1, 2)) <= 0
}
