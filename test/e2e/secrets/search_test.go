package secrets

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"io"
	"regexp"
	"strings"
	"testing"
)

var (
	base64Run = regexp.MustCompile(`[\w+/-]{12,}`)
	hexRun    = regexp.MustCompile(`[[:xdigit:]]{16,}`)
	escape    = regexp.MustCompile(`(?:%|\\u00|\\x|&#x)([[:xdigit:]]{2});?`)
	// keystroke is a JSON member that holds one character, as a recording's keys do.
	keystroke = regexp.MustCompile(`"(\w+)": ?"(.)"`)
)

// decodings gives what some bytes may stand for, one layer down.
func decodings(data []byte) (inner [][]byte) {
	read := func(r io.Reader, err error) {
		if err == nil {
			content, _ := io.ReadAll(r) // What comes before any damage still counts.
			inner = append(inner, content)
		}
	}
	for _, member := range bytes.Split(data, []byte("\x1f\x8b\x08"))[1:] {
		read(gzip.NewReader(io.MultiReader(strings.NewReader("\x1f\x8b\x08"), bytes.NewReader(member))))
	}
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		for _, file := range archive.File {
			read(file.Open())
		}
	}
	var runs []byte
	for _, run := range base64Run.FindAll(data, -1) {
		plain := strings.NewReplacer("-", "+", "_", "/").Replace(string(run))
		for start := range 4 { // The run may begin with other text.
			decoded, _ := base64.RawStdEncoding.DecodeString(plain[start:])
			runs = append(append(runs, decoded...), ' ')
		}
	}
	for _, run := range hexRun.FindAll(data, -1) {
		decoded, _ := hex.AppendDecode(nil, run)
		runs = append(append(runs, decoded...), ' ')
	}
	typed := map[string][]byte{}
	for _, member := range keystroke.FindAllSubmatch(data, -1) {
		typed[string(member[1])] = append(typed[string(member[1])], member[2]...)
	}
	for _, text := range typed {
		inner = append(inner, text)
	}
	if escape.Match(data) {
		inner = append(inner, escape.ReplaceAllFunc(data, func(code []byte) []byte {
			decoded, _ := hex.AppendDecode(nil, escape.FindSubmatch(code)[1])
			return decoded
		}))
	}
	return append(inner, runs)
}

// holds looks for a word in any case, also in UTF-16, and under so many layers of encoding.
func holds(data []byte, words []string, layers int) (found string) {
	flat := bytes.ToLower(bytes.ReplaceAll(data, []byte{0}, nil))
	for _, word := range words {
		if bytes.Contains(flat, bytes.ToLower([]byte(word))) {
			return word
		}
	}
	if layers == 0 || len(data) == 0 {
		return ""
	}
	for _, inner := range decodings(data) {
		found = holds(inner, words, layers-1)
		if found != "" {
			return found
		}
	}
	return ""
}

const layers = 3

func TestTheSearchSeesThroughEncodings(t *testing.T) {
	const word = "Lantern58"
	var packed, archived bytes.Buffer
	packer := gzip.NewWriter(&packed)
	archive := zip.NewWriter(&archived)
	part, _ := archive.Create("a.xml")
	for _, w := range []io.Writer{packer, part} {
		_, _ = io.WriteString(w, strings.Repeat("pw="+word, 50))
	}
	_, _ = packer.Close(), archive.Close()
	keys := ""
	for _, key := range word {
		keys += `{"kind":"k","text":"` + string(key) + `"}`
	}
	for _, text := range []string{
		"LANTERN58", "L\x00a\x00n\x00t\x00e\x00r\x00n\x005\x008\x00", "%4Cantern%358", `\u004cantern58`, keys, archived.String(),
		"Basic_" + base64.URLEncoding.EncodeToString([]byte("me:"+word)), `\\x` + hex.EncodeToString(packed.Bytes()),
		"data:;base64," + base64.StdEncoding.EncodeToString(packed.Bytes()),
	} {
		if holds([]byte(text), []string{word}, layers) != word ||
			holds([]byte(text), []string{"Lantern59"}, layers) != "" {
			t.Errorf("wrong about %q", text)
		}
	}
}
