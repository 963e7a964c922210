package devtools

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/atomicfile"
)

// settings keep the browser from offering or keeping what was typed. Its offers lie over the page and swallow clicks.
var settings = map[string]string{
	"autofill.profile_enabled":     "false",
	"autofill.credit_card_enabled": "false",
	"credentials_enable_service":   "false",
	"history.saving_disabled":      "true",
	"search.suggest_enabled":       "false",
}

// traces are the parts of a profile that may hold what was typed or shown: in form entries, addresses, the
// state of closed tabs and cached pages. What a site stores for itself stays, since a sign-in may be there.
var traces = []string{
	"Web Data*", "Account Web Data*", "Login Data*", "History*", "Visited Links", "Top Sites*", "Shortcuts*",
	"Favicons*", "Network Action Predictor*", "Sessions*", "Session Storage", "Cache",
}

// prepare readies a profile for a browser's start. One that was killed has left its traces.
func prepare(profile string) error {
	path := filepath.Join(profile, "Default", "Preferences")
	preferences, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for name, value := range settings {
		preferences = withSetting(preferences, strings.Split(name, "."), json.RawMessage(value))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return errors.Join(atomicfile.Write(path, preferences, 0o600), removeTraces(profile))
}

// withSetting sets one value deep in a JSON object. Whatever is no object on the way there is replaced.
func withSetting(object json.RawMessage, path []string, value json.RawMessage) json.RawMessage {
	if len(path) == 0 {
		return value
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members == nil {
		members = map[string]json.RawMessage{}
	}
	members[path[0]] = withSetting(members[path[0]], path[1:], value)
	object, _ = json.Marshal(members) // Each member is JSON.
	return object
}

func removeTraces(profile string) error {
	folder := filepath.Join(profile, "Default")
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		for _, pattern := range traces {
			if matches, _ := filepath.Match(pattern, entry.Name()); matches {
				err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
			}
		}
	}
	return err
}
