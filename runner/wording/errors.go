package wording

import (
	"errors"
	"strings"

	"github.com/reprise/reprise/replay"
)

// Error gives an error's text, with advice on what to type where the command line has a remedy.
func Error(err error) string {
	text := err.Error()
	for _, advise := range advisers {
		if cause, advice := advise(err); cause != nil {
			text = strings.Replace(text, cause.Error(), cause.Error()+advice, 1)
		}
	}
	return text
}

// An adviser finds one kind of cause in an error, and gives the text that follows the cause's own.
// The cause is nil when the error has none of that kind.
type adviser func(err error) (cause error, advice string)

var advisers = []adviser{
	after(replay.ErrNoDatabase, "; give --db or set REPRISE_DB"),
}

// after advises on a sentinel error.
func after(sentinel error, advice string) adviser {
	return func(err error) (error, string) {
		if errors.Is(err, sentinel) {
			return sentinel, advice
		}
		return nil, ""
	}
}
