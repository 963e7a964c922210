package connect

import (
	"context"
	"errors"
	"strings"

	"github.com/reprise/reprise/verifier/fhir"
	"github.com/reprise/reprise/verifier/file"
	"github.com/reprise/reprise/verifier/mysql"
	"github.com/reprise/reprise/verifier/postgres"
	"github.com/reprise/reprise/verifier/rest"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/sqlite"
)

var errAddress = errors.New("the database address must be like sqlite:PATH, postgres://HOST/NAME, mysql://HOST/NAME, " +
	"fhir+https://HOST/PATH, rest+https://HOST/PATH or file:PATH")

// Open connects to a system of record. An error is one line and holds no password.
func Open(ctx context.Context, address string) (source.Reader, error) {
	scheme, path, _ := strings.Cut(address, ":")
	_, web, _ := strings.Cut(address, "+")
	switch scheme {
	case "sqlite":
		return reader(sqlite.Open(localPath(path)))
	case "file":
		return reader(file.Open(localPath(path)))
	case "postgres", "postgresql":
		return reader(postgres.Open(ctx, address))
	case "mysql", "mariadb":
		return reader(mysql.Open(ctx, address))
	case "fhir+https", "fhir+http":
		return reader(fhir.Open(ctx, web))
	case "rest+https", "rest+http":
		return reader(rest.Open(web))
	}
	return nil, errAddress
}

// localPath also takes the spelling sqlite://PATH.
func localPath(path string) string { return strings.TrimPrefix(path, "//") }

// reader keeps a nil pointer from becoming an interface that is not nil.
func reader[R source.Reader](r R, err error) (source.Reader, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}
