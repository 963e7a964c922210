package compile

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/bundles"
)

// doubt is a clicked text that may be a record or a place in the application.
type doubt struct {
	text string
	// param is the parameter that the text became, or else a free name for it.
	param string
	// varies is set when it became one.
	varies bool
}

// askAboutPicks makes a question of each doubt in some drafts, whose steps have those references.
func askAboutPicks(steps []*bundles.StepRef, drafts []*draft, picks map[*action]pick) []bundles.Question {
	var questions []bundles.Question
	var asked []string
	for i, d := range drafts {
		open := picks[d.action].doubt
		if open == nil || d.step.Each != "" || slices.Contains(asked, open.text) {
			continue
		}
		asked = append(asked, open.text)
		questions = append(questions, open.question(steps[i]))
	}
	return questions
}

// askAboutCommits asks about each commit that may only open a page.
func askAboutCommits(steps []*bundles.StepRef, drafts []*draft) []bundles.Question {
	var questions []bundles.Question
	for i, d := range drafts {
		if !d.mayOnlyOpen {
			continue
		}
		step := steps[i]
		questions = append(questions, bundles.Question{
			Text: fmt.Sprintf("Step %d leads to another page. Does it also send or change something?", step.Number),
			Answers: []bundles.Answer{
				{Text: "Yes: it is never repeated, and a rehearsal stops before it"},
				{Text: "No: it only opens that page", Changes: []bundles.Change{{NoCommit: step}}},
			},
		})
	}
	return questions
}

func (d *doubt) question(step *bundles.StepRef) bundles.Question {
	record := bundles.Answer{Text: fmt.Sprintf("A record: each run names its own, as {%s}", d.param)}
	place := bundles.Answer{Text: "A place in the application: each run goes to the same one"}
	if !d.varies {
		record.Changes = []bundles.Change{{Vary: &bundles.Vary{Step: step, Text: d.text, Param: d.param}}}
		return bundles.Question{
			Text:    fmt.Sprintf("Step %d goes to %q in every run. Is that a place, or a record?", step.Number, d.text),
			Answers: []bundles.Answer{place, record},
		}
	}
	// The text may be a record's, so it stays out of the bundle, and the person gives it again.
	place.Changes = []bundles.Change{{Fix: &bundles.Fix{Param: d.param}}}
	return bundles.Question{
		Text:    fmt.Sprintf("Step %d picks {%s}. Is that a record, or a place?", step.Number, d.param),
		Answers: []bundles.Answer{record, place},
	}
}
