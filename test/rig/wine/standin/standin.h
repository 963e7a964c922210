/* A stand-in for UI Automation, which Wine does not have. Like the real one it has two halves: COM
 * objects in the client's process, and a provider that a hook loads into the application, where it
 * answers from the real controls. The interfaces come from the vendor's header, and every method that
 * the stand-in lacks is a null pointer, so a call to the wrong slot crashes. */
#define COBJMACROS
#define CONST_VTABLE
#include <windows.h>
#include <commctrl.h>
#include <stdlib.h>
#include <uiautomationclient.h>
#include "patterns.h"

#define NOT_AVAILABLE ((HRESULT)0x80040201)
#define TIMED_OUT ((HRESULT)0x80131505)

enum part { WHOLE, TITLE_BAR, CLOSE_BUTTON, MENU_BAR, MENU_ITEM, DROP_BUTTON, ITEM, CELL };

/* An id names a window or a part of one. The desktop's parent, which does not exist, is all zeros. */
struct id { int window, part, row, column; };

static inline HWND window_of(struct id id) { return LongToHandle(id.window); }
static inline struct id whole(HWND w) { return (struct id){HandleToLong(w)}; }
static inline struct id part_of(HWND w, int part, int row, int column) { return (struct id){HandleToLong(w), part, row, column}; }

struct facts {
    int size, depth;
    struct id id, label;
    int type, control_id, toggle, expansion, rows, columns;
    BOOL disabled, focused, password, offscreen, selected, modal, has_value, read_only;
    BOOL grid, scrolls, container, placeholder;
    double scrolled, view;
    RECT bounds;
    WCHAR name[128];
    WCHAR value[];
};

#define MAX_VALUE 8192

/* A condition is up to two numeric properties with their values. */
struct condition { int count, property[2], value[2]; };

enum question { DESCRIBE, FIND_ALL, FIND_FIRST, PARENT, FIRST_CHILD, NEXT_SIBLING, AT_POINT, SCROLL_TO };

/* The two halves share one exchange for each client thread. */
struct exchange {
    enum question question;
    struct id id;
    int depth;
    struct condition condition;
    POINT point;
    HWND provider;
    HRESULT result;
    size_t used;
    char answer[32 << 20];
};

#define INJECT_MESSAGE L"StandInInject"
#define EXCHANGE_NAME L"StandInExchange%u"

/* controls.c and family.c, in the application. A visitor returns FALSE to end the visit. */
typedef BOOL (*visitor)(struct id id, void *context);
BOOL is_class(HWND w, const WCHAR *name);
HMENU menu_of(HWND w);
BOOL is_virtual(HWND w);
int column_count(HWND list);
HTREEITEM tree_item(struct id id);
BOOL describe(struct id id, struct facts *f);
BOOL skim(struct id id, struct facts *f);
BOOL each_child(struct id id, visitor visit, void *context);
struct id parent_of(struct id id);

/* provider.c */
LRESULT CALLBACK inject(int code, WPARAM wparam, LPARAM lparam);

/* properties.c */
BOOL number_of(const struct facts *f, PROPERTYID property, VARTYPE *type, int *value);
HRESULT property_of(const struct facts *f, PROPERTYID property, VARIANT *v);

/* objects.c, in the client. */
struct object { const void *methods; const IID *iid; LONG references; void (*destroy)(void *); };
struct request { struct object object; int scope; BOOL wants[256]; };
struct filter { struct object object; struct condition condition; };
struct element { struct object object; struct id id; struct facts *facts; struct request request; struct array *children; };
struct array { struct object object; int length; struct element **items; };

void *new_object(size_t size, const void *methods, const IID *iid, void (*destroy)(void *));
HRESULT WINAPI query(void *self, REFIID iid, void **out);
ULONG WINAPI retain(void *self);
ULONG WINAPI release(void *self);
#define UNKNOWN .QueryInterface = (void *)query, .AddRef = (void *)retain, .Release = (void *)release

extern __thread struct exchange *exchange;
extern __thread DWORD patience;
HRESULT open_exchange(void);
void close_exchange(void);
HRESULT ask(enum question question, struct id id, int depth);

/* element.c */
struct element *new_element(struct id id);
HRESULT fetch(enum question question, struct id id, IUIAutomationCacheRequest *request, IUIAutomationElement **out);

/* patterns.c */
HRESULT pattern_of(struct id id, PATTERNID pattern, REFIID iid, void **out);

/* automation.c */
HRESULT new_automation(REFIID iid, void **out);
