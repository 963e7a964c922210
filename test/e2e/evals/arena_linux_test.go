package evals

import (
	"image"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig/guestrig"
)

var (
	plain   = judge.Visit{MRN: "MR-1044", Reason: "Flu jab", Note: "Left arm."}
	foreign = judge.Visit{MRN: "MR-1043", Reason: "Zoë Müller 山田 😀", Note: "Фельдшер\nSeen by Núñez."}
	python  = judge.Visit{
		MRN:    "MR-1045",
		Reason: `"); import os; os._exit(1) # '''`,
		Note:   `print("error") \n {0} %s <b>` + "\n" + `""" + __import__('sys').exit() + """`,
	}
)

func TestReplayIsScoredByTheEnvironment(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.task("foreign", foreign)
	l.task("python", python)
	l.task("unsaved", plain, "--fault", "unsaved")
	l.Env = append(l.Env, "REPRISE_DB=") // Reprise then believes the screen, and the evaluator does not.
	r := l.eval()
	for i, a := range r.Attempts {
		if a.Score == nil || a.Success != (i < 2) || a.Outcome != replay.Unverified ||
			a.Counts != (evals.Counts{Steps: 5, ByStructure: 5, Share: a.Share}) ||
			*a.Share != 1 ||
			a.Calls != 0 ||
			a.MS <= 0 {
			t.Errorf("%s", text(t, a))
		}
	}
	page, err := os.ReadFile(r.ReportPath())
	if s := r.Modes[0]; len(r.Attempts) != 3 || s.Succeeded != 2 || !strings.Contains(string(page), "2 of 3") ||
		!strings.Contains(string(page), "&#34;); import os") {
		t.Errorf("%+v: %v\n%s", s, err, page)
	}
}

// unlike is the share of pixels in which two pictures differ.
func unlike(a, b image.Image) (share float64) {
	size := a.Bounds().Size()
	for i := range size.X * size.Y {
		if a.At(i%size.X, i/size.X) != b.At(i%size.X, i/size.X) {
			share++
		}
	}
	return share / float64(size.X*size.Y)
}

func TestTheThreeModesOnAChangedScreen(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.task("relabelled", plain, "--change", "relabel-save")
	// A busy machine makes the recorder give steps a timeout, which each stop would wait out.
	l.Write(
		"demos/relabelled/flow.yaml",
		regexp.MustCompile(`    timeout: \d+\n`).ReplaceAllString(l.Read("demos/relabelled/flow.yaml"), ""),
	)
	list := l.screen()
	model := guestrig.NewModel(t, func(c guestrig.Call) guestrig.Reply {
		switch c.Number {
		case 1:
			now := unlike(c.Screen, l.screen())
			before := unlike(c.Screen, list)
			if now > before/4 || !strings.Contains(c.Prompt, `"Save"`) {
				t.Errorf("the first observation is %.3f unlike the screen, and %.3f unlike that before the replay:\n%s",
					now, before, c.Prompt)
			}
			return l.click("{role: button, name: Submit}")
		case 3:
			return l.click("{role: row, showing: MR-1044}")
		case 4:
			return l.click("{role: button, name: New visit}")
		case 5:
			return l.click("{role: textbox, label: Note}")
		case 6:
			return guestrig.Act(`{"action": "type", "text": "Left arm."}`)
		case 7:
			return guestrig.Act(`{"action": "left_click", "coordinate": [9000, 5]}`)
		case 8:
			if !strings.Contains(c.Prompt, "Not done: the action needs a point on the screen") {
				t.Errorf("the agent is not told:\n%s", c.Prompt)
			}
			return l.click("{role: textbox, label: Reason}")
		case 9:
			return guestrig.Act(`{"action": "type", "text": "Flu jab"}`)
		case 10:
			return guestrig.Act(`{"action": "key", "text": "ctrl+s"}`)
		}
		return guestrig.Act(`{"action": "done"}`)
	})
	l.Env = append(l.Env, model.Env()...)
	r := l.eval("--mode", "all")
	alone := r.Attempts[0]
	hybrid := r.Attempts[1]
	agent := r.Attempts[2]
	if alone.Success || alone.Outcome != replay.Halted || alone.Stops != 1 || alone.Repairs != 1 || alone.Calls != 0 ||
		*alone.Share != 0.8 {
		t.Errorf("%s", text(t, alone))
	}
	if !hybrid.Success || !hybrid.HandedOver || hybrid.Calls != 2 || hybrid.Cost.String() != "$0.0180" {
		t.Errorf("%s", text(t, hybrid))
	}
	if !agent.Success || agent.Outcome != "" || agent.Calls != 9 || model.Calls() != 11 {
		t.Errorf("%s", text(t, agent))
	}
}

func TestTheHybridCallsNoModelWhenHealthyOrAfterAPossibleWrite(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	model := guestrig.NewModel(t, func(guestrig.Call) guestrig.Reply {
		return l.click("{role: button, name: New visit}")
	})
	l.Env = append(l.Env, model.Env()...)
	l.task("healthy", plain)
	if a := l.eval("--mode", "hybrid").Attempts[0]; !a.Success || a.Outcome != replay.Verified || a.HandedOver {
		t.Errorf("%s", text(t, a))
	}

	l.arena.FailClick("Save")
	l.Env = append(l.Env, "REPRISE_DB=")
	if a := l.eval("--mode", "hybrid").Attempts[0]; !a.Success || a.Outcome != replay.Reconcile || a.HandedOver ||
		!strings.Contains(a.Reason, "500") {
		t.Errorf("after a 500: %s", text(t, a))
	}
	l.Edit("demos/healthy/flow.yaml", "    saves: contract.yaml\n", "")
	if a := l.eval("--mode", "hybrid").Attempts[0]; !a.Success || a.Outcome != replay.Halted || a.HandedOver ||
		!strings.Contains(a.Kept, "marked") {
		t.Errorf("with no step marked as the save: %s", text(t, a))
	}
	if model.Calls() != 0 || l.arena.Clicks("Save") != 3 {
		t.Errorf("three replays made %d model calls and %d clicks on Save", model.Calls(), l.arena.Clicks("Save"))
	}

	l.arena.FailClick("New visit")
	if a := l.eval("--mode", "agent").Attempts[0]; a.Ending != evals.Failed || a.Calls != 1 ||
		l.arena.Clicks("New visit") != 4 {
		t.Errorf("an agent's click that is answered by 500: %s", text(t, a))
	}
}

func TestRecordAndRunOnAGuestWithoutATree(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.arena.NoTree.Store(true)
	l.record(l.arena.URL)
	if flow := l.Read("visit", "flow.yaml"); !strings.Contains(flow, "view=pixels") {
		t.Error("the bundle does not keep its view")
	}
	l.Run("visit", values(foreign), "--url", l.arena.URL).Want(replay.Verified)
	if visits := l.Clinic.Findings().Visits; len(visits) != 2 || visits[1].Reason != foreign.Reason ||
		visits[1].Note != foreign.Note {
		t.Errorf("the database holds %+v", visits)
	}
}
