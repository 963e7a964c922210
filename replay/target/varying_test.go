package target_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

func TestAnIDThatMayHoldARecordsKeyIsLeftOut(t *testing.T) {
	for id, kept := range map[string]bool{
		"edit": true, "id_email": true, "editHallway": true, "page-mracxdxge": false,
		"row7edit": false, "line_set-0-product": false, "edit-wren-hall": false, "editWrenHall": false, "otto_edit": false,
	} {
		s := screen(fmt.Sprintf("window\n  table | Name\n    row | Otto\n  button \"Edit\" ref=\"it\" id=%q", id))
		got, err := target.Describe(s, s.Find("it"), known("member", "Wren Hall"))
		if err != nil || (got.ID == id) != kept {
			t.Errorf("%s: got %v, %v", id, got, err)
		}
	}
}

func TestAnElementIsKnownByItsNeighbourWhileOthersComeAndGo(t *testing.T) {
	const (
		due   = "\n  link \"Today\"\n  button ref=\"it\""
		owner = "\n  link \"Owner\"\n  button"
	)
	shown := screen("window" + owner + due)
	k := known()
	counted, err := target.Describe(shown, shown.Find("it"), k)
	if err != nil {
		t.Fatal(err)
	}
	anchored := target.Anchored(shown, shown.Find("it"), counted, k)
	for _, outline := range []string{due + owner, owner + owner + due, due, owner, owner + "\n  button"} {
		s := screen("window" + outline)
		if got, _ := target.Resolve(s, anchored, k.Values); got != s.Find("it") {
			t.Errorf("%s gives %d in%s", anchored, got, outline)
		}
	}
}

func TestACardIsFoundByItsOwnRecord(t *testing.T) {
	s := screen(`window
  group
    group
      label "Wren Hall"
    group
      label "Otto Vane"
      label "Treasurer"
      group
        button "Edit" ref="it"`)
	edit := parse(t, "{role: button, name: Edit, after: {param: member}}")
	for member, want := range map[string]int{"Otto Vane": s.Find("it"), "Wren Hall": -1, "Otto": -1} {
		if got, _ := target.Resolve(s, edit, known("member", member).Values); got != want {
			t.Errorf("%s: got %d, want %d", member, got, want)
		}
	}
}

func TestAControlThatIsCalledAfterARecordFitsThatRecordAlone(t *testing.T) {
	s := screen(`window
  button "Remove Otto Vane"
  button "Edit Otto Vane Jr"
  button "Edit “Otto Vane”" ref="it"
  button "Edit Ida Marsh Jr"`)
	edit := parse(t, "{role: button, name: Edit, for: {param: member}}")
	for member, want := range map[string]int{"Otto Vane": s.Find("it"), "Otto": -1, "Ida Marsh": -1, "": -1} {
		if got, _ := target.Resolve(s, edit, known("member", member).Values); got != want {
			t.Errorf("%q: got %d, want %d", member, got, want)
		}
	}
}

func TestATypedValueIsNoPartOfALabelByChance(t *testing.T) {
	s := screen("window\n  textbox label=\"Berth 12\" ref=\"field\"\n  button \"Book Net 30\" ref=\"button\"")
	k := known("berth", "12", "terms", "Net 30")
	k.Picked = []string{"berth"}
	for _, ref := range []backends.Ref{"field", "button"} {
		if got, err := target.Describe(s, s.Find(ref), k); err != nil || len(got.Params()) > 0 {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestWindowsOfOneTitleAreToldApartInAnyOrder(t *testing.T) {
	const (
		first  = "window \"App\"\n  button \"Help\"\n  button \"Quit\"\n"
		second = "window \"App\" ref=\"it\"\n  button \"Help\"\n  button \"Order 12\"\n  button \"Print\"\n"
	)
	shown := screen(first + second)
	k := known()
	window, err := target.Describe(shown, shown.Find("it"), k)
	if err != nil {
		t.Fatal(err)
	}
	for _, outline := range []string{second + first, first + first, strings.Replace(second, "12", "13", 1)} {
		s := screen(outline)
		if got, _ := target.Resolve(s, window, k.Values); got != s.Find("it") {
			t.Errorf("%s gives %d in\n%s", window, got, outline)
		}
	}
}

func TestADialogIsKnownByItsTitleBarToo(t *testing.T) {
	s := screen("window \"App\"\ndialog \"Question\" ref=\"it\"\n  button \"Keep\"")
	s.Windows[1].Title = "File format"
	for name, want := range map[string]int{"Question": s.Find("it"), "File format": s.Find("it"), "App": -1} {
		if got, _ := target.Resolve(s, parse(t, "{role: dialog, name: "+name+"}"), known().Values); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}
