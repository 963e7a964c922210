package home

import (
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Dir is REPRISE_HOME, or else a folder in the platform's place for user data.
func Dir() string {
	if dir := os.Getenv("REPRISE_HOME"); dir != "" {
		return dir
	}
	return filepath.Join(xdg.DataHome, "reprise")
}
