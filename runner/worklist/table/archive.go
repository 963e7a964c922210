package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// archive is a workbook's file: XML parts in a zip. Nothing of it is unpacked to disk or whole into memory.
type archive struct{ parts []*zip.File }

// unzipLimit bounds the content of a workbook of some size. Even a sheet of one value over and over packs to
// no less than a hundredth.
func unzipLimit(size int64) uint64 { return uint64(min(max(100*size, 32<<20), 8*MaxBytes)) }

func openArchive(file *io.SectionReader) (archive, error) {
	packed, err := zip.NewReader(file, file.Size())
	if err != nil {
		return archive{}, damaged(err)
	}
	left := unzipLimit(file.Size())
	for _, part := range packed.File {
		if part.UncompressedSize64 > left {
			return archive{}, fmt.Errorf("it unpacks to more than %d MB", unzipLimit(file.Size())>>20)
		}
		left -= part.UncompressedSize64
	}
	return archive{packed.File}, nil
}

func damaged(err error) error {
	return fmt.Errorf(
		"it is not a workbook that can be read; save it again from a spreadsheet, with no password: %w",
		err,
	)
}

// find returns a part's position, or -1. Writers differ in the case and the slashes of the names.
func (a archive) find(name string) int {
	return slices.IndexFunc(a.parts, func(part *zip.File) bool {
		return strings.EqualFold(strings.ReplaceAll(part.Name, `\`, "/"), name)
	})
}

// open gives a decoder of a part that refuses XML which is not well formed. A part that was only read holds
// nothing to release.
func (a archive) open(name string) (*xml.Decoder, error) {
	i := a.find(name)
	if i < 0 {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	content, err := a.parts[i].Open()
	if err != nil {
		return nil, err
	}
	return xml.NewTokenDecoder(&shallowTokens{source: xml.NewDecoder(content)}), nil
}

// decodePart reads a small part whole.
func decodePart[T any](a archive, name string) (value T, err error) {
	decoder, err := a.open(name)
	if err == nil {
		err = decoder.Decode(&value)
	}
	return value, err
}

// maxDepth is far above the dozen levels of a sheet.
const maxDepth = 1000

// shallowTokens counts open elements, for which the XML reader has no limit.
type shallowTokens struct {
	source *xml.Decoder
	depth  int
}

func (s *shallowTokens) Token() (xml.Token, error) {
	token, err := s.source.RawToken()
	switch token.(type) {
	case xml.StartElement:
		s.depth++
	case xml.EndElement:
		s.depth--
	}
	if s.depth > maxDepth {
		return nil, fmt.Errorf("its XML is nested more than %d deep", maxDepth)
	}
	return token, err
}

// errEnough ends a walk early, with no fault.
var errEnough = errors.New("enough was read")

// walk passes on each element that starts before one with the given name ends, or before the part does.
// Visit may decode or skip the element, and else its children come next.
func walk(d *xml.Decoder, until string, visit func(xml.StartElement) error) error {
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := visit(token); err != nil {
				return err
			}
		case xml.EndElement:
			if token.Name.Local == until {
				return nil
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// isTrue reads an XML boolean.
func isTrue(text string) bool { return text == "1" || text == "true" }
