package sqlledger

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/home"
)

// StateFile is the name of Reprise's own SQLite store in its state folder.
const StateFile = "state.db"

// ErrAddress is the answer to an address that cannot be parsed. It does not quote it, since it may hold a password.
var ErrAddress = errors.New("the ledger's address is not like sqlite:PATH or postgres://USER:PASSWORD@HOST/DATABASE; " +
	"percent-encode any punctuation in the password")

// Config says where a ledger is.
type Config struct {
	// URL is a PostgreSQL database's. When it is empty, the ledger is in the SQLite file at Path.
	URL  string
	Path string
	// Dir is a private folder on this machine, for locks and for the indexes that rechecks need. All who use one
	// SQLite file must name the same folder, since that is where they see each other's locks.
	Dir string
	// Migrations, if set, holds the goose migrations of further tables, as NNN_name.sql. They share the ledger's
	// numbering, and a database that has more migrations than both together is refused. ${BYTES} and
	// ${SERIAL_KEY} stand for each database's own types.
	Migrations fs.FS
}

// ParseConfig reads an address. Dir is PATH-files for a SQLite file, or the state folder that a [StateFile] is in.
// For PostgreSQL it is Reprise's state folder on this machine, which REPRISE_HOME names.
func ParseConfig(address string) (Config, error) {
	scheme, path, _ := strings.Cut(address, ":")
	path = strings.TrimPrefix(path, "//")
	switch {
	case scheme == "postgres" || scheme == "postgresql":
		return Config{URL: address, Dir: home.Dir()}, nil
	case scheme == "sqlite" && path != "":
		return Config{Path: path, Dir: folderOf(path)}, nil
	}
	return Config{}, ErrAddress
}

// folderOf gives the same folder for a SQLite file and for a link to it.
func folderOf(path string) string {
	if filepath.Base(path) == StateFile {
		return filepath.Dir(path)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil || target == path {
		return path + "-files"
	}
	return folderOf(target)
}
