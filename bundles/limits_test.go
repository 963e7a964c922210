package bundles_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
)

// claiming is the start of a PNG file that claims a size.
func claiming(side uint32) []byte {
	header := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("IHDR"), side), side), 8, 6, 0,
		0, 0)
	return binary.BigEndian.AppendUint32(append([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\x0d"), header...),
		crc32.ChecksumIEEE(header))
}

func TestOversizedBundlesAreRefusedByName(t *testing.T) {
	var keys strings.Builder
	for i := range 90_000 {
		fmt.Fprintf(&keys, "k%d:\n", i)
	}
	ending := func(text string) bundles.Files { return bundles.Files{bundles.FlowFile: []byte(flow + text)} }
	for want, files := range map[string]bundles.Files{
		"anchors and tags are not supported":  ending("a: &a [x, x]\nb: &b [*a, *a]\n"),
		"more than 5000 keys side by side":    ending(keys.String()),
		"more than 60000 keys and list items": ending("x:\n" + strings.Repeat("-\n", 100_000)),
		"a key is longer than 1024 bytes":     ending(strings.Repeat("k", 400_000) + ": [" + strings.Repeat("a,", 20_000) + "]"),
		"more than 2000 steps":                ending(strings.Repeat("  - press: a\n", 2000)),
		"exceeded max depth":                  {bundles.ScreensFile: bytes.Repeat([]byte("["), 1<<20)},
		"more than 1048576 objects":           {bundles.ScreensFile: []byte(`[{"nodes":[` + strings.Repeat("{},", 1<<20))},
		"at most 2000 pixels a side": {
			bundles.FlowFile: []byte(flow + "  - click: {role: image, picture: images/a.png}\n"),
			"images/a.png":   claiming(1 << 20),
		},
	} {
		all := bundles.Files{bundles.FlowFile: []byte(flow), "contract.yaml": []byte(contract)}
		maps.Copy(all, files)
		if _, err := bundles.Parse("visit", all); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %.300v", want, err)
		}
	}
}

func TestAHugeFileIsNotRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), bundles.FlowFile)
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, bundles.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := bundles.Load(filepath.Dir(path)); err == nil || !strings.Contains(err.Error(), "more than 64 MB") {
		t.Errorf("got %v", err)
	}
}
