package wine

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
)

// Debian has no Tesseract for Windows. This library hands each call to the real one for Linux, changing
// only the calling convention and the paths. No call has more than six arguments, all of integer size.
const bridge = `#include <dlfcn.h>
#include <string.h>
typedef long word;
#define FORWARD(name, before) __attribute__((ms_abi)) word name(word a, word b, word c, word d, word e, word f) { \
	before; \
	return ((word (*)(word, word, word, word, word, word))dlsym(dlopen("libtesseract.so.5", RTLD_NOW), #name))(a, b, c, d, e, f); \
}
`

// forwarded gives each function, with what happens to its arguments first.
var forwarded = [][2]string{
	{
		"TessVersion",
	},
	{"TessBaseAPICreate"},
	{"TessBaseAPIDelete"},
	{"TessBaseAPISetPageSegMode"},
	{"TessBaseAPISetImage"},
	{
		"TessBaseAPIGetUTF8Text",
	},
	{"TessDeleteText"},
	{"TessBaseAPIMeanTextConf"},
	{"TessBaseAPIGetLoadedLanguagesAsVector"},
	{"TessDeleteTextArray"},
	{"TessBaseAPIInit3", "b = 0"},
	{"TessBaseAPISetVariable", `if (!strcmp((char *)c, "NUL")) c = (word)"/dev/null"`},
}

// Tesseract gives the variables with which a Windows program reads text through this machine's Tesseract.
func Tesseract(t testing.TB) []string {
	t.Helper()
	source, exports := bridge, ""
	for _, f := range forwarded {
		source += fmt.Sprintf("FORWARD(%s, %s)\n", f[0], f[1])
		exports += fmt.Sprintf("@ stdcall %s(%s)\n", f[0], strings.Repeat("ptr ", 6))
	}
	dir, unlock := rig.Cache(t, fmt.Sprintf("tesseract-%.6x", sha256.Sum256([]byte(source))))
	defer unlock()
	library := filepath.Join(dir, "bridge.dll.so")
	if _, err := os.Stat(library); err != nil {
		rig.Check(t, os.WriteFile(filepath.Join(dir, "bridge.c"), []byte(source), 0o644))
		rig.Check(t, os.WriteFile(filepath.Join(dir, "bridge.spec"), []byte(exports), 0o644))
		build := exec.Command("winegcc", "-m64", "-shared", "-o", "bridge.dll", "bridge.c", "bridge.spec", "-ldl")
		build.Dir = dir
		rig.Output(t, build)
	}
	return []string{"REPRISE_TESSERACT=" + Path(library), "OMP_THREAD_LIMIT=1"}
}
