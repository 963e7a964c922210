package bundles

import (
	"crypto/sha256"
	"fmt"

	"github.com/reprise/reprise/internal/pattern"
)

// StepID names a step for as long as it is in its flow, wherever it moves and however it is repaired.
type StepID string

var stepID = pattern.Lazy(`^\pL[\pL\pN_-]*$`)

// idLetters spell no word, so an id is never taken for a number, a boolean or a remark.
const (
	idLetters = "bcdfghjkmnpqrstvwxz"
	idLength  = 4
)

// idSet is the ids that a flow's steps have.
type idSet map[StepID]bool

// add gives a step an id, made from what it does, unless it has one.
func (taken idSet) add(s *Step) {
	for n := 0; s.ID == ""; n++ {
		sum := sha256.Sum256(fmt.Append(nil, s.Lines(""), n))
		letters := make([]byte, idLength)
		for i := range letters {
			letters[i] = idLetters[int(sum[i])%len(idLetters)]
		}
		if !taken[StepID(letters)] {
			s.ID = StepID(letters)
		}
	}
	taken[s.ID] = true
}
