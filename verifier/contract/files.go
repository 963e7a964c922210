package contract

import (
	"crypto"
	_ "crypto/md5"  //nolint:gosec // Applications name stored files by it.
	_ "crypto/sha1" //nolint:gosec // Likewise.
	_ "crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/reprise/reprise/verifier/source"
)

// MaxContent is the largest file that is compared byte for byte with a cell. A digest is taken of any.
const MaxContent = 64 << 20

var fileDigests = map[Transform]crypto.Hash{FileMD5: crypto.MD5, FileSHA1: crypto.SHA1, FileSHA256: crypto.SHA256}

// ofFile gives what a transform makes of the file at a full path on this machine. It gives nothing for a path that
// leads to no file, so that nothing passes.
func ofFile(t Transform, path string) []source.Value {
	info, err := os.Stat(path)
	switch {
	case !filepath.IsAbs(path) || err != nil || !info.Mode().IsRegular():
		return nil
	case t == FileSize:
		return []source.Value{{Kind: source.Number, Text: strconv.FormatInt(info.Size(), 10)}}
	case t != FileContent:
		return digestOfFile(fileDigests[t], path)
	case info.Size() > MaxContent:
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return []source.Value{{Kind: source.Bytes, Text: hex.EncodeToString(content)}}
}

func digestOfFile(kind crypto.Hash, path string) []source.Value {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	sum := kind.New()
	if _, err := io.Copy(sum, file); err != nil {
		return nil
	}
	return texts(hex.EncodeToString(sum.Sum(nil)))
}
