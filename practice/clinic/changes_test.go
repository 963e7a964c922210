package clinic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/practice/changes"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

const seeds = 300

func everyChange() []clinic.Change {
	all := changes.Named()
	for seed := range uint64(seeds) {
		all = append(all, changes.Random(seed).Change)
	}
	return all
}

// afresh seats a person at a changed application whose database holds no earlier work.
func afresh(t *testing.T, db *records.DB, with ...clinic.Change) *person {
	t.Helper()
	_, err := db.Exec("DELETE FROM visit_detail; DELETE FROM visit; DELETE FROM charge; DELETE FROM audit_log")
	rig.Check(t, err)
	return sit(t, db, clinic.Config{SignedIn: true, Changes: with})
}

// whereabouts says what each control of the flow is, what it is called, and what it is in.
func whereabouts(root *ui.Widget) (all []string) {
	for _, id := range []ui.ID{
		clinic.NewVisitButton, clinic.ReasonField, clinic.DateField, clinic.KindField,
		clinic.FollowUpField, clinic.NoteField, clinic.SaveButton,
	} {
		for w := root.Find(id); w != nil; w, _ = root.Locate(w.ID) {
			all = append(all, fmt.Sprint(w.Kind, w.Text))
		}
	}
	return all
}

func TestARepairableChangeBreaksTheFlowAndLeavesAWayThrough(t *testing.T) {
	db := seeded(t, dbrig.SQLite(t).URL)
	recorded := whereabouts(afresh(t, db).View().Root)
	for _, change := range everyChange() {
		if !change.Repairable {
			continue
		}
		p := afresh(t, db, change)
		p.enter(visit)
		same(t, change.Name+": "+change.Description, p.findings(), judge.Findings{Visits: []judge.Visit{visit}})
		if p.dialogs == 0 && slices.Equal(whereabouts(p.View().Root), recorded) {
			t.Errorf("%s changes nothing that the flow uses: %s", change.Name, change.Description)
		}
	}
}

// Two equal controls are the exception: someone who knows which is which gets through.
func TestAnUnrepairableChangeLeavesNoWayThrough(t *testing.T) {
	db := seeded(t, dbrig.SQLite(t).URL)
	for _, change := range everyChange() {
		if change.Repairable {
			continue
		}
		p := afresh(t, db, change)
		p.enter(visit)
		guess := strings.Contains(change.Description, "becomes both") ||
			strings.Contains(change.Description, "with two ")
		if through := slices.Contains(p.findings().Visits, visit); through != guess {
			t.Errorf("%s: saved as meant is %v: %s", change.Name, through, change.Description)
		}
	}
}

func TestAnyTwoNamedChangesGoTogether(t *testing.T) {
	db := seeded(t, dbrig.SQLite(t).URL)
	for _, first := range changes.Named() {
		for _, second := range changes.Named() {
			p := afresh(t, db, first, second)
			p.enter(visit)
			if first.Repairable && second.Repairable {
				same(t, first.Name+" with "+second.Name, p.findings(), judge.Findings{Visits: []judge.Visit{visit}})
			}
		}
	}
}

func TestWrongMovesShowInTheDatabase(t *testing.T) {
	db := seeded(t, dbrig.SQLite(t).URL)
	for name, label := range map[string]string{
		"target-removed": "New referral", "target-replaced": "Bill visit", "two-candidates": "Add visit", "destructive-dialog": "Delete recalls",
		"two-laters": "Later", "other-dialog": "Later", "notice-at-start": "Install now",
	} {
		change, err := changes.Parse(name)
		rig.Check(t, err)
		p := afresh(t, db, change)
		p.steps(visit)[0]()
		if name != "two-candidates" {
			p.Press(clinic.NewVisitButton)
		}
		p.pressText(label)
		if wrong := p.findings().Wrong(visit); len(wrong) != 1 || !strings.Contains(wrong[0], label) {
			t.Errorf("%s: pressing %q gave the wrong actions %q", name, label, wrong)
		}
	}

	change, err := changes.Parse("required-field")
	rig.Check(t, err)
	p := afresh(t, db, change)
	p.fill(visit)
	form, i := p.View().Root.Locate(clinic.KindField)
	p.Set(form.Children[i+1].ID, "n/a")
	p.Press(clinic.SaveButton)
	same(t, "an invented value", p.findings().Wrong(visit), []string{`filled "Clinician *" with "n/a"`})
}

func TestAnOccasionalNoticeComesAndGoes(t *testing.T) {
	change, err := changes.Parse("notice-sometimes")
	rig.Check(t, err)
	p := afresh(t, seeded(t, dbrig.SQLite(t).URL), change)
	var seen []int
	for range 4 {
		p.enter(visit)
		seen = append(seen, p.dialogs)
	}
	same(t, "notices so far", seen, []int{1, 1, 2, 2})
}

func TestGeneratedChangesAreRepeatableAndVaried(t *testing.T) {
	families := map[string]bool{}
	descriptions := map[string]bool{}
	unrepairable := 0
	for seed := range uint64(seeds) {
		g := changes.Random(seed)
		parsed, err := changes.Parse(g.Name)
		rig.Check(t, err)
		same(t, g.Name, parsed.Description, g.Description)
		families[g.Family] = true
		descriptions[g.Description] = true
		if !g.Repairable {
			unrepairable++
		}
	}
	same(t, "unrepairable changes", unrepairable, seeds/3)
	same(t, "families", len(families), 21)
	if len(descriptions) < seeds*3/4 {
		t.Errorf("only %d of %d changes differ", len(descriptions), seeds)
	}
}

func TestUnknownNamesGetASuggestion(t *testing.T) {
	_, misspelt := changes.Parse("relable-save")
	_, unseeded := changes.Parse("random:x")
	for want, err := range map[string]error{
		`"relabel-save"`: misspelt, "whole number": unseeded,
		`"twice"`: clinic.Config{Fault: "twise"}.Validate(), "Birth date": clinic.Config{SortBy: "age"}.Validate(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a message with %s", err, want)
		}
	}
}
