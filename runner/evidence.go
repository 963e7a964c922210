package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/report"
	"github.com/reprise/reprise/runner/retention"
)

const (
	// RecipientsVariable holds the age public keys to which the regulated profile encrypts evidence.
	RecipientsVariable = "REPRISE_EVIDENCE_RECIPIENTS"
	// Encrypted ends the name of an encrypted file.
	Encrypted = ".age"
)

// evidence is where a run's files go.
type evidence struct {
	dir        string
	recipients []age.Recipient
}

func newEvidence(home, id string, profile replay.Profile) (*evidence, error) {
	e := &evidence{dir: retention.RunFolder(home, id, time.Now())}
	if profile.MayStoreData() {
		return e, nil
	}
	var err error
	keys := strings.Fields(strings.ReplaceAll(os.Getenv(RecipientsVariable), ",", " "))
	if e.recipients, err = age.ParseRecipients(strings.NewReader(strings.Join(keys, "\n"))); err != nil {
		return nil, fmt.Errorf("the regulated profile encrypts its evidence; set %s to one or more age public keys",
			RecipientsVariable)
	}
	return e, nil
}

// write stores the report and, after a stop, the screen that it was decided on.
func (e *evidence) write(record *Record, page *report.Run) error {
	path, err := e.put("report.html", page.Write)
	if err != nil {
		return fmt.Errorf("the report cannot be written: %w", err)
	}
	record.Report = path
	if stop := record.Result.Stop; stop != nil {
		_, err = e.put("stop.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(stop) })
	}
	return err
}

// put stores a file, encrypted if there are recipients, and returns its path.
func (e *evidence) put(name string, write func(io.Writer) error) (string, error) {
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return "", err
	}
	if e.recipients != nil {
		name += Encrypted
		write = encrypted(write, e.recipients)
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return "", err
	}
	path := filepath.Join(e.dir, name)
	return path, os.WriteFile(path, content.Bytes(), 0o600)
}

func encrypted(write func(io.Writer) error, recipients []age.Recipient) func(io.Writer) error {
	return func(w io.Writer) error {
		sealed, err := age.Encrypt(w, recipients...)
		if err != nil {
			return err
		}
		return errors.Join(write(sealed), sealed.Close())
	}
}

// Decrypt opens an encrypted file of evidence with the age keys in a key file.
func Decrypt(sealed io.Reader, keyFile string) (io.Reader, error) {
	keys, err := os.Open(keyFile)
	if err != nil {
		return nil, err
	}
	defer keys.Close()
	identities, err := age.ParseIdentities(keys)
	if err != nil {
		return nil, err
	}
	return age.Decrypt(sealed, identities...)
}
