package worklist

import (
	"fmt"
	"strings"
)

// shownFaults is how many faults one message lists.
const shownFaults = 15

// faults counts what is wrong with a file, and keeps the first few.
type faults struct {
	shown []string
	count int
}

func (f *faults) add(err error) {
	f.count++
	if f.count <= shownFaults {
		f.shown = append(f.shown, err.Error())
	}
}

func (f *faults) err(path string) error {
	text := strings.Join(f.shown, "\n  ")
	switch {
	case f.count == 0:
		return nil
	case f.count == 1:
		return fmt.Errorf("%s: %s", path, text)
	case f.count > shownFaults:
		text += fmt.Sprintf("\n  and %d more", f.count-shownFaults)
	}
	return fmt.Errorf("%s has %d faults:\n  %s", path, f.count, text)
}
