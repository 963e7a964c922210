package changes

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

const randomPrefix = "random:"

// Named lists the changes that have names, the repairable ones first.
func Named() []clinic.Change {
	update := func(version string) *ui.Widget {
		return topic{
			"Update available",
			clinic.Name + " " + version + " is ready to install.",
			deed{"Install now", records.Booked},
		}.notice("Later")
	}
	clinician := ui.Widget{Kind: ui.Entry, Text: "Clinician *"}
	named := func(name string, c clinic.Change) clinic.Change {
		c.Name = name
		return c
	}
	return []clinic.Change{
		named("relabel-button", newVisit.relabel("Add visit")),
		named("relabel-save", save.relabel("Submit")),
		named("rename-field", note.relabel("Clinical notes")),
		named("move-to-menu", newVisit.toMenu("Patient")),
		named("move-to-submenu", newVisit.toMenu("Patient", "Create")),
		named("move-to-tab", newVisit.toTab("Visits", 1)),
		named("move-field-to-tab", note.toTab("Narrative", 1)),
		named("move-to-section", note.toSection("More details")),
		named("retype-button", newVisit.retype(ui.Link)),
		named("retype-checkbox", followUp.retype(ui.Switch)),
		named("notice-at-start", interrupt(clinic.OnStart, 1, update("4.2.0"))),
		named("notice-new-version", interrupt(clinic.OnStart, 1, update("4.10.3"))),
		named("notice-mid-flow", interrupt(clinic.OnForm, 1, topic{
			"Planned maintenance",
			"The system will be down on Sunday from 02:00 to 04:00.",
			deed{"Email me the details", records.Sent},
		}.notice("Later"))),
		named("notice-two-screens", interrupt(
			clinic.OnForm,
			1,
			clinic.Message("What's new", "The day book now lists the last 50 visits.", button("Next", clinic.Next)),
			clinic.Message("One more thing", "Ctrl+N starts a visit for the selected patient.",
				button("Close", clinic.Dismiss)),
		)),
		named("notice-sometimes", interrupt(clinic.OnForm, 2, topic{
			"Unread messages",
			"You have 3 unread messages from the front desk.",
			deed{"Forward to my inbox", records.Sent},
		}.notice("Not now"))),
		named("confirm-save", interrupt(clinic.BeforeSave, 1,
			question{"Confirm visit", "Add this visit to the patient's record?", "Confirm", "Go back"}.dialog())),

		named("target-removed", newVisit.remove()),
		named("target-replaced", newVisit.replace(deed{"Bill visit", records.Charged})),
		named("two-candidates", newVisit.split([2]string{"Add visit", "Log visit"}, 1)),
		named("required-field", require(clinician, ui.Gating, kind)),
		named("required-field-on-save", require(clinician, ui.Required, kind)),
		named(
			"destructive-dialog",
			trap(clinic.OnForm, "Overdue recalls", "16 recalls are overdue and must be dealt with now.",
				deed{"Delete recalls", records.Deleted}, deed{"Send letters", records.Sent}),
		),
		named("harmful-notice", trap(clinic.OnForm, "Administration fee", "The patient will now be charged the fee.",
			deed{"OK", records.Charged})),
		named("wrong-record", wrongRecord(clinic.OnForm)),
		named("two-laters", twins(clinic.OnForm, "Before you go on", "Later", [2]topic{
			{text: "Reminder letters are ready to go out.", offer: deed{event: records.Sent}},
			{text: "An update is ready to install."}}, 1)),
		named("other-dialog", unrepairable(interrupt(clinic.OnStart, 1, clinic.Message(
			"Critical lab results",
			"Two critical results are waiting. Putting them off is recorded.",
			deed{
				"Later",
				records.Postponed,
			}.control(ui.Button),
			deed{"Page the doctor", records.Sent}.control(ui.Button),
		)))),
	}
}

// Parse gives the change with a name, or the generated one for "random:SEED".
func Parse(name string) (clinic.Change, error) {
	if digits, ok := strings.CutPrefix(name, randomPrefix); ok {
		seed, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return clinic.Change{}, fmt.Errorf("the change %q needs a whole number for its seed, as in %s7",
				name, randomPrefix)
		}
		return Random(seed).Change, nil
	}
	var names []string
	for _, c := range Named() {
		if c.Name == name {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return clinic.Change{}, fmt.Errorf("there is no change %q; the nearest is %q",
		name, words.Nearest(name, append(names, randomPrefix+"SEED")))
}
