/* The patterns that lists need. */
#include "standin.h"

struct pattern { struct object object; struct id id; int rows, columns; };

#define SELF ((struct pattern *)self)

static HRESULT WINAPI grid_item(IUIAutomationGridPattern *self, int row, int column, IUIAutomationElement **out) {
    if (row < 0 || row >= SELF->rows || column < 0 || column >= SELF->columns) return E_INVALIDARG;
    *out = (IUIAutomationElement *)new_element(part_of(window_of(SELF->id), CELL, row, column));
    return ask(DESCRIBE, SELF->id, 0);
}

static HRESULT WINAPI next_item(IUIAutomationItemContainerPattern *self, IUIAutomationElement *after, PROPERTYID property, VARIANT value, IUIAutomationElement **out) {
    int row = after ? ((struct element *)after)->id.row + 1 : 0;
    if (property || V_VT(&value) != VT_EMPTY) return E_INVALIDARG;
    *out = row < SELF->rows ? (IUIAutomationElement *)new_element(part_of(window_of(SELF->id), ITEM, row, 0)) : NULL;
    return ask(DESCRIBE, SELF->id, 0);
}

static HRESULT WINAPI scroll_into_view(IUIAutomationScrollItemPattern *self) { return ask(SCROLL_TO, SELF->id, 0); }

static HRESULT WINAPI realize(IUIAutomationVirtualizedItemPattern *self) { return ask(SCROLL_TO, SELF->id, 0); }

static const IUIAutomationGridPatternVtbl grid = {UNKNOWN, .GetItem = grid_item};
static const IUIAutomationItemContainerPatternVtbl container = {UNKNOWN, .FindItemByProperty = next_item};
static const IUIAutomationScrollItemPatternVtbl scroll_item = {UNKNOWN, .ScrollIntoView = scroll_into_view};
static const IUIAutomationVirtualizedItemPatternVtbl virtual_item = {UNKNOWN, .Realize = realize};

static BOOL scrolls_with_parent(struct id id) {
    return id.part == ITEM || (id.part == WHOLE && GetWindowLongW(GetParent(window_of(id)), GWL_STYLE) & WS_VSCROLL);
}

HRESULT pattern_of(struct id id, PATTERNID pattern, REFIID iid, void **out) {
    const struct facts *f = (struct facts *)exchange->answer;
    const void *methods = NULL;
    const IID *own = NULL;
    HRESULT result = ask(DESCRIBE, id.part == CELL ? parent_of(id) : id, 0);
    *out = NULL;
    if (FAILED(result)) return result;
    if (pattern == UIA_GridPatternId && f->grid) methods = &grid, own = &IID_IUIAutomationGridPattern;
    if (pattern == UIA_ItemContainerPatternId && f->container) methods = &container, own = &IID_IUIAutomationItemContainerPattern;
    if (pattern == UIA_ScrollItemPatternId && scrolls_with_parent(id) && !f->placeholder) methods = &scroll_item, own = &IID_IUIAutomationScrollItemPattern;
    if (pattern == UIA_VirtualizedItemPatternId && f->placeholder) methods = &virtual_item, own = &IID_IUIAutomationVirtualizedItemPattern;
    if (!methods) return S_OK;
    if (!IsEqualIID(iid, own)) return E_NOINTERFACE;
    struct pattern *p = *out = new_object(sizeof *p, methods, own, NULL);
    p->id = id, p->rows = f->rows, p->columns = f->columns;
    return S_OK;
}
