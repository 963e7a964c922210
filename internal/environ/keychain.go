package environ

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/zalando/go-keyring"

	"github.com/reprise/reprise/internal/home"
	"github.com/reprise/reprise/internal/pattern"
)

// service is the name that the keychain files Reprise's secrets under.
const service = "reprise"

var variableName = pattern.Lazy(`^[A-Za-z_][A-Za-z0-9_]{0,99}$`)

// fetched has what the keychain has answered, so that a list asks it once.
var fetched sync.Map

// Secret gives a variable's value or, where it is empty, what was stored under its name. From then on no child
// inherits the variable.
func Secret(name string) (string, error) {
	Withhold(name)
	if value := os.Getenv(name); value != "" || !isStored(name) {
		return value, nil
	}
	if value, known := fetched.Load(name); known {
		return fmt.Sprint(value), nil
	}
	value, err := keyring.Get(service, name)
	if err != nil {
		return "", fmt.Errorf("the keychain did not give %s; unlock it, or set the variable: %w", name, err)
	}
	fetched.Store(name, value)
	return value, nil
}

// Secrets is [Secret] for a caller that reads several, and then asks whether any failed.
type Secrets struct{ Err error }

// Get gives a secret, or nothing if it cannot be read.
func (s *Secrets) Get(name string) string {
	value, err := Secret(name)
	if s.Err == nil {
		s.Err = err
	}
	return value
}

// Store puts a secret in the keychain, in place of the variable with this name.
func Store(name, value string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if err := keyring.Set(service, name, value); err != nil {
		return fmt.Errorf("the system's keychain did not take %s: %w", name, err)
	}
	fetched.Delete(name)
	if err := os.MkdirAll(marker(""), 0o700); err != nil {
		return err
	}
	return os.WriteFile(marker(name), nil, 0o600)
}

// CheckName refuses what cannot be a variable's name. It is not quoted, since it may be the secret itself.
func CheckName(name string) error {
	if !variableName().MatchString(name) {
		return errors.New("a secret is named like its variable, such as REPRISE_SECRET_PASSWORD")
	}
	return nil
}

// Remove takes a secret out of the keychain.
func Remove(name string) error {
	if !isStored(name) {
		return errors.New("no secret of that name is stored")
	}
	if err := keyring.Delete(service, name); err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return fmt.Errorf("the system's keychain did not remove %s: %w", name, err)
	}
	fetched.Delete(name)
	return os.Remove(marker(name))
}

// Stored lists the names of the secrets that are in the keychain.
func Stored() []string {
	entries, _ := os.ReadDir(marker("")) // Without the folder there is none.
	names := []string{}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// marker is an empty file that says that a secret is stored. The keychain is asked for no other, since asking can
// open a dialog.
func marker(name string) string { return filepath.Join(home.Dir(), "keychain", name) }

func isStored(name string) bool {
	_, err := os.Stat(marker(name))
	return err == nil && CheckName(name) == nil
}
