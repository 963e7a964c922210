package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
)

// Shift takes a list's unfinished items through a runner, in order.
type Shift struct {
	Runner *runner.Runner
	List   *List
	// Item is what each item is run with. The list gives its Params and its Key.
	Item runner.Item
	// Limit is the most items to run, not counting finished ones. Zero is all.
	Limit int
	// Results is the path of the results file.
	Results string
	// Ended is told of each item that has an outcome, whether it ran, was finished before or has to wait.
	Ended func(*Item, *runner.Record, Progress)

	results []Result
	// begun holds the unfinished items of which an earlier run sent a save.
	begun    map[int]bool
	progress Progress
	outputs  []string
	streak   runner.Streak
	saveAt   time.Time
}

// Progress is how far a shift has come, among the items that it is to run.
type Progress struct {
	Done, Of int
	// Left is the time still needed at the pace so far, or zero before that is known.
	Left time.Duration
	// spent and paced are the time and the count of the items that set the pace.
	spent time.Duration
	paced int
}

// Run returns an error alone when it refuses to begin. With a summary, the error is a fault in keeping the evidence.
func (s *Shift) Run(ctx context.Context) (*Summary, error) {
	started := time.Now()
	pending, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	var failure error
	var ending *runner.Record
	for n, i := range pending {
		if ending != nil {
			s.leave(i, ending)
			continue
		}
		record, err := s.run(ctx, &s.List.Items[i])
		if record.Outcome == replay.Refused && n == 0 {
			return nil, errors.New(record.Reason)
		}
		failure = cmp.Or(failure, err)
		s.progress.advance(record)
		s.take(i, record)
		if ctx.Err() != nil || s.streak.Ends(record) {
			ending = record
		}
		s.saveSoon()
	}
	summary := s.summary(started, ending)
	return summary, errors.Join(failure, s.save(), s.report(summary))
}

// begin notes the items that are finished, and lists those to run.
func (s *Shift) begin(ctx context.Context) (pending []int, err error) {
	if in, err := os.Stat(s.List.Path); err == nil {
		if out, err := os.Stat(s.Results); err == nil && os.SameFile(in, out) {
			return nil, errors.New("--results names the list itself")
		}
	}
	for _, step := range s.Item.Bundle.Flow.Steps {
		if step.As != "" && !slices.Contains(s.outputs, step.As) {
			s.outputs = append(s.outputs, step.As)
		}
	}
	s.results = make([]Result, len(s.List.Items))
	s.begun = map[int]bool{}
	for i := range s.List.Items {
		record, err := s.Runner.Finished(ctx, s.work(&s.List.Items[i]))
		if errors.Is(err, replay.ErrBegun) {
			s.begun[i] = true
			err = nil
		}
		switch {
		case err != nil:
			return nil, err
		case record != nil:
			s.take(i, record)
		case s.Limit == 0 || len(pending) < s.Limit:
			pending = append(pending, i)
			fallthrough
		default:
			s.results[i].Reason = "Not run yet."
			if s.begun[i] {
				s.results[i].Reason = begunBefore
			}
		}
	}
	s.progress.Of = len(pending)
	return pending, s.save()
}

func (s *Shift) work(item *Item) runner.Item {
	work := s.Item
	work.Params = item.Params
	work.Key = item.Key
	return work
}

// run runs one item. A fix that was approved meanwhile is in the bundle from then on, and an item that
// could not go on from where it stopped is run once more.
func (s *Shift) run(ctx context.Context, item *Item) (*runner.Record, error) {
	for again := false; ; again = true {
		before := s.Item.Bundle
		record, err := s.Runner.Run(ctx, s.work(item))
		if record.Repair == "" && record.Cause == "" {
			return record, err
		}
		fixed, unreadable := bundles.Load(before.Dir)
		if unreadable != nil || fixed.Digest() == before.Digest() {
			return record, err
		}
		fixed.Flow.URL = before.Flow.URL
		s.Item.Bundle = fixed
		if again || record.Outcome != replay.Halted || record.Digest == fixed.Digest() {
			return record, err
		}
	}
}

func (s *Shift) take(i int, r *runner.Record) {
	s.results[i] = Result{r.Outcome, r.PublicReason(), r.ID, r.Report, r.Ended(), r.AlreadyDone, r.Outputs}
	s.Ended(&s.List.Items[i], r, s.progress)
}

// leave gives an item that the list did not reach the reason why.
func (s *Shift) leave(i int, ending *runner.Record) {
	record := &runner.Record{
		Outcome: replay.Halted,
		Repair:  ending.Repair,
		Steps:   []replay.StepResult{},
		Params:  s.List.Items[i].Params,
	}
	record.Reason = "Not started, because the list had ended. Nothing was written."
	if ending.Repair != "" {
		record.Reason = fmt.Sprintf("Not started: it waits on fix %s. Nothing was written.", ending.Repair)
	}
	if s.begun[i] {
		record.Outcome = replay.Reconcile
		record.Reason = "Not started, because the list had ended. " + begunBefore
		record.Repair = ""
	}
	s.take(i, record)
}

const begunBefore = "An earlier run sent a save of this item, so look at the record before entering it by hand."

func (p *Progress) advance(r *runner.Record) {
	// An item that waited for a person says nothing of the pace.
	p.Done++
	if r.Repair == "" && !slices.ContainsFunc(r.Steps, func(s replay.StepResult) bool { return s.Setup }) {
		p.spent = p.spent + time.Duration(r.MS*float64(time.Millisecond))
		p.paced = p.paced + 1
	}
	p.Left = p.spent / time.Duration(max(p.paced, 1)) * time.Duration(p.Of-p.Done)
}

// save writes the results file, and sets the next time so that doing so takes a hundredth of the shift at most.
func (s *Shift) save() error {
	start := time.Now()
	err := s.List.WriteResults(s.Results, s.results, s.outputs)
	s.saveAt = time.Now().Add(100 * time.Since(start))
	return err
}

func (s *Shift) saveSoon() {
	if time.Now().After(s.saveAt) {
		_ = s.save() // A spreadsheet may have it open for now. The last save reports a fault.
	}
}
