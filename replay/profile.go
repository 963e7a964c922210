package replay

import (
	"errors"
	"fmt"

	"github.com/reprise/reprise/bundles"
)

// Profile is how much proof a run insists on, and how closely it guards what it sees.
type Profile string

// The profiles.
const (
	Demo      Profile = "demo"      // no record check, and so never verified
	Standard  Profile = "standard"  // every save has a contract, a verifier and an identity band
	Regulated Profile = "regulated" // Standard, with encrypted evidence
)

// ErrNoDatabase refuses a run whose profile needs the application's database and that has none.
var ErrNoDatabase = errors.New("this bundle's saves are checked in the application's database")

// DefaultProfile is Standard for a bundle with a contract, and Demo for one without.
func DefaultProfile(b *bundles.Bundle) Profile {
	if len(b.Contracts) > 0 {
		return Standard
	}
	return Demo
}

// NeedsVerifier reports whether each save is checked in the application's database.
func (p Profile) NeedsVerifier() bool { return p != Demo }

// MayShowScreens reports whether the application's screens may be shown to another program, such as an agent.
func (p Profile) MayShowScreens() bool { return p != Regulated }

// MayStoreData reports whether a record's values, screens and pictures may be stored unencrypted.
func (p Profile) MayStoreData() bool { return p != Regulated }

// AllowsStandardChanges reports whether a policy may approve a fix in a person's place.
func (p Profile) AllowsStandardChanges() bool { return p != Regulated }

// Admits returns nil when a bundle may run under the profile, with or without a database.
func (p Profile) Admits(b *bundles.Bundle, database bool) error {
	if p != Demo && p != Standard && p != Regulated {
		return fmt.Errorf("unknown profile %q; use demo, standard or regulated", p)
	}
	if !p.NeedsVerifier() {
		return nil
	}
	if err := b.Covered(); err != nil {
		return fmt.Errorf("the %s profile cannot prove this flow: %w", p, err)
	}
	if !database {
		return ErrNoDatabase
	}
	return nil
}
