// Package boundedfile reads a whole file unless it is too large, which a pipe or a device may be without end.
package boundedfile

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrTooLarge is wrapped by the error for a file that is over its limit.
var ErrTooLarge = errors.New("is larger")

// Read gives a file's content. The limit is in bytes, and a whole number of megabytes.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s %w than %d MB", path, ErrTooLarge, limit>>20)
	}
	return data, nil
}
