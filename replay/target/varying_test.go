package target_test

import (
	"fmt"
	"testing"

	"github.com/reprise/reprise/replay/target"
)

func TestAnIDThatMayHoldARecordsKeyIsLeftOut(t *testing.T) {
	for id, kept := range map[string]bool{
		"edit": true, "id_email": true, "editHallway": true,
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
