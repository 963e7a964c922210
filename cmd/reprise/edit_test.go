package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/teach/edit"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
)

const orderFlow = `# Shown by the night shift.
version: 1
window: Depot
params:
  buyer: {type: text}
  due: {type: date, format: DD/MM/YYYY}
  memo: {type: text}
  tab: {type: text}
steps:
  - click: {role: tab, showing: {param: tab}}
  - click: {role: row, showing: {param: buyer}} # the buyer's code
  - click: {role: button, name: Help}
  - type: {param: due}
    into: {role: textbox, label: Due}
  - type: {param: memo}
    into: {role: textbox, label: Memo}
  - type: North gate
    into: {role: textbox, label: Gate}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: buyer}}
    saves: contract.yaml
  - click: {role: button, name: Notify}
questions:
  - id: f1
    text: Step 1 picks {tab}. Is that a record, or a place?
    answers:
      - {text: A record}
      - {text: A place, changes: [{fix: {param: tab, value: ""}}]}
  - id: f2
    text: Does step 8 send something?
    answers:
      - {text: It does, changes: [{commit: {number: 8, is: 'click button "Notify"'}}]}
      - {text: It does not}
`

const orderContract = `version: 1
strict: true
effects:
  - kind: record_written # one order
    table: orders
    match:
      buyer_id: {ref: buyer.id, where: {code: {param: buyer}}}
      due: {param: due}
      gate: North gate
      remark: ""
      fee: 4
frame:
  database: {}
unmapped: [memo]
questions:
  - id: q1
    text: What must fee hold?
    answers:
      - {text: always 4}
      - {text: anything, edits: [{free: orders.fee}]}
`

func newOrder(t *testing.T) string {
	t.Setenv("REPRISE_HOME", t.TempDir())
	t.Setenv("REPRISE_STORE", "")
	dir := filepath.Join(t.TempDir(), "order")
	files := bundles.Files{bundles.FlowFile: []byte(orderFlow), "contract.yaml": []byte(orderContract)}
	rig.Check(t, files.Write(dir))
	return dir
}

