package reading

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ConnectTimeout is how long a server has to accept a connection.
const ConnectTimeout = 5 * time.Second

// SnapshotLife caps how long a server holds a snapshot, since it keeps the
// server from clearing away old row versions.
const SnapshotLife = 30 * time.Minute

// ErrSnapshotLost means that the state a snapshot fixed can no longer be read.
var ErrSnapshotLost = errors.New("the snapshot was lost: its connection ended, or it was held for more than 30 minutes")

// Cause cuts a network error down to what a person can act on, on one line.
func Cause(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New(lookup.Err)
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		return errors.New("it did not answer in time")
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err
	}
	if strings.Contains(err.Error(), "\n") {
		return errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	return err
}

// RealPath spells a file's or a folder's path the same way, however it is reached.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
