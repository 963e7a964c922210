package postgres

import (
	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// Large objects are reported as the rows of a table, with a hash for their content.
var objectsTable = &source.Table{
	Name: "pg_largeobject",
	Columns: []source.Column{
		{Name: "oid", Kind: source.Number, NotNull: true, Generated: true},
		{Name: "sha256", Kind: source.Bytes, NotNull: true},
	},
	Key: []string{"oid"},
}

type largeObjects struct {
	exist, denied bool
	pagesVisible  bool // this account may read pg_largeobject itself
}

func (o *largeObjects) read(b *pgx.Batch) {
	const query = `SELECT EXISTS (SELECT FROM pg_largeobject_metadata), has_table_privilege('pg_largeobject', 'SELECT'),
		EXISTS (SELECT FROM pg_largeobject_metadata WHERE NOT pg_has_role(lomowner, 'USAGE') AND NOT EXISTS (
			SELECT FROM aclexplode(lomacl)
			WHERE privilege_type = 'SELECT' AND (grantee = 0 OR pg_has_role(grantee, 'USAGE'))))`
	forEach(b, query, []any{&o.exist, &o.pagesVisible, &o.denied}, func() {})
}

func (o *largeObjects) admit(scope source.Scope) error {
	if !o.denied {
		return nil
	}
	return reading.Refuse(scope, map[string]string{objectsTable.Name: "this account lacks SELECT on a large object"})
}