// edited gives what `reprise edit` prints. The flags are parted at spaces.
func edited(t *testing.T, path, flags string) (string, error) {
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(append([]string{"edit", path}, strings.Fields(flags)...))
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func filesOf(t *testing.T, dir string) string {
	b, err := bundles.Load(dir)
	rig.Check(t, err)
	return string(b.Files[bundles.FlowFile]) + string(b.Files["contract.yaml"])
}

func TestEachEditIsAFlag(t *testing.T) {
	me := contract.Consent("").By
	// A text that starts with ! must be gone from the files and from what is printed.
	for flags, wants := range map[string][]string{
		"":                             {"f1: Step 1 picks", "2. A place", "place-memo:", "q1: What must fee"},
		"--answer q1=1":                {"fee: 4", "!What must", "!agreed"},
		"--answer q1=2":                {"leaves out the value of fee in orders, allowed by " + me, "!What must"},
		"--answer f2=1":                {"commits: true", "!Does step"},
		"--answer place-memo=1":        {"leaves out where memo is stored, allowed by " + me, "!unmapped"},
		"--rename buyer=code":          {"where: {code: {param: code}}", "!param: buyer"},
		"--rename tab=page":            {"Step 1 picks {page}", "!param: tab"},
		"--fix tab=Orders":             {"showing: Orders", "!Step 1 picks"},
		"--fix due=2027-03-04":         {`type "04/03/2027"`, `due = "2027-03-04"`, "!param: due"},
		"--vary 6=gate":                {"gate: {param: gate}", "!North gate"},
		"--format due=MM/DD/YYYY":      {"format: MM/DD/YYYY"},
		"--save 8":                     {"name: Notify}\n    saves: contract.yaml"},
		"--timeout 7=90":               {"timeout: 90"},
		"--store memo=orders.remark":   {"remark: {param: memo}", "!place-memo"},
		"--store memo=orders.due":      {"unmapped: [memo, due]", "place-due"},
		"--waive memo --reason unused": {"waived: [memo]", "reason: unused"},
		"--free orders.gate":           {"leaves out the value of gate in orders, allowed by " + me},
		"--others stock=count,shelf":   {"leaves out count and shelf in stock, on the rows with no tie to the write"},
		"--skip cache --reason hourly": {"leaves out anything in cache (hourly), allowed by " + me},
		"--remove 3 --remove 5":        {"number: 6", "!Help", "!memo"},
	} {
		t.Run(flags, func(t *testing.T) {
			dir := newOrder(t)
			printed, err := edited(t, dir, flags)
			rig.Check(t, err)
			got := printed + filesOf(t, dir)
			for _, want := range append(wants, "# Shown by the night shift.", "# the buyer's code", "# one order") {
				if text, gone := strings.CutPrefix(want, "!"); strings.Contains(got, text) == gone {
					t.Errorf("want %q of:\n%s", want, got)
				}
			}
		})
	}
}

func TestAnEditThatIsRefusedChangesNothing(t *testing.T) {
	for flags, want := range map[string]string{
		"--answer q9=1":             `no open question "q9"`,
		"--answer q1=3":             "the answers 1 to 2",
		"--answer q1":               "the answers 1 to 2",
		"--answer f1=2":             "give it with --fix tab=TEXT",
		"--rename buyer=memo":       "named memo already",
		"--rename buyer=a-b":        "not a parameter name",
		"--rename byer=code":        "byer",
		"--fix due=soon":            "parameter due",
		"--format due=whenever":     "format",
		"--vary 99=x":               "there is no step 99",
		"--vary last=x":             `"last" is no step's number`,
		"--no-save 7":               "is the save that contract.yaml checks",
		"--remove 7":                "is the save that contract.yaml checks",
		"--remove 4":                "the contract checks due",
		"--save 3":                  "no contract says what step 3 writes",
		"--timeout 7=0":             "whole number from 1",
		"--store memo=nowhere.note": "no column of an effect",
		"--store meme=orders.fee":   "meme",
		"--free orders.due":         "due",
		"--waive buyer":             "buyer",
		"--others stock":            "say what they do there",
		"--skip cache":              "say why",
		"--skip orders --reason x":  "orders",
	} {
		t.Run(flags, func(t *testing.T) {
			dir := newOrder(t)
			_, err := edited(t, dir, "--answer f2=1 "+flags)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
			if diff := cmp.Diff(orderFlow+orderContract, filesOf(t, dir)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAContractWithNoFrameIsGivenOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "note.yaml")
	const bare = "version: 1\neffects: [{kind: record_written, table: note, match: {body: {param: body}}}]\n"
	for _, flags := range []string{"--guard", "--answer frame=1"} {
		rig.Check(t, os.WriteFile(path, []byte(bare), 0o600))
		_, err := edited(t, path, flags)
		rig.Check(t, err)
		c, err := contract.Load(path)
		rig.Check(t, err)
		if c.Frame.Database == nil || c.Describe().Questions != nil {
			t.Errorf("%s gives:\n%s", flags, c.Marshal())
		}
	}
}

// typist types some lines, and then presses Ctrl-C.
type typist struct {
	lines []string
	saw   string
}

func (p *typist) Show(question string, _ []string) { p.saw += question + "\n" }

func (p *typist) Ask(string) (answer string, answered bool, err error) {
	if len(p.lines) == 0 {
		return "", false, nil
	}
	answer = p.lines[0]
	p.lines = p.lines[1:]
	return answer, true, nil
}

func TestAnInterviewKeepsEachAnswerAndAsksAgainAfterABadOne(t *testing.T) {
	dir := newOrder(t)
	draft, err := edit.Open(dir, contract.Consent(""))
	rig.Check(t, err)
	person := &typist{lines: []string{"2", "Orders", "", "yes", "1"}}
	rig.Check(t, interview{draft: draft, console: person}.run())

	b, err := bundles.Load(dir)
	rig.Check(t, err)
	var open []string
	for _, q := range bundles.OpenQuestions(b) {
		open = append(open, q.ID)
	}
	if diff := cmp.Diff([]string{"f2", "q1"}, open); diff != "" || strings.Count(person.saw, "was not taken") != 1 {
		t.Errorf("%s\n%s", diff, person.saw)
	}
}

func TestParametersStayWhileAWriteIsHeld(t *testing.T) {
	dir := newOrder(t)
	state, err := store.Open(t.Context())
	rig.Check(t, err)
	defer state.Close()
	rig.Check(
		t,
		state.AddEntry(t.Context(), &ledger.Entry{ID: "a1", Key: "k", Serial: 1, State: ledger.Held, Label: "order"}),
	)
	for _, flags := range []string{"--rename buyer=code", "--fix tab=Orders", "--vary 6=gate", "--remove 5"} {
		if _, err := edited(t, dir, flags); err == nil || !strings.Contains(err.Error(), "attempt a1 is held") {
			t.Errorf("%s gives %v", flags, err)
		}
	}
	_, err = edited(t, dir, "--timeout 7=60")
	rig.Check(t, err)
	rig.Check(t, ledger.Settle(t.Context(), state, "a1", "It is there"))
	_, err = edited(t, dir, "--rename buyer=code")
	rig.Check(t, err)
}

func TestAnEditDoesNotOverwriteAnother(t *testing.T) {
	dir := newOrder(t)
	draft, err := edit.Open(dir, contract.Consent(""))
	rig.Check(t, err)
	rig.Check(t, draft.SetTimeout(&bundles.StepRef{Number: 7}, 60))
	_, err = edited(t, dir, "--waive memo")
	rig.Check(t, err)
	if err := draft.Save(); err == nil || !strings.Contains(filesOf(t, dir), "waived: [memo]") {
		t.Errorf("got %v", err)
	}
}
