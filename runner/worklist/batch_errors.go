package worklist

import (
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner"
)

// OverlapError refuses a file that has rows of an earlier list, and is not plainly that list again.
type OverlapError struct {
	Batch *runner.Batch
	// Shared counts the file's items that the batch has begun, and Of all of them.
	Shared, Of int
	// Lost counts those that the batch has begun and the file does not have.
	Lost int
	// Elsewhere has the numbers of the rows that the batch has not begun and another has. Other is one such.
	Elsewhere []int
	Other     *runner.Batch
}

// mostRowsNamed bounds the rows that an error lists.
const mostRowsNamed = 20

func (e *OverlapError) Error() string {
	text := fmt.Sprintf(
		"%d of the file's %s went in with the list %q",
		e.Shared,
		words.Count(e.Of, "item"),
		e.Batch.Name,
	)
	if e.Batch.Path != "" {
		text += " from " + e.Batch.Path
	}
	text += ", last run on " + e.Batch.Updated.Local().Format(time.DateOnly)
	if e.Lost > 0 {
		text += fmt.Sprintf(", which had %d more that this file lacks", e.Lost)
	}
	if e.Other != nil {
		numbers := strings.Trim(fmt.Sprint(e.Elsewhere[:min(len(e.Elsewhere), mostRowsNamed)]), "[]")
		if len(e.Elsewhere) > mostRowsNamed {
			numbers += " ..."
		}
		const format = ". %s went in with another list, such as %q: row %s"
		text += fmt.Sprintf(format, words.Count(len(e.Elsewhere), "other item"), e.Other.Name,
			strings.ReplaceAll(numbers, " ", ", "))
	}
	return text + ". Nothing was entered"
}

// ReshapedError refuses to go on with a list whose finished rows can no longer be told.
type ReshapedError struct {
	Batch *runner.Batch
	Param string
}

func (e *ReshapedError) Error() string {
	const text = "the list %q was run when the flow had the parameter %s, so its finished rows cannot be told. " +
		"Nothing was entered"
	return fmt.Sprintf(text, e.Batch.Name, e.Param)
}

// UnfinishedError refuses to repeat a list while its last repetition is part-way.
type UnfinishedError struct{ Batch *runner.Batch }

func (e *UnfinishedError) Error() string {
	return fmt.Sprintf("this file is being entered again already, as the list %q. Nothing was entered", e.Batch.Name)
}
