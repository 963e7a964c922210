package strictyaml

import (
	"cmp"
	"fmt"

	"github.com/goccy/go-yaml/token"

	"github.com/reprise/reprise/internal/boundedfile"
)

// Limits far above any real file. A flow of 200 steps is about 30 KB, has 2,000 entries and nests six deep.
// The parser's time grows with the square of each of the last three.
const (
	MaxSize  = 1 << 20
	MaxDepth = 32
	// MaxEntries counts the keys and list items of a file, and MaxKeys the keys of one mapping.
	MaxEntries = 60_000
	MaxKeys    = 5000
	MaxKeySize = 1024
)

// ReadFile reads a file, unless it is too large for Decode.
func ReadFile(path string) ([]byte, error) {
	return boundedfile.Read(path, MaxSize)
}

// block is an open list or mapping that is written without brackets.
type block struct{ column, keys int }

// shape is what the tokens so far have opened.
type shape struct {
	brackets, entries int
	blocks            []block
}

// checkTokens refuses what would make parsing slow, before the parser sees it.
func checkTokens(tokens token.Tokens) error {
	var s shape
	for _, t := range tokens {
		if fault := s.take(t); fault != "" {
			return &Error{Line: t.Position.Line, Message: fault}
		}
	}
	return nil
}

func (s *shape) take(t *token.Token) (fault string) {
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		s.brackets++
	case token.SequenceEndType, token.MappingEndType:
		s.brackets = max(s.brackets-1, 0)
	case token.CollectEntryType:
		s.entries++
	case token.SequenceEntryType:
		s.enter(t, 0)
	case token.MappingKeyType:
		s.enter(t, 1)
	case token.MappingValueType:
		key := cmp.Or(t.Prev, t)
		s.enter(key, 1)
		if len(key.Value) > MaxKeySize {
			return fmt.Sprintf("a key is longer than %d bytes", MaxKeySize)
		}
	case token.AnchorType, token.AliasType, token.TagType:
		return fmt.Sprintf("text that starts with %.40q needs quotes; anchors and tags are not supported", t.Value)
	}
	switch {
	case s.brackets+len(s.blocks) > MaxDepth:
		return fmt.Sprintf("nested more than %d deep", MaxDepth)
	case s.entries > MaxEntries:
		return fmt.Sprintf("more than %d keys and list items", MaxEntries)
	case len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].keys > MaxKeys:
		return fmt.Sprintf("more than %d keys side by side", MaxKeys)
	}
	return ""
}

// enter counts an entry that starts at a token.
func (s *shape) enter(start *token.Token, keys int) {
	s.entries++
	if s.brackets > 0 {
		return
	}
	column := start.Position.Column
	for n := len(s.blocks); n > 0 && s.blocks[n-1].column >= column; n-- {
		if s.blocks[n-1].column == column {
			keys += s.blocks[n-1].keys
		}
		s.blocks = s.blocks[:n-1]
	}
	s.blocks = append(s.blocks, block{column, keys})
}
