package sqlrows

import "io/fs"

// Migrations are the goose migrations of the tables that the state store keeps beside the ledger's. They
// share the ledger's numbering, so no other program may add its own, and the type is internal for that reason.
type Migrations struct {
	// Files are named NNN_name.sql. In them, ${BYTES} and ${SERIAL_KEY} stand for each database's own types.
	Files fs.FS
}
