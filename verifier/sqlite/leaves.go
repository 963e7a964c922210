package sqlite

import (
	"context"
	"database/sql"
	"encoding/binary"
	"hash/maphash"

	"github.com/reprise/reprise/internal/sqlrows"
)

// A leaf is a page of rows together with its overflow pages. Two leaves with
// one digest hold the same rows.
type leaf struct {
	digest      uint64
	first, last int64 // row ids
	byRowid     bool  // false in a table WITHOUT ROWID
}

// The seed is secret and new in each process, so nobody can aim for a collision.
var seed = maphash.MakeSeed()

// The first byte of a page says what it is.
const (
	tableInterior = 0x05
	tableLeaf     = 0x0d
)

// readLeaves lists a table's leaves in order. SQLite's dbstat walks the tree, and
// gives a page's overflow pages right after it.
func readLeaves(ctx context.Context, conn *sql.Conn, table string) ([]leaf, error) {
	const query = `SELECT s.pagetype = 'overflow', p.data
		FROM dbstat s CROSS JOIN sqlite_dbpage p ON p.pgno = s.pageno WHERE s.name = ?`
	var leaves []leaf
	var overflow bool
	var page sql.RawBytes
	add := func() {
		switch digest := maphash.Bytes(seed, page); {
		case overflow:
			last := &leaves[len(leaves)-1]
			last.digest = maphash.Comparable(seed, [2]uint64{last.digest, digest})
		case page[0] == tableLeaf:
			first, last := rowidRange(page)
			leaves = append(leaves, leaf{digest, first, last, true})
		case page[0] != tableInterior: // an interior page holds rows only in a table WITHOUT ROWID
			leaves = append(leaves, leaf{digest: digest})
		}
	}
	err := sqlrows.ForEach(ctx, conn, query, []any{&overflow, &page}, add, table)
	return leaves, err
}

// rowidRange reads the first and last cell of a table's leaf page. A cell starts
// with its size and its row id.
func rowidRange(page []byte) (first, last int64) {
	const countAt, pointersAt = 3, 8
	rowid := func(cell int) int64 {
		at := min(pointersAt+2*cell, len(page)-2)
		_, rest := varint(page[min(int(binary.BigEndian.Uint16(page[at:])), len(page)):])
		id, _ := varint(rest)
		return id
	}
	count := int(binary.BigEndian.Uint16(page[countAt:]))
	if count == 0 {
		return 0, -1
	}
	return rowid(0), rowid(count - 1)
}

// varint reads SQLite's kind: big-endian, with all eight bits of a ninth byte.
func varint(b []byte) (n int64, rest []byte) {
	for i, c := range b {
		if i == 8 {
			return n<<8 | int64(c), b[i+1:]
		}
		n = n<<7 | int64(c&0x7f)
		if c < 0x80 {
			return n, b[i+1:]
		}
	}
	return n, nil
}

// unshared returns the leaves that others lacks, with neighbours joined into one.
func unshared(leaves, others []leaf) (spans []leaf) {
	shared := make(map[leaf]bool, len(others))
	for _, l := range others {
		shared[l] = true
	}
	joining := false
	for _, l := range leaves {
		switch {
		case shared[l]:
		case joining:
			spans[len(spans)-1].last = l.last
		default:
			spans = append(spans, l)
		}
		joining = !shared[l]
	}
	return spans
}
