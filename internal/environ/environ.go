package environ

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/passwords"
)

// withheld has the names, in capitals, of the other variables that are known to hold a secret.
var withheld sync.Map

// Withhold keeps a variable from children, although its name is not one of Reprise's.
func Withhold(name string) { withheld.Store(strings.ToUpper(name), true) }

// For is the environment of a child: this process's, less each variable that may hold a secret of Reprise's and
// that the child's command does not name.
func For(command ...string) []string {
	named := strings.FieldsFunc(strings.ToUpper(strings.Join(command, " ")), func(r rune) bool {
		return r != '_' && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		return mayBeSecret(name, value) && !slices.Contains(named, name)
	})
}

func mayBeSecret(name, value string) bool {
	switch name {
	case "REPRISE_HOME":
		return false
	case "REPRISE_DB", "REPRISE_STORE":
		return passwords.InAddress(value)
	case "PGPASSWORD", "PGSSLPASSWORD": // The driver reads these, perhaps only after the application has started.
		return true
	}
	_, known := withheld.Load(name)
	return known || strings.HasPrefix(name, "REPRISE_")
}
