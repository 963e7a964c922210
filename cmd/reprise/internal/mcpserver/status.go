package mcpserver

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
)

// status is a run as an agent may know it.
type status struct {
	Run string `json:"run"`
	// State is running, held or ended. Outcome is final only once it has ended.
	State       string            `json:"state"`
	Outcome     replay.Outcome    `json:"outcome,omitempty"`
	Cause       replay.Cause      `json:"cause,omitempty"`
	StoppedAt   string            `json:"stopped_at,omitempty"`
	Reason      string            `json:"reason,omitempty"`
	Outputs     map[string]string `json:"outputs,omitempty"`
	Provisional bool              `json:"provisional,omitempty"`
	Repair      string            `json:"repair,omitempty"`
	Token       string            `json:"token,omitempty"`
}

func (s *server) sees(profile replay.Profile) bool {
	return profile != replay.Regulated && s.Profile != replay.Regulated && Consent{s.Store.Home()}.given()
}

// describe leaves out whatever may quote a screen, unless a person has allowed that.
func (s *server) describe(r *runner.Record, state string) status {
	st := status{
		Run:         r.ID,
		State:       state,
		Outcome:     r.Outcome,
		Cause:       r.Cause,
		Provisional: r.Provisional,
		Repair:      r.Repair,
	}
	if r.StoppedAt != nil {
		st.StoppedAt = r.StoppedAt.String()
	}
	switch {
	case s.sees(r.Profile):
		st.Reason = r.Reason
		st.Outputs = r.Outputs
	case r.Outcome == replay.Verified && r.Cause == "" && r.Repair == "":
		st.Reason = r.Reason
	default:
		st.Reason = "The reason may quote the screen, so it is withheld: " + errNoConsent.Error() + "."
	}
	return st
}

func (s *server) statusOf(run *session) status {
	ended := run.ended()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case ended:
		return s.describe(&run.record, "ended")
	case run.token == "":
		return status{Run: run.record.ID, State: "running"}
	}
	st := s.describe(&run.record, "held")
	st.Token = run.token
	return st
}

type statusRequest struct {
	Run   string `json:"run,omitempty" jsonschema:"the default is the latest that this server started"`
	WaitS int    `json:"wait_s,omitempty" jsonschema:"wait up to so many seconds, at most 50, for the run to end or to stop again"`
}

func (s *server) runStatus(ctx context.Context, in statusRequest) (status, error) {
	const longestWait = 50 // Clients commonly give up on a call after a minute.
	s.mu.Lock()
	run := s.current
	if run != nil && in.Run != "" && in.Run != run.record.ID {
		run = nil
	}
	s.mu.Unlock()
	if run == nil {
		record, err := s.Store.Run(ctx, in.Run)
		if err != nil || record.ID != in.Run {
			return status{}, fmt.Errorf("there is no run %q", in.Run)
		}
		return s.describe(record, "ended"), nil
	}
	select {
	case <-run.changed:
	case <-run.done:
	case <-ctx.Done():
	case <-time.After(time.Duration(min(in.WaitS, longestWait)) * time.Second):
	}
	return s.statusOf(run), nil
}
