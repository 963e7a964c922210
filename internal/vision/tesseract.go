package vision

import (
	"fmt"
	"os"
	"sync"

	"github.com/ebitengine/purego"
)

// tesseract is the part of Tesseract's C interface that a Reader uses.
type tesseract struct {
	version     func() string
	create      func() uintptr
	destroy     func(api uintptr)
	start       func(api uintptr, dataPath *byte, language string) int32
	setVariable func(api uintptr, name, value string) int32
	setMode     func(api uintptr, mode int32)
	setImage    func(api uintptr, pix *byte, width, height, bytesPerPixel, stride int32)
	text        func(api uintptr) *byte
	freeText    func(text *byte)
	confidence  func(api uintptr) int32
	languages   func(api uintptr) **byte
	freeList    func(list **byte)
}

// LibraryVariable names the environment variable that gives the path of Tesseract's library.
const LibraryVariable = "REPRISE_TESSERACT"

var loadTesseract = sync.OnceValues(func() (*tesseract, error) {
	// Tesseract's threads spin, and make a single line slower. The setting is read once, on loading.
	if _, set := os.LookupEnv("OMP_THREAD_LIMIT"); !set {
		_ = os.Setenv("OMP_THREAD_LIMIT", "1") // It fails only for a malformed name.
		defer os.Unsetenv("OMP_THREAD_LIMIT")
	}
	names := libraryNames()
	if path := os.Getenv(LibraryVariable); path != "" {
		names = []string{path}
	}
	for _, name := range names {
		symbol, err := openLibrary(name)
		if err == nil {
			return bind(name, symbol)
		}
	}
	return nil, fmt.Errorf("reading pixels needs Tesseract 5, whose library %s cannot be loaded; %s",
		names[0], installAdvice)
})

func bind(library string, symbol func(string) (uintptr, error)) (*tesseract, error) {
	t := &tesseract{}
	for name, function := range map[string]any{
		"TessVersion": &t.version, "TessBaseAPICreate": &t.create, "TessBaseAPIDelete": &t.destroy,
		"TessBaseAPIInit3": &t.start, "TessBaseAPISetVariable": &t.setVariable, "TessBaseAPISetPageSegMode": &t.setMode,
		"TessBaseAPISetImage": &t.setImage, "TessBaseAPIGetUTF8Text": &t.text, "TessDeleteText": &t.freeText,
		"TessBaseAPIMeanTextConf": &t.confidence, "TessBaseAPIGetLoadedLanguagesAsVector": &t.languages, "TessDeleteTextArray": &t.freeList,
	} {
		address, err := symbol(name)
		if err != nil {
			return nil, fmt.Errorf("%s is not Tesseract's library: %w", library, err)
		}
		purego.RegisterFunc(function, address)
	}
	return t, nil
}
