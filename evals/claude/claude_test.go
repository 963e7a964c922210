package claude_test

import (
	"errors"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/evals/claude"
	"github.com/reprise/reprise/test/rig/guestrig"
)

func TestALargeScreenIsShrunkAndClicksAreScaledBack(t *testing.T) {
	o := agent.Observation{Instruction: "Wave", Screen: image.NewRGBA(image.Rect(0, 0, 1920, 1080))}
	o.Turns = []agent.Turn{{Action: agent.Action{Kind: agent.Click, At: image.Pt(300, 150), Note: "open it"}}}
	model := guestrig.NewModel(t, func(c guestrig.Call) guestrig.Reply {
		if c.Screen.Bounds().Size() != image.Pt(1280, 720) ||
			!strings.Contains(c.Prompt, "left_click (200,100) open it") {
			t.Errorf("the model sees %v and:\n%s", c.Screen.Bounds(), c.Prompt)
		}
		return guestrig.Act(`{"action": "drag", "coordinate": [640, 360], "to": [1279, 719]}`)
	})
	a := claude.New(guestrig.Key, model.URL, "m")
	action, used, err := a.Act(t.Context(), o)
	if err != nil || action != (agent.Action{Kind: agent.Drag, At: image.Pt(960, 540), To: image.Pt(1919, 1079)}) ||
		used.Input != guestrig.TokensIn {
		t.Errorf("%v, %+v, %v", action, used, err)
	}
	short := a.Worst(o)
	o.Handover = strings.Repeat("山", 1000)
	if short.Input < 1280*720/750 || a.Worst(o).Input < short.Input+3000 {
		t.Errorf("the worst cases are %+v and %+v", short, a.Worst(o))
	}
}

func TestABusyServiceSaysHowLongToWait(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "42")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, guestrig.Refuse(429, "rate_limit_error", "Slow down.").Body)
	}))
	defer server.Close()
	o := agent.Observation{Screen: image.NewGray(image.Rect(0, 0, 8, 8))}
	_, _, err := claude.New(guestrig.Key, server.URL, "m").Act(t.Context(), o)
	if busy, ok := errors.AsType[*agent.BusyError](err); !ok || busy.Wait != 42*time.Second {
		t.Errorf("got %v", err)
	}
}

func TestEachFailureIsOneCallOfTheRightKind(t *testing.T) {
	o := agent.Observation{Screen: image.NewGray(image.Rect(0, 0, 8, 8))}
	done := guestrig.Act(`{"action": "done"}`)
	for reply, want := range map[guestrig.Reply]error{
		guestrig.Refuse(402, "billing_error", "No funds."): agent.ErrBilling,
		{Status: 429, Body: `{"type":"error","error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`}: agent.ErrBilling,
		guestrig.Refuse(400, "invalid_request_error", "You have reached your specified API usage limits."):                                  agent.ErrBilling,
		guestrig.Refuse(429, "rate_limit_error", "Slow down."):                                                                              agent.ErrPassing,
		guestrig.Refuse(529, "overloaded_error", "Busy."):                                                                                   agent.ErrPassing,
		guestrig.Act(`{"coordinate": "middle"}`):                                                                                            agent.ErrPassing,
		{Status: 200, Body: strings.Replace(done.Body, `"tool_use"`, `"max_tokens"`, 1)}:                                                    agent.ErrPassing,
		guestrig.Refuse(401, "authentication_error", "Wrong key."):                                                                          nil,
		{Status: 200, Body: `{"stop_reason":"refusal","content":[]}`}:                                                                       nil,
	} {
		model := guestrig.NewModel(t, func(guestrig.Call) guestrig.Reply { return reply })
		_, _, err := claude.New(guestrig.Key, model.URL, "m").Act(t.Context(), o)
		for _, kind := range []error{agent.ErrBilling, agent.ErrPassing} {
			if err == nil || errors.Is(err, kind) != errors.Is(want, kind) || model.Calls() != 1 ||
				strings.Contains(err.Error(), guestrig.Key) {
				t.Errorf("%v: %d calls: %v", reply, model.Calls(), err)
			}
		}
	}
}
