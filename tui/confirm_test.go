package tui

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhatIsTypedBeforeTheQuestionIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, keyboard := io.Pipe()
		keys := typed{t.Context(), make(chan byte)}
		go keys.fill(in)
		go func() {
			defer keyboard.Close()
			for range 5 {
				_, _ = io.WriteString(keyboard, "y\r")
				time.Sleep(pause * 2 / 3)
			}
			time.Sleep(pause)
			_, _ = io.WriteString(keyboard, "no")
		}()
		if !keys.drain() {
			t.Fatal("the question was given up")
		}
		if answer, err := io.ReadAll(keys); string(answer) != "no" || err != nil {
			t.Errorf("the answer is %q: %v", answer, err)
		}
	})
}
