package contract

import (
	"slices"
	"strings"
)

// block is a top-level key of a contract's text, with the lines under it.
type block struct {
	key   string
	lines []string
}

// splitBlocks parts a text at its top-level keys. Comments in the first column go with the key below them.
func splitBlocks(text string) []block {
	var blocks []block
	var waiting []string
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		key, _, hasKey := strings.Cut(line, ":")
		waiting = append(waiting, line)
		switch {
		case line == "" || line[0] == '#':
			continue
		case len(blocks) == 0 || hasKey && !strings.ContainsRune(" -", rune(line[0])):
			blocks = append(blocks, block{key: key})
		}
		last := &blocks[len(blocks)-1]
		last.lines = append(last.lines, waiting...)
		waiting = nil
	}
	return append(blocks, block{lines: waiting})
}

func findBlock(blocks []block, key string) int {
	return slices.IndexFunc(blocks, func(b block) bool { return b.key == key })
}

func linesOf(blocks []block, key string) []string {
	if i := findBlock(blocks, key); i >= 0 {
		return blocks[i].lines
	}
	return nil
}

// rewriteBlocks gives a text that says one thing, changed to say another. It writes afresh only the top-level
// keys that differ, and puts their comments above them.
func rewriteBlocks(text string, says, meant *Contract) string {
	blocks := splitBlocks(text)
	was := splitBlocks(string(says.Marshal()))
	now := splitBlocks(string(meant.Marshal()))
	for _, b := range slices.Concat(now, was) {
		fresh := linesOf(now, b.key)
		if slices.Equal(linesOf(was, b.key), fresh) {
			continue
		}
		if i := findBlock(blocks, b.key); i >= 0 {
			blocks[i].lines = append(comments(blocks[i].lines), fresh...)
		} else {
			blocks = append(blocks, block{b.key, fresh})
		}
	}
	var lines []string
	for _, b := range blocks {
		lines = append(lines, b.lines...)
	}
	return strings.Join(lines, "\n") + "\n"
}

// rewriteWhole writes a contract afresh, under the comments of a text.
func rewriteWhole(text string, meant *Contract) string {
	return strings.Join(append(comments(strings.Split(text, "\n")), string(meant.Marshal())), "\n")
}

// comments gives the comments in some lines, each on a line of its own.
func comments(lines []string) []string {
	var found []string
	for _, line := range lines {
		var quote byte
		for i := 0; i < len(line); i++ {
			startsWord := i == 0 || strings.IndexByte(" \t[{", line[i-1]) >= 0
			switch c := line[i]; {
			case quote == '"' && c == '\\':
				i++
			case quote != 0 && c == quote:
				quote = 0
			case quote != 0:
			case startsWord && (c == '"' || c == '\''):
				quote = c
			case startsWord && c == '#':
				found = append(found, line[i:])
				i = len(line)
			}
		}
	}
	return found
}
