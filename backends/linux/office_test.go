//go:build linux

package linux

import "testing"

func TestEachColumnsLettersAreReadBack(t *testing.T) {
	if got := columnLetters(26) + " " + columnLetters(16383); got != "AA XFD" {
		t.Errorf("the letters are %s", got)
	}
	for want := range 16384 {
		if row, column := parseCellAddress("Cell " + columnLetters(want) + "12"); row != 11 || column != want {
			t.Fatalf("%s12 is read as row %d, column %d", columnLetters(want), row, column)
		}
	}
}
