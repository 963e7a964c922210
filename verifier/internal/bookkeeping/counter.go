package bookkeeping

import (
	"strconv"

	"github.com/reprise/reprise/verifier/source"
)

// Rise is how far a whole number in a column went up, or 0.
func Rise(c source.Change, column string) int {
	was, err := strconv.Atoi(c.Before[column].Text)
	now, _ := strconv.Atoi(c.After[column].Text)
	if err != nil || now <= was {
		return 0
	}
	return now - was
}
