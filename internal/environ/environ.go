package environ

import (
	"os"
	"slices"
	"strings"
)

// For is this process's environment less each REPRISE_ variable that command does not name.
func For(command string) []string {
	named := strings.FieldsFunc(strings.ToUpper(command), func(r rune) bool {
		return r != '_' && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasPrefix(name, "REPRISE_") && !slices.Contains(named, name)
	})
}
