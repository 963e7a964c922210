package trial

import (
	"fmt"
	"regexp"
	"slices"
)

// question is one that the product asks about a bundle.
type question struct {
	ID, Text string
	Answers  []string
}

// Answer is something that the person knows about their application. Both fields are regular expressions.
type Answer struct{ Asked, Picks string }

// pick gives the number of the answer that the person takes: the one that they know to be right, or else the first.
func (q question) pick(known []Answer) (int, error) {
	for _, a := range known {
		if !regexp.MustCompile(a.Asked).MatchString(q.Text) {
			continue
		}
		i := slices.IndexFunc(q.Answers, regexp.MustCompile(a.Picks).MatchString)
		if i < 0 {
			return 0, fmt.Errorf("the right answer is not on offer: %s", q.Text)
		}
		return i + 1, nil
	}
	return 1, nil
}
