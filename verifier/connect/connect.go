// Package connect opens the reader for an address, as --db takes it.
package connect

import (
	"context"
	"errors"
	"strings"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/mysql"
	"github.com/reprise/reprise/verifier/postgres"
	"github.com/reprise/reprise/verifier/sqlite"
)

// Open connects to a system of record. An error is one line and holds no password.
func Open(ctx context.Context, address string) (verifier.Reader, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	switch scheme {
	case "sqlite":
		return reader(sqlite.Open(rest))
	case "postgres", "postgresql":
		return reader(postgres.Open(ctx, address))
	case "mysql", "mariadb":
		return reader(mysql.Open(ctx, address))
	}
	return nil, errors.New("the database address must start with sqlite:, postgres:// or mysql://")
}

// reader keeps a nil pointer from becoming an interface that is not nil.
func reader[R verifier.Reader](r R, err error) (verifier.Reader, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}
