package retention

import (
	"os"
	"path/filepath"
	"time"
)

const (
	// warningDays is how long before a recording goes that its bundle's user is told.
	warningDays = 30
	// ownerFile, in a recording's folder, has the path of the bundle that was last made from it. It is empty until
	// one is made, and earlier releases wrote none.
	ownerFile = "bundle-path"
)

// RecordingFolder is where a recording is kept. Its age is that of the folder's last change.
func RecordingFolder(home, id string) string { return filepath.Join(home, "recordings", id) }

// IsKept reports whether a recording is in the state folder.
func IsKept(home, recording string) bool {
	kept, err := os.Stat(RecordingFolder(home, filepath.Base(recording)))
	given, _ := os.Stat(recording) // If it is gone, it is not the kept one.
	return err == nil && os.SameFile(kept, given)
}

// Latest gives the kept recording that last went into a bundle, or "".
func Latest(home, bundle string) (recording string) {
	entries, _ := os.ReadDir(RecordingFolder(home, "")) // Without the folder there is no recording.
	var latest time.Time
	for _, entry := range entries {
		dir := RecordingFolder(home, entry.Name())
		owner, _ := os.ReadFile(filepath.Join(dir, ownerFile))
		if changed, _ := lastChange(entry); string(owner) == bundle && !changed.Before(latest) {
			recording = dir
			latest = changed
		}
	}
	return recording
}

// Renew starts a kept recording's time again, and notes the bundle that was made from it, if one was. A recording
// outside the state folder is the user's own, and is left as it is.
func Renew(home, recording, bundle string) error {
	if !IsKept(home, recording) {
		return nil
	}
	if err := os.WriteFile(filepath.Join(recording, ownerFile), []byte(bundle), 0o600); err != nil {
		return err
	}
	now := time.Now()
	return os.Chtimes(recording, now, now)
}

// Expiry is a recording that will soon be removed.
type Expiry struct {
	Recording string
	On        time.Time
}

// Expiring lists what may be a bundle's own recording and is near its end: the latest that the bundle was made
// from, or failing that each whose bundle is not known.
func Expiring(c Cutoffs, home, bundle string, now time.Time) []Expiry {
	entries, _ := os.ReadDir(RecordingFolder(home, "")) // Without the folder there is no recording.
	var unknown, own []Expiry
	for _, entry := range entries {
		changed, _ := lastChange(entry)
		dir := RecordingFolder(home, entry.Name())
		expiry := Expiry{Recording: dir, On: changed.Add(now.Sub(c.Needed))}
		soon := expiry.On.Before(now.AddDate(0, 0, warningDays))
		owner, err := os.ReadFile(filepath.Join(dir, ownerFile))
		switch {
		case string(owner) == bundle && !soon:
			return nil
		case string(owner) == bundle && (own == nil || own[0].On.Before(expiry.On)):
			own = []Expiry{expiry}
		case err != nil && soon:
			unknown = append(unknown, expiry)
		}
	}
	if own != nil {
		return own
	}
	return unknown
}
