package runner

import (
	"context"
	"errors"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
)

// DatabaseVariable is the environment variable that holds the address of a named application's database.
func DatabaseVariable(app string) string { return "REPRISE_DB_" + strings.ToUpper(app) }

// database is one system of record, with the verifier that checks writes to it. With no reader that keeps only the ledger.
type database struct {
	reader   verifier.Reader
	verifier *verifier.Verifier
}

// databases are those that a runner has used.
type databases struct {
	runner *Runner
	// byName has the runner's own under "".
	byName map[string]*database
}

func (d *databases) add(name string, reader verifier.Reader) *database {
	if d.byName == nil {
		d.byName = map[string]*database{}
	}
	db := &database{reader, verifier.New(reader, d.runner.Store)}
	db.verifier.Reopened = func(late *verifier.Rechecked) { d.runner.reversed(late) }
	d.byName[name] = db
	return db
}

// own is the runner's Database.
func (d *databases) own() *database {
	if db := d.byName[""]; db != nil {
		return db
	}
	return d.add("", d.runner.Database)
}

// of gives the database of a bundle's application. The runner's own is that of the first with a contract and no
// address under its name.
func (d *databases) of(ctx context.Context, b *bundles.Bundle, app int) (*database, error) {
	apps := b.Whole().Flow.Apps()
	name := apps[app].Name
	if name == "" || !b.Checked(app) {
		return d.own(), nil
	}
	if db := d.byName[name]; db != nil {
		return db, nil
	}
	address, err := d.address(name)
	if err != nil {
		return nil, err
	}
	if address != "" {
		reader, err := connect.Open(ctx, address)
		if err != nil {
			return nil, err
		}
		return d.add(name, reader), nil
	}
	for earlier := range app {
		own, _ := d.address(apps[earlier].Name) // Its own turn has met any error.
		if b.Checked(earlier) && apps[earlier].Name != name && own == "" {
			return &database{verifier: d.own().verifier}, nil
		}
	}
	return d.own(), nil
}

func (d *databases) address(app string) (string, error) {
	if address := d.runner.Addresses[app]; address != "" {
		return address, nil
	}
	return environ.Secret(DatabaseVariable(app))
}

// each gives what something finds in every database that can be read.
func (d *databases) each(find func(*verifier.Verifier) ([]*verifier.Rechecked, error)) error {
	var failures []error
	d.own()
	for _, db := range d.byName {
		if db.reader != nil {
			results, err := find(db.verifier)
			d.runner.reversed(results...)
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// close leaves the runner's own reader open, which is its caller's.
func (d *databases) close() error {
	var failures []error
	for name, db := range d.byName {
		failures = append(failures, db.verifier.Close())
		if name != "" {
			_ = db.reader.Close() // It was only read.
		}
	}
	clear(d.byName)
	return errors.Join(failures...)
}
