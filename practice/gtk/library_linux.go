package gtk

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/ebitengine/purego"
)

// treeIter is a GtkTreeIter.
type treeIter [4]uintptr

// c holds the C functions. A field's name is the function's in camel case, and a tag names the function
// where one variadic function has several shapes. Linux passes variadic integers and pointers as it
// does fixed ones, and no shape here has a float.
var c struct {
	GFree              func(*byte)
	GIdleAdd           func(callback, data uintptr)
	GObjectNew         func(gtype, end uintptr) object
	GObjectUnref       func(object)
	GSetPrgname        func(string)
	GSignalConnectData func(o object, signal string, callback, data, release uintptr, flags int32)

	SetNumber func(o object, property string, value int, end uintptr)    `c:"g_object_set"`
	SetObject func(o object, property string, value object, end uintptr) `c:"g_object_set"`
	SetText   func(o object, property, value string, end uintptr)        `c:"g_object_set"`
	GetNumber func(o object, property string, value *int32, end uintptr) `c:"g_object_get"`
	GetText   func(o object, property string, value **byte, end uintptr) `c:"g_object_get"`

	AtkObjectSetRole func(o object, role int32)
	AtkRoleForName   func(string) int32

	GdkScreenGetDefault func() object

	GtkInitCheck          func(argc, argv uintptr) bool
	GtkMain               func()
	GtkMainQuit           func()
	GtkSettingsGetDefault func() object

	GtkCssProviderLoadFromData          func(provider object, css string, length int, err uintptr)
	GtkStyleContextAddClass             func(context object, class string)
	GtkStyleContextAddProviderForScreen func(screen, provider object, priority uint32)

	GtkWidgetAddAccelerator  func(o object, signal string, group object, key rune, modifiers, flags int32)
	GtkWidgetDestroy         func(object)
	GtkWidgetGetAccessible   func(object) object
	GtkWidgetGetStyleContext func(object) object
	GtkWidgetGrabFocus       func(object)
	GtkWindowAddAccelGroup   func(window, group object)

	GtkBoxPackStart           func(box, child object, expand, fill bool, padding uint32)
	GtkComboBoxTextAppend     func(combo object, id, text string)
	GtkContainerAdd           func(container, child object)
	GtkDialogGetContentArea   func(object) object
	GtkGridAttach             func(grid, child object, left, top, width, height int32)
	GtkLabelSetXalign         func(label object, x float32)
	GtkNotebookAppendPage     func(notebook, page, label object)
	GtkTextViewGetBuffer      func(object) object
	GtkListStoreNewv          func(columns int32, types []uintptr) object
	GtkListStoreAppend        func(store object, row *treeIter)
	GtkListStoreSet           func(store object, row *treeIter, column int32, text string, end int32)
	GtkTreeModelGet           func(model object, row *treeIter, column int32, text **byte, end int32)
	GtkTreeViewAppendColumn   func(view, column object)
	GtkTreeViewGetSelection   func(object) object
	GtkCellLayoutAddAttribute func(column, cell object, attribute string, source int32)
	GtkCellLayoutPackStart    func(column, cell object, expand bool)

	GtkTreeSelectionGetSelected    func(selection object, model *object, row *treeIter) bool
	GtkTreeSelectionUnselectAll    func(object)
	GtkTreeSortableSetSortColumnID func(model object, column, order int32)
}

var library uintptr

const libraryName = "libgtk-3.so.0"

// Installed reports whether this machine has GTK 3.
func Installed() bool {
	_, err := purego.Dlopen(libraryName, purego.RTLD_LAZY)
	return err == nil
}

func load() (err error) {
	if library, err = purego.Dlopen(libraryName, purego.RTLD_NOW|purego.RTLD_GLOBAL); err != nil {
		return fmt.Errorf("the practice app needs GTK 3 (package libgtk-3-0): %w", err)
	}
	wordStart := regexp.MustCompile(`\B[A-Z][a-z]|ID$`)
	for field, value := range reflect.ValueOf(&c).Elem().Fields() {
		name, tagged := field.Tag.Lookup("c")
		if !tagged {
			name = strings.ToLower(wordStart.ReplaceAllString(field.Name, "_$0"))
		}
		purego.RegisterLibFunc(value.Addr().Interface(), library, name)
	}
	return nil
}
