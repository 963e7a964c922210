package sqlledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/home"
	"github.com/reprise/reprise/internal/sqlrows"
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
	// Migrations is for Reprise's own store, which keeps further tables beside the ledger's.
	Migrations *sqlrows.Migrations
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
		dir, err := folderOf(path)
		return Config{Path: path, Dir: dir}, err
	}
	return Config{}, ErrAddress
}

// folderOf gives the folder of a SQLite file's locks. A link is refused: those who reached one file by two names
// would not see each other's locks, and would take each other for dead.
func folderOf(path string) (string, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return "", fmt.Errorf("%s is a link; give the ledger's own path", path)
	}
	if filepath.Base(path) == StateFile {
		return filepath.Dir(path), nil
	}
	return path + "-files", nil
}
