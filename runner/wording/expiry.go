package wording

import (
	"fmt"
	"time"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/retention"
)

// Expired is the reason that is stored for a run whose own has been kept long enough.
func Expired(outcome replay.Outcome) string {
	return fmt.Sprintf("The run ended %s. Its values and report are no longer kept.", outcome)
}

// Expiring tells a bundle's user that its recording is about to go.
func Expiring(e retention.Expiry) string {
	return fmt.Sprintf("The recording %s is kept only until %s, and learning its record check again needs it. "+
		"To keep it, copy it elsewhere.", e.Recording, e.On.Format(time.DateOnly))
}
