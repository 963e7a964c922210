package tui

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhatIsTypedBeforeTheQuestionIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, person := io.Pipe()
		keys := keyboard{t.Context(), make(chan byte)}
		go keys.fill(in)
		go func() {
			defer person.Close()
			for range 5 {
				_, _ = io.WriteString(person, "y\r")
				time.Sleep(pause * 2 / 3)
			}
			time.Sleep(pause)
			_, _ = io.WriteString(person, "no")
		}()
		if !keys.drain() {
			t.Fatal("the question was given up")
		}
		if answer, err := io.ReadAll(keys); string(answer) != "no" || err != nil {
			t.Errorf("the answer is %q: %v", answer, err)
		}
	})
}
