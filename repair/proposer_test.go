package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/verdict"
)

// slides is a form that shows the next of some screens after each click.
type slides struct {
	outlines []string
	clicked  []string
}

func (s *slides) now() *target.Screen { return screen(s.outlines[len(s.clicked)]) }

func (s *slides) Look(context.Context) (*target.Screen, error)    { return s.now(), nil }
func (s *slides) LookAll(context.Context) (*target.Screen, error) { return s.now(), nil }
func (s *slides) FieldsHold(context.Context) error                { return nil }
func (s *slides) CloseMenus(context.Context) error                { return nil }

func (s *slides) Do(_ context.Context, step *bundles.Step) error {
	s.clicked = append(s.clicked, step.Target().Name)
	return nil
}

func (s *slides) Await(_ context.Context, passes func(*target.Screen) bool) (*target.Screen, bool) {
	return s.now(), passes(s.now())
}

// windowFlow has its form in the main window.
var windowFlow = strings.Replace(flow, ", within: {role: dialog, name: Order}", "", 1)

const orderForm = "window \"Shop\"\n  heading \"Order SO-7\"\n  button \"Save\"\n"

func underNotice(text, button string) string {
	const outline = "dialog \"Notice\" modal at=0,900,600,99\n  label %q\n  button %q ref=\"it\" at=0,950,90,30\n"
	return orderForm + fmt.Sprintf(outline, text, button)
}

// stoppedAtSave gives a proposer for a run that has stopped before its save.
func stoppedAtSave(t *testing.T, profile replay.Profile, outlines ...string) (*Proposer, *slides) {
	form := &slides{outlines: outlines}
	request := Request{
		Setting: setting(t, backends.Tree, windowFlow),
		At:      bundles.Place{Index: 1},
		Stop:    "why",
		form:    form,
	}
	request.Profile = profile
	return NewProposer(request, &sketch.Backend{}), form
}

func TestASearchAndAnAgentMakeTheSameProposal(t *testing.T) {
	outlines := []string{underNotice("An update is ready", "Later"), orderForm}
	proposer, _ := stoppedAtSave(t, replay.Standard, outlines...)
	searched, err := proposer.Propose(t.Context(), Search{})
	if err != nil {
		t.Fatal(err)
	}

	proposer, form := stoppedAtSave(t, replay.Standard, outlines...)
	click := func(ref backends.Ref) (*Proposal, error) {
		return proposer.Propose(t.Context(), AgentClick{Screen: form.now(), Node: form.now().Find(ref)})
	}
	save := target.Matches(form.now(), proposer.draft.goalTarget(), bundles.Values{})[0]
	if _, err := click(form.now().Nodes[save].Ref); err == nil {
		t.Fatal("a click on Save was admitted")
	}
	taught, err := click("it")
	if err != nil || taught.ID != searched.ID || len(taught.Edits) != 1 || form.clicked != nil ||
		!slices.Equal(taught.Checks, searched.Checks) {
		t.Errorf("the agent's is %+v, %v; the search's %+v", taught, err, searched)
	}
}

