package learn

import (
	"testing"
	"time"

	"github.com/reprise/reprise/verifier/source"
)

func TestADateThatIsStoredAtNoonIsNoStampWhenItIsShownAtNoon(t *testing.T) {
	shown := time.Date(2031, 3, 4, 12, 2, 0, 0, time.UTC)
	date := Param{Name: "date", Value: source.Value{Kind: source.Date, Text: "2031-03-04"}}
	s := &study{
		demo:   Demonstration{Params: []Param{date}},
		period: source.Period{From: shown, To: shown.Add(time.Minute)},
	}
	for text, want := range map[string]bool{"2031-03-04 12:00:00": false, "2031-03-04 12:02:31": true} {
		if got := s.isStamp(source.Value{Kind: source.Text, Text: text}); got != want {
			t.Errorf("%s is a stamp: %v", text, got)
		}
	}
}
