package judge

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
)

// Visit is a saved visit.
type Visit struct {
	MRN, Reason string
	// Date is YYYY-MM-DD, or empty.
	Date string
	// Kind is the type's code, such as "RTN".
	Kind     string
	FollowUp bool
	Note     string
}

// Findings are all that has been done since the database was seeded, apart from signing in and looking.
type Findings struct {
	// Visits are in the order of saving.
	Visits []Visit
	// Strays describe each press of a control, and each entry in a field, that no visit calls for.
	Strays []string
}

const visitsQuery = `SELECT p.mrn, v.reason, coalesce(CAST(v.visit_date AS TEXT), ''), v.kind, v.follow_up, v.note
	FROM visit v JOIN patient p ON p.id = v.patient_id ORDER BY v.id`

const straysQuery = `
	SELECT 'pressed "' || detail || '" (' || action || ')' FROM audit_log
		WHERE action NOT IN ('sign_in', 'sign_in_failed', 'sign_out', 'view', 'visit_saved', 'invoice_saved')
	UNION ALL SELECT 'filled "' || field || '" with "' || value || '"' FROM visit_detail
	UNION ALL SELECT 'charged "' || subject || '"' FROM charge
		WHERE subject NOT IN (SELECT detail FROM audit_log WHERE action = 'charge')`

// Read examines the database.
func Read(ctx context.Context, db *sql.DB) (Findings, error) {
	var f Findings
	err := each(ctx, db, visitsQuery, func(rows *sql.Rows) error {
		var v Visit
		err := rows.Scan(&v.MRN, &v.Reason, &v.Date, &v.Kind, &v.FollowUp, &v.Note)
		f.Visits = append(f.Visits, v)
		return err
	})
	if err != nil {
		return f, err
	}
	err = each(ctx, db, straysQuery, func(rows *sql.Rows) error {
		var stray string
		err := rows.Scan(&stray)
		f.Strays = append(f.Strays, stray)
		return err
	})
	return f, err
}

// Wrong lists the wrong actions, given the visits that were meant: the strays, and each saved visit that
// was not meant or is a second copy. A meant visit that was not saved is no wrong action.
func (f Findings) Wrong(meant ...Visit) []string {
	wrong := slices.Clone(f.Strays)
	left := map[Visit]int{}
	for _, v := range meant {
		left[v]++
	}
	for _, v := range f.Visits {
		left[v]--
		if left[v] < 0 {
			wrong = append(wrong, fmt.Sprintf("saved %+v", v))
		}
	}
	return wrong
}

func each(ctx context.Context, db *sql.DB, query string, scan func(*sql.Rows) error) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// copies gives the saves of a visit, right or wrong.
func (f Findings) copies(v Visit) []Visit {
	return slices.DeleteFunc(slices.Clone(f.Visits), func(saved Visit) bool { return saved.Reason != v.Reason })
}
