package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// Large objects are reported as the rows of a table, with a hash for their content.
var objectsTable = &verifier.Table{
	Name: "pg_largeobject",
	Columns: []verifier.Column{
		{Name: "oid", Kind: verifier.Number, NotNull: true, Generated: true},
		{Name: "sha256", Kind: verifier.Bytes, NotNull: true},
	},
	Key: []string{"oid"},
}

type largeObjects struct {
	exist, denied bool
	pagesVisible  bool // this account may read pg_largeobject itself
}

func (o *largeObjects) survey(b *pgx.Batch) {
	forEach(b, `SELECT EXISTS (SELECT FROM pg_largeobject_metadata), has_table_privilege('pg_largeobject', 'SELECT'),
		EXISTS (SELECT FROM pg_largeobject_metadata WHERE NOT pg_has_role(lomowner, 'USAGE') AND NOT EXISTS (
			SELECT FROM aclexplode(lomacl) WHERE privilege_type = 'SELECT' AND (grantee = 0 OR pg_has_role(grantee, 'USAGE'))))`,
		[]any{&o.exist, &o.pagesVisible, &o.denied}, func() {})
}

func (o *largeObjects) admit(scope verifier.Scope) error {
	if !o.denied {
		return nil
	}
	return reading.Refuse(scope, map[string]string{objectsTable.Name: "this account lacks SELECT on a large object"})
}

func (s *snapshot) objectRows(ctx context.Context, condition string) reading.Rows {
	return s.query(
		ctx,
		"SELECT oid, sha256(lo_get(oid)) FROM pg_largeobject_metadata WHERE "+condition+" ORDER BY oid",
		nil,
	)
}

// addObjects hashes the objects whose pages were touched, or all of them when
// this account cannot see pages.
func (s *snapshot) addObjects(ctx context.Context, diff *verifier.Diff, old *snapshot) error {
	if !s.objects.exist && !old.objects.exist || !s.scope.Covers(objectsTable.Name) {
		return nil
	}
	condition := "true"
	if s.objects.pagesVisible && old.objects.pagesVisible {
		ids := []string{"0"}
		for side, touched := range map[*snapshot]string{old: "xmax <> 0", s: writtenSince(old.horizon)} {
			query := fmt.Sprintf(
				"SELECT loid FROM pg_largeobject WHERE %[1]s UNION SELECT oid FROM pg_largeobject_metadata WHERE %[1]s",
				touched,
			)
			err := reading.Each(side.query(ctx, query, nil), func(row verifier.Row) error {
				ids = append(ids, row["loid"].Text)
				return nil
			})
			if err != nil {
				return err
			}
		}
		condition = "oid = ANY ('{" + strings.Join(ids, ",") + "}')"
	}
	gone, came, err := reading.Subtract(objectsTable, old.objectRows(ctx, condition), s.objectRows(ctx, condition))
	if err != nil {
		return fmt.Errorf("comparing large objects: %w", err)
	}
	return reading.Add(diff, objectsTable, gone, came)
}
