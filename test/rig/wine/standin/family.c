/* How the controls nest. As in UI Automation, a dialog or popup is also a child of its owner. */
#include "standin.h"

struct visit { visitor visit; void *context; HWND owner; };

static BOOL each_part(HWND w, int part, int from, int to, struct visit *v) {
    for (int i = from; i < to; i++)
        if (!v->visit(part_of(w, part, i, 0), v->context)) return FALSE;
    return TRUE;
}

static struct id tree_id(HWND w, HTREEITEM item) { return part_of(w, ITEM, (int)(UINT64)item, (int)((UINT64)item >> 32)); }

static BOOL each_branch(HWND w, HTREEITEM first, struct visit *v) {
    for (; first; first = TreeView_GetNextSibling(w, first))
        if (!v->visit(tree_id(w, first), v->context)) return FALSE;
    return TRUE;
}

static BOOL CALLBACK each_owned(HWND w, LPARAM visit) {
    struct visit *v = (struct visit *)visit;
    return GetWindow(w, GW_OWNER) != v->owner || !IsWindowVisible(w) || v->visit(whole(w), v->context);
}

static BOOL each_item(HWND w, struct visit *v) {
    COMBOBOXINFO combo = {sizeof combo};
    if (is_virtual(w)) return each_part(w, ITEM, ListView_GetTopIndex(w), min(ListView_GetTopIndex(w) + ListView_GetCountPerPage(w) + 1, ListView_GetItemCount(w)), v);
    if (is_class(w, WC_LISTVIEWW)) return each_part(w, ITEM, 0, ListView_GetItemCount(w), v);
    if (is_class(w, WC_HEADERW)) return each_part(w, ITEM, 0, Header_GetItemCount(w), v);
    if (is_class(w, WC_TABCONTROLW)) return each_part(w, ITEM, 0, TabCtrl_GetItemCount(w), v);
    if (is_class(w, WC_TREEVIEWW)) return each_branch(w, TreeView_GetRoot(w), v);
    if (is_class(w, STATUSCLASSNAMEW)) return each_part(w, ITEM, 0, SendMessageW(w, SB_GETPARTS, 0, 0), v);
    if (is_class(w, WC_LISTBOXW) || is_class(w, L"ComboLBox")) return each_part(w, ITEM, 0, SendMessageW(w, LB_GETCOUNT, 0, 0), v);
    if (is_class(w, L"#32768")) return each_part(w, MENU_ITEM, 0, GetMenuItemCount(menu_of(w)), v);
    if (is_class(w, WC_COMBOBOXW) && GetComboBoxInfo(w, &combo)) return v->visit(whole(combo.hwndList), v->context) && each_part(w, DROP_BUTTON, 0, 1, v);
    return TRUE;
}

static BOOL each_in_window(HWND w, struct visit *v) {
    if (GetAncestor(w, GA_ROOT) == w && (GetWindowLongW(w, GWL_STYLE) & WS_CAPTION) == WS_CAPTION &&
        !(EnumThreadWindows(GetCurrentThreadId(), each_owned, (LPARAM)v) && each_part(w, TITLE_BAR, 0, 1, v) && each_part(w, MENU_BAR, 0, !!GetMenu(w), v)))
        return FALSE;
    for (HWND child = GetWindow(w, GW_CHILD); child; child = GetWindow(child, GW_HWNDNEXT))
        if (IsWindowVisible(child) && !v->visit(whole(child), v->context)) return FALSE;
    return each_item(w, v);
}

BOOL each_child(struct id id, visitor visit, void *context) {
    HWND w = window_of(id);
    struct visit v = {visit, context, w};
    switch (id.part) {
    case WHOLE: return each_in_window(w, &v);
    case TITLE_BAR: return each_part(w, CLOSE_BUTTON, 0, 1, &v);
    case MENU_BAR: return each_part(w, MENU_ITEM, 0, GetMenuItemCount(GetMenu(w)), &v);
    case ITEM:
        if (is_class(w, WC_TREEVIEWW)) return each_branch(w, TreeView_GetChild(w, tree_item(id)), &v);
        for (int column = 0, columns = is_class(w, WC_LISTVIEWW) ? column_count(w) : 0; column < columns; column++)
            if (!visit(part_of(w, CELL, id.row, column), context)) return FALSE;
    }
    return TRUE;
}

struct id parent_of(struct id id) {
    HWND w = window_of(id);
    HTREEITEM above;
    if (id.part == WHOLE) return whole(GetAncestor(w, GA_ROOT) == w ? NULL : GetParent(w));
    if (id.part == CELL) return part_of(w, ITEM, id.row, 0);
    if (id.part == CLOSE_BUTTON) return part_of(w, TITLE_BAR, 0, 0);
    if (id.part == MENU_ITEM && !is_class(w, L"#32768")) return part_of(w, MENU_BAR, 0, 0);
    if (is_class(w, WC_TREEVIEWW) && (above = TreeView_GetParent(w, tree_item(id)))) return tree_id(w, above);
    return whole(w);
}
