// Package boundedfile reads a whole file unless it is too large, which a pipe or a device may be without end.
package boundedfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrTooLarge is wrapped by the error for a file that is over its limit.
var ErrTooLarge = errors.New("is larger")

func tooLarge(path string, limit int) error {
	return fmt.Errorf("%s %w than %d MB", path, ErrTooLarge, limit>>20)
}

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
		return nil, tooLarge(path, limit)
	}
	return data, nil
}

// File is content that can be read at any place.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open is Read for content that need not be in memory. Only what cannot be read twice, such as a pipe, is.
func Open(path string, limit int) (*File, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		data, err := Read(path, limit)
		if err != nil {
			return nil, err
		}
		content := bytes.NewReader(data)
		return &File{io.NewSectionReader(content, 0, content.Size()), io.NopCloser(content)}, nil
	}
	if info.Size() > int64(limit) {
		return nil, tooLarge(path, limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &File{io.NewSectionReader(file, 0, info.Size()), file}, nil
}
