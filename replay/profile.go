package replay

import (
	"errors"
	"fmt"

	"github.com/reprise/reprise/bundles"
)

// Profile is how much proof a run insists on.
type Profile string

// The profiles.
const (
	Demo      Profile = "demo"      // no record check, and so never verified
	Standard  Profile = "standard"  // every save has a contract, a verifier and an identity band
	Regulated Profile = "regulated" // Standard, with encrypted evidence
)

// DefaultProfile is Standard for a bundle with a contract, and Demo for one without.
func DefaultProfile(b *bundles.Bundle) Profile {
	if len(b.Contracts) > 0 {
		return Standard
	}
	return Demo
}

// Admits returns nil when a bundle may run under the profile, with or without a database.
func (p Profile) Admits(b *bundles.Bundle, database bool) error {
	switch {
	case p == Demo:
		return nil
	case p != Standard && p != Regulated:
		return fmt.Errorf("unknown profile %q; use demo, standard or regulated", p)
	}
	if err := b.Covered(); err != nil {
		return fmt.Errorf("the %s profile cannot prove this flow: %w", p, err)
	}
	if !database {
		return errors.New("this bundle's saves are checked in the application's database; give --db or set REPRISE_DB")
	}
	return nil
}
