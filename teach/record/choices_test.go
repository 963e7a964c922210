package record_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig/script"
)

// orderForm draws a form around one control and what it has opened.
func orderForm(format string, args ...any) string {
	return "window \"App\"\n  " + fmt.Sprintf(format, args...) + "\n  button \"Save\" ref=\"save\" at=0,900,80,30"
}

func suggestions() *script.Script {
	const field = `textbox label="Supplier" ref="field" focused value=%q`
	return script.Start(orderForm(field, "")).
		Types("Har").Sees(orderForm(field+`
		  label "Harbour Tiles"
		  label "Harbour Timber" ref="entry"`, "Har"))
}

func suggestionTaken() string {
	return orderForm(`textbox label="Supplier" ref="field" focused value="Harbour Timber"`)
}

func searchInPanel() *script.Script {
	const list = `combobox label="Customer" ref="list" value=%q`
	const search = list + "\n  textbox ref=\"query\" focused value=%q"
	return script.Start(orderForm(list, "")).
		Clicks("list").Sees(orderForm(search+"\n  option \"Alder\"\n  option \"Cedar\"", "", "")).
		Types("Ce").Sees(orderForm(search+"\n  option \"Cedar\" ref=\"entry\"", "", "Ce")).
		Clicks("entry").Sees(orderForm(list, "Cedar"))
}

func pagesWithNoRoles() *script.Script {
	const box = "label \"Carrier\" at=0,40,90,30\n  group ref=\"box\" at=100,40,200,30\n    label %q at=104,44,90,20"
	const page = box + "\n  label %q ref=%[2]q at=100,74,200,30\n  button \"Next\" ref=\"next\" at=100,108,60,30"
	return script.Start(orderForm(box, "Choose")).
		Clicks("box").Sees(orderForm(page, "Choose", "Alder")).
		Clicks("next").Waits(time.Second).Sees(orderForm(page, "Choose", "Cedar")).
		Clicks("Cedar").Sees(orderForm(box, "Cedar"))
}

func calendarDay() *script.Script {
	const field = `textbox label="Due" ref="field" value=%q at=0,0,240,30
	  button "Pick" ref="open" at=244,0,30,30`
	month := func(name string) string {
		outline := field + fmt.Sprintf(`
		  label "%s 2027" at=0,40,100,30
		  button "Next" ref="next" at=200,40,60,30`, name)
		for i := range 30 {
			outline += fmt.Sprintf("\n  button \"%d\" ref=\"%[1]d\" at=%d,%d,36,30", i+1, 40*(i%7), 80+34*(i/7))
		}
		return orderForm(outline, "")
	}
	return script.Start(orderForm(field, "")).
		Clicks("open").Sees(month("March")).
		Clicks("next").Sees(month("April")).
		Clicks("5").Sees(orderForm(field, "05/04/2027"))
}

func radios(checked string) string {
	outline := orderForm(`label "Plan" at=0,0,90,30
	  radio "Single" ref="Single" at=100,0,80,30
	  radio "Family" ref="Family" at=190,0,80,30`)
	ref := fmt.Sprintf("ref=%q", checked)
	return strings.Replace(outline, ref, ref+" checked focused", 1)
}

func dependentLists() *script.Script {
	lists := func(branch, team string) string {
		return orderForm(`combobox label="Branch" ref="branch" value=%q
		  combobox label="Team" ref="team" value=%q`, branch, team)
	}
	const menu = "\nmenu\n  option \"Office\"\n  option %q ref=\"entry\""
	return script.Start(lists("", "")).
		Clicks("branch").Sees(lists("", "") + fmt.Sprintf(menu, "Harbour")).
		Clicks("entry").Sees(lists("Harbour", "")).Sees(lists("Harbour", "Office")).
		Clicks("team").Sees(lists("Harbour", "Office") + fmt.Sprintf(menu, "Joinery")).
		Clicks("entry").Sees(lists("Harbour", "Joinery"))
}

// redrawnForm gives each element a new handle after the choice.
func redrawnForm() *script.Script {
	form := func(version int, value string) string {
		return fmt.Sprintf(`window "App"
		  combobox label="Tracker" ref="list%[1]d" value=%[2]q at=0,0,200,30
		  label "Fill in all fields" ref="hint%[1]d" at=0,34,200,30
		  button "Save" ref="save%[1]d" at=0,68,80,30`, version, value)
	}
	return script.Start(form(1, "Bug")).
		Clicks("list1").Sees(form(1, "Bug") + "\nmenu\n  option \"Bug\"\n  option \"Support\" ref=\"entry\"").
		Clicks("entry").Sees(strings.Replace(form(2, "Support"), "save2", "save", 1))
}

