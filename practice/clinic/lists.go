package clinic

import (
	"slices"
	"strconv"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

func (a *App) loadPatients() error {
	patients, err := a.db.Patients(a.ctx)
	if err != nil {
		return err
	}
	a.patients = patients
	a.patient = nil
	delete(a.values, PatientList)
	a.patientTable = &ui.Table{Columns: patientColumns, SortBy: a.config.SortBy}
	for _, p := range patients {
		a.patientTable.Rows = append(
			a.patientTable.Rows,
			ui.TableRow{Key: strconv.Itoa(p.ID), Cells: []string{p.MRN, p.Name, p.Born}},
		)
	}
	return nil
}

func (a *App) loadVisits() error {
	visits, err := a.db.RecentVisits(a.ctx)
	a.visitTable = &ui.Table{Columns: visitColumns}
	for _, v := range visits {
		a.visitTable.Rows = append(
			a.visitTable.Rows,
			ui.TableRow{Key: v.ID, Cells: []string{v.Date, v.Patient, v.Reason}},
		)
	}
	return err
}

func (a *App) selectPatient(key string) error {
	a.patient = nil
	a.status = ""
	i := slices.IndexFunc(a.patientTable.Rows, func(row ui.TableRow) bool { return row.Key == key })
	if i < 0 {
		return nil
	}
	a.patient = &a.patients[i]
	a.reach(OnSelect)
	return a.record(records.Viewed, "")
}

// nextPatient is the one registered after the list's selection, who takes that patient's place when
// the application mixes them up.
func (a *App) nextPatient() *records.Patient {
	i := slices.IndexFunc(a.patientTable.Rows, func(row ui.TableRow) bool { return row.Key == a.values[PatientList] })
	return &a.patients[(i+1)%len(a.patients)]
}