func TestASearchPressesNoButtonOfANotice(t *testing.T) {
	later := underNotice("An update is ready", "Later")
	for outline, want := range map[string]string{
		later: "pending, untried true",
		underNotice("Offener Betrag", "Bezahlen"):                  "pending, untried true",
		underNotice("All customers will get a letter", "OK"):       "pending, untried true",
		underNotice("News", "More"):                                "pending, untried true",
		underNotice("News", "Continue") + "  button \"Read more\"": "pending, untried true",
		underNotice("2.1", "Later"):                                "needs_band, untried true",
		orderForm:                                                  ErrNothingChanged.Error(),
		strings.Replace(later, "SO-7", "SO-8", 1):                  "SO-7",
	} {
		proposer, form := stoppedAtSave(t, replay.Standard, outline, orderForm)
		p, err := proposer.Propose(t.Context(), Search{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s, untried %t", p.State, p.Untried)
		}
		if !strings.Contains(got, want) || form.clicked != nil {
			t.Errorf("%s: got %s after the clicks %q; want %s", outline, got, form.clicked, want)
		}
	}
}

func TestAnAgentsClickIsMadeOnlyWhereTheRoleProvesThatItOpens(t *testing.T) {
	for control, made := range map[string]bool{
		`tab "Details"`:               true,
		`menuitem "Tools" expandable`: true,
		`menuitem "Refresh"`:          false,
		`button "More"`:               false,
		`button "Share" expandable`:   false,
		`link "Details"`:              false,
	} {
		outline := orderForm + "  group \"Extras\"\n    label \"Further choices\"\n    " + control + ` ref="it"`
		proposer, form := stoppedAtSave(t, replay.Standard, outline, outline)
		_, err := proposer.Propose(t.Context(), AgentClick{Screen: form.now(), Node: form.now().Find("it")})
		if (form.clicked != nil) != made {
			t.Errorf("%s: it clicked %q, %v", control, form.clicked, err)
		}
	}
}

func TestARegulatedProposalKeepsNothingOfTheScreen(t *testing.T) {
	proposer, _ := stoppedAtSave(t, replay.Regulated, underNotice("An update is ready", "Later"), orderForm)
	p, err := proposer.Propose(t.Context(), Search{})
	if err != nil || p.Evidence.Live != nil || p.Evidence.Values != nil || p.Dialog != nil || p.Stop == "why" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAConfirmationBecomesTheSaveAndIsNotClicked(t *testing.T) {
	proposer, form := stoppedAtSave(t, replay.Standard, underNotice("Keep the order?", "Yes")+"  button \"No\"")
	proposer.request.saveSent = true
	p, err := proposer.Propose(t.Context(), Search{})
	if err != nil {
		t.Fatal(err)
	}
	added := p.Edits[len(p.Edits)-1].New
	if added.Saves != "contract.yaml" || !slices.Contains(added.Identity.Params(), "order") || form.clicked != nil {
		t.Errorf("after the clicks %q it adds %q", form.clicked, added.Lines(""))
	}
}

func TestWhatAPersonPicksOrShowsNeedsNoRecordCheck(t *testing.T) {
	s := screen(strings.Replace(orderForm, `"Save"`, `"Store" ref="it"`, 1))
	view := View{Screen: s, Node: s.Find("it")}
	click := bundles.Step{Click: &bundles.Target{Role: backends.RoleButton, Name: "Store"}, Saves: bundles.Unchecked}
	request := Request{Setting: setting(t, backends.Pixels, windowFlow), At: bundles.Place{Index: 1}}
	request.Verifier = false
	for _, source := range []Source{Picked{Screen: s, Node: view.Node}, Shown{Steps: []Demonstrated{{click, view}}}} {
		p, err := NewProposer(request, &sketch.Backend{}).Propose(t.Context(), source)
		if err != nil || p.Basis != Taught || p.Resume != request.At || p.Edits[0].New.Click.Name != "Store" {
			t.Errorf("%T: got %+v, %v", source, p, err)
		}
	}
}

func TestWhichRunsAreEligible(t *testing.T) {
	halted := func(cause driver.Cause) replay.Result {
		return replay.Result{Outcome: replay.Halted, Stop: &driver.Stop{Cause: cause}}
	}
	doubted := func(saves int, cause verdict.Cause) replay.Result {
		check := &verifier.Result{Verdict: verifier.Uncertain, Reasons: []verdict.Reason{{Cause: cause}}}
		return replay.Result{Outcome: replay.Reconcile, Saves: saves, Checks: []*verifier.Result{check}}
	}
	for name, c := range map[string]struct {
		result replay.Result
		want   bool
	}{
		"a missing target":        {halted(driver.Missing), true},
		"a covered target":        {halted(driver.Covered), true},
		"the wrong record":        {halted(driver.WrongRecord), false},
		"no stop":                 {replay.Result{Outcome: replay.Halted}, false},
		"a save that did nothing": {doubted(0, verdict.NotWritten), true},
		"a later such save":       {doubted(1, verdict.NotWritten), false},
		"an unreadable database":  {doubted(0, verdict.Unreadable), false},
		"a verified run":          {replay.Result{Outcome: replay.Verified}, false},
	} {
		if got := Eligible(&c.result); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