// slowlyReadList is scrolled before any reading has shown it open.
func slowlyReadList() *script.Script {
	const list = `combobox label="Customer" ref="list" value=%q`
	return script.Start(orderForm(list, "")).
		Clicks("list").Does(backends.Event{Kind: backends.Wheel, DY: 1, At: backends.Point{X: 20, Y: 60}}).
		Sees(orderForm(list+"\n  label \"Alder\"\n  label \"Cedar\" ref=\"entry\"", "")).
		Clicks("entry").Sees(orderForm(list, "Cedar"))
}

// radiosReadLate has no reading between the Tab to the group and the Tab from it, but the page names each key's element.
func radiosReadLate() *script.Script {
	down := key(backends.Down)
	down.Target = "Single"
	return script.Start(strings.Replace(radios("Single"), " focused", "", 1)).
		Types("\t").Does(down).Types("\t").
		Sees(strings.Replace(radios("Family"), " focused", "", 1) + " focused")
}

func TestAListThatIsDrawnAnewBelowAnotherIsNoPartOfIt(t *testing.T) {
	lists := func(branch, ref, team string) string {
		return orderForm(`combobox label="Branch" ref="branch" focused value=%q at=0,0,200,30
		  combobox label="Team" ref=%q value=%q at=0,40,200,30`, branch, ref, team)
	}
	const menu = "\nmenu\n  option \"Office\"\n  option %q ref=\"entry\""
	flow := script.Start(lists("", "old", "")).
		Clicks("branch").Sees(lists("", "old", "") + fmt.Sprintf(menu, "Harbour")).
		Does(key(backends.Down)).Types("\n").Sees(lists("Harbour", "new", "")).
		Clicks("new").Sees(lists("Harbour", "new", "") + fmt.Sprintf(menu, "Joinery")).
		Clicks("entry").Sees(lists("Harbour", "new", "Joinery")).Clicks("save").Flow()
	if !strings.Contains(flow, "choose: {param: branch}") || !strings.Contains(flow, "choose: {param: team}") {
		t.Errorf("got\n%s", flow)
	}
}

func TestEnterOnAClosedListIsNoPartOfTheChoice(t *testing.T) {
	const list = `combobox label="Customer" ref="list" focused value=%q`
	flow := script.Start(orderForm(list, "Alder")).
		Does(key(backends.Down)).Sees(orderForm(list, "Cedar")).
		Types("\n").Sees(orderForm(list+"\n  label \"Saved\" at=0,800,80,30", "Cedar")).Flow()
	if !strings.Contains(flow, "choose: {param: customer}") || !strings.Contains(flow, "press: enter") {
		t.Errorf("got\n%s", flow)
	}
}

func TestHoweverAControlIsWorkedItIsOneChoice(t *testing.T) {
	const supplier = `params:
  supplier: {type: choice}
steps:
  - choose: {param: supplier}
    into: {role: textbox, label: Supplier}
`
	const customer = `params:
  customer: {type: choice}
steps:
  - choose: {param: customer}
    into: {role: combobox, label: Customer}
`
	const plan = `params:
  plan: {type: choice, choices: [Single, Family]}
steps:
  - choose: {param: plan}
    into: {role: radio, beside: Plan}
`
	for name, c := range map[string]struct {
		shown *script.Script
		want  string
	}{
		"a suggestion that is clicked": {suggestions().Clicks("entry").Sees(suggestionTaken()), supplier},
		"one that keys pick": {
			suggestions().Does(key(backends.Down)).Does(key(backends.Down)).Types("\n").Sees(suggestionTaken()),
			supplier,
		},
		"a radio button that is clicked": {script.Start(radios("Single")).Clicks("Family").Sees(radios("Family")), plan},
		"one that an arrow reaches": {
			script.Start(radios("Single")).Does(key(backends.Down)).Sees(radios("Family")),
			plan,
		},
		"one that was read late":     {radiosReadLate(), plan},
		"a list that was read late":  {slowlyReadList(), customer},
		"a list with a search field": {searchInPanel(), customer},
		"pages with no roles": {pagesWithNoRoles(), `params:
  carrier: {type: choice}
steps:
  - choose: {param: carrier}
    into: {role: group, beside: Carrier}
`},
		"a calendar, which tells the date's format": {calendarDay(), `params:
  due: {type: date, format: DD/MM/YYYY}
steps:
  - choose: {param: due}
    into: {role: textbox, label: Due}
    via: {role: button, name: Pick}
`},
		"a list whose form is then drawn anew": {redrawnForm(), `params:
  tracker: {type: choice, choices: [Bug, Support]}
steps:
  - choose: {param: tracker}
    into: {role: combobox, label: Tracker}
`},
		"a list that depends on another": {dependentLists(), `params:
  branch: {type: choice, choices: [Office, Harbour]}
  team: {type: choice}
steps:
  - choose: {param: branch}
    into: {role: combobox, label: Branch}
  - choose: {param: team}
    into: {role: combobox, label: Team}
    dependent: true
`},
	} {
		flow := c.shown.Clicks("save").Flow()
		if got, _, _ := strings.Cut(flow, "  - click: {role: button, name: Save}"); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, flow, c.want)
		}
	}
}
