package records

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/sqlrows"
)

// Patient is one row of the register.
type Patient struct {
	ID              int
	MRN, Name, Born string
}

// String is how headings name the patient.
func (p Patient) String() string { return p.MRN + " " + p.Name }

// Patients lists the register in the order of registration.
func (db *DB) Patients(ctx context.Context) ([]Patient, error) {
	return sqlrows.Collect(ctx, db, func(p *Patient) []any { return []any{&p.ID, &p.MRN, &p.Name, &p.Born} },
		"SELECT id, mrn, name, CAST(birth_date AS TEXT) FROM patient ORDER BY id")
}

// Visit is what the visit form saves.
type Visit struct {
	Patient int
	Reason  string
	// Date is YYYY-MM-DD, or empty.
	Date     string
	Kind     string
	FollowUp bool
	Note     string
	// Details holds the form's other fields that were filled in.
	Details []Detail
	// Fee, when set, is the subject of a charge that goes in with the visit.
	Fee string
}

// Detail is a field's label and what it held.
type Detail struct{ Field, Value string }

// SaveVisits adds visits in one transaction, marks their patients as seen and logs them.
func (db *DB) SaveVisits(ctx context.Context, actor string, visits ...Visit) error {
	return db.write(ctx, func(tx *writer) {
		for _, v := range visits {
			id := tx.number(
				`INSERT INTO visit (patient_id, reason, visit_date, kind, follow_up, note, created_by, created_at)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`,
				v.Patient,
				v.Reason,
				nullable(v.Date),
				v.Kind,
				v.FollowUp,
				v.Note,
				actor,
				now(),
			)
			for _, d := range v.Details {
				tx.exec("INSERT INTO visit_detail (visit_id, field, value) VALUES ($1, $2, $3)", id, d.Field, d.Value)
			}
			if v.Fee != "" {
				tx.charge(v.Patient, v.Fee)
			}
			tx.setStatus(v.Patient, "seen")
			tx.log(Entry{actor, VisitSaved, v.Patient, fmt.Sprint("visit ", id)})
		}
	})
}

// Summary is a visit as a list shows it.
type Summary struct{ ID, Date, Patient, Reason string }

// RecentVisits lists the last 50 visits, newest first.
func (db *DB) RecentVisits(ctx context.Context) ([]Summary, error) {
	return sqlrows.Collect(ctx, db, func(s *Summary) []any { return []any{&s.ID, &s.Date, &s.Patient, &s.Reason} },
		`SELECT v.id, coalesce(CAST(v.visit_date AS TEXT), ''), p.name, v.reason
		FROM visit v JOIN patient p ON p.id = v.patient_id ORDER BY v.id DESC LIMIT 50`)
}
