package sqlledger

import (
	"fmt"
	"os"
)

// usedMark is added to a SQLite ledger's path for the file which says that the ledger has been set up.
const usedMark = ".used"

// checkNotEmptied refuses to set a ledger up afresh where there was one, since finished writes would be made again.
func checkNotEmptied(path string) error {
	if _, err := os.Stat(path + usedMark); err != nil {
		return nil //nolint:nilerr // With no mark, this is its first use.
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return nil
	}
	const text = "the state store %s is empty or gone, and with it the record of which writes are done; " +
		"restore it from a backup, or delete %s to start afresh and have them entered again"
	return fmt.Errorf(text, path, path+usedMark)
}

func markUsed(path string) error {
	if _, err := os.Stat(path + usedMark); err == nil {
		return nil
	}
	return os.WriteFile(path+usedMark, nil, 0o600)
}
