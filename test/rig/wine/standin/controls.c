/* What each control says of itself. Names, types and ids follow Windows' own providers for Win32. */
#include "standin.h"

/* Asking for a class's name is slow under Wine, and a long list asks for the same one again and again. */
BOOL is_class(HWND w, const WCHAR *name) {
    static __thread WCHAR class[64];
    static __thread HWND last;
    if (w != last) last = w, class[GetClassNameW(w, class, 64)] = 0;
    return !_wcsicmp(class, name);
}

static LONG style_of(HWND w) { return GetWindowLongW(w, GWL_STYLE); }

HMENU menu_of(HWND w) { return is_class(w, L"#32768") ? (HMENU)SendMessageW(w, MN_GETHMENU, 0, 0) : GetMenu(w); }

/* A list view with this style plays a list that makes its rows only as they come into view. */
BOOL is_virtual(HWND w) { return is_class(w, WC_LISTVIEWW) && style_of(w) & LVS_SHAREIMAGELISTS; }

int column_count(HWND list) { return style_of(list) & LVS_NOCOLUMNHEADER ? 0 : Header_GetItemCount(ListView_GetHeader(list)); }

HTREEITEM tree_item(struct id id) { return (HTREEITEM)((UINT64)(UINT)id.column << 32 | (UINT)id.row); }

static void drop_mnemonic(WCHAR *text) {
    WCHAR *out = text;
    for (; *text && *text != '\t'; text++) {
        if (*text == '&' && !*++text) break;
        *out++ = *text;
    }
    *out = 0;
}

static void name_after_label(HWND w, struct facts *f) {
    HWND before = GetWindow(w, GW_HWNDPREV);
    f->name[0] = 0;
    if (!is_class(before, WC_STATICW)) return;
    f->label = whole(before);
    GetWindowTextW(before, f->name, 128);
}

static void scrolling(HWND w, struct facts *f) {
    SCROLLINFO s = {sizeof s, SIF_ALL};
    f->scrolls = TRUE, f->scrolled = -1, f->view = 100;
    if (!(style_of(w) & WS_VSCROLL) || !GetScrollInfo(w, SB_VERT, &s) || s.nMax + 1 <= (int)s.nPage) return;
    f->scrolled = 100.0 * s.nPos / (s.nMax + 1 - s.nPage), f->view = 100.0 * s.nPage / (s.nMax + 1);
}

static int button(HWND w, struct facts *f) {
    BOOL on = SendMessageW(w, BM_GETCHECK, 0, 0) == BST_CHECKED;
    switch (style_of(w) & BS_TYPEMASK) {
    case BS_GROUPBOX: return UIA_GroupControlTypeId;
    case BS_CHECKBOX: case BS_AUTOCHECKBOX: f->toggle = on ? ToggleState_On : ToggleState_Off; return UIA_CheckBoxControlTypeId;
    case BS_RADIOBUTTON: case BS_AUTORADIOBUTTON: f->selected = on; return UIA_RadioButtonControlTypeId;
    }
    return UIA_ButtonControlTypeId;
}

static int field(HWND w, struct facts *f) {
    name_after_label(w, f);
    f->has_value = TRUE;
    SendMessageW(w, WM_GETTEXT, MAX_VALUE, (LPARAM)f->value);
    if (is_class(w, WC_COMBOBOXW)) {
        f->expansion = SendMessageW(w, CB_GETDROPPEDSTATE, 0, 0) ? ExpandCollapseState_Expanded : ExpandCollapseState_Collapsed;
        return UIA_ComboBoxControlTypeId;
    }
    f->password = style_of(w) & ES_PASSWORD, f->read_only = style_of(w) & ES_READONLY;
    return style_of(w) & ES_MULTILINE ? UIA_DocumentControlTypeId : UIA_EditControlTypeId;
}

static int list(HWND w, struct facts *f) {
    name_after_label(w, f);
    scrolling(w, f);
    if (is_class(w, WC_LISTVIEWW)) {
        f->rows = ListView_GetItemCount(w), f->columns = column_count(w);
        f->grid = f->columns > 0, f->container = is_virtual(w);
    }
    return is_class(w, WC_TREEVIEWW) ? UIA_TreeControlTypeId : UIA_ListControlTypeId;
}

static int control(HWND w, struct facts *f) {
    if (is_class(w, WC_BUTTONW)) return button(w, f);
    if (is_class(w, WC_EDITW) || is_class(w, WC_COMBOBOXW)) return field(w, f);
    if (is_class(w, WC_LISTVIEWW) || is_class(w, WC_TREEVIEWW) || is_class(w, WC_LISTBOXW) || is_class(w, L"ComboLBox")) return list(w, f);
    if (is_class(w, WC_STATICW)) return (style_of(w) & SS_TYPEMASK) == SS_ICON ? UIA_ImageControlTypeId : UIA_TextControlTypeId;
    if (is_class(w, WC_HEADERW)) return UIA_HeaderControlTypeId;
    if (is_class(w, WC_TABCONTROLW)) return UIA_TabControlTypeId;
    if (is_class(w, TRACKBAR_CLASSW)) return UIA_SliderControlTypeId;
    if (is_class(w, PROGRESS_CLASSW)) return UIA_ProgressBarControlTypeId;
    if (is_class(w, STATUSCLASSNAMEW)) return f->name[0] = 0, UIA_StatusBarControlTypeId;
    if (is_class(w, L"#32768")) return UIA_MenuControlTypeId;
    if (style_of(w) & WS_VSCROLL) scrolling(w, f);
    return style_of(w) & WS_CHILD ? UIA_PaneControlTypeId : UIA_WindowControlTypeId;
}

static BOOL CALLBACK shows_other_menu(HWND w, LPARAM menu) { return !(IsWindowVisible(w) && is_class(w, L"#32768") && menu_of(w) == (HMENU)menu); }

static BOOL menu_item(HWND w, int position, struct facts *f) {
    MENUITEMINFOW m = {sizeof m, MIIM_STRING | MIIM_STATE | MIIM_SUBMENU | MIIM_FTYPE | MIIM_ID, .dwTypeData = f->name, .cch = 128};
    if (!GetMenuItemInfoW(menu_of(w), position, TRUE, &m)) return FALSE;
    GetMenuItemRect(w, menu_of(w), position, &f->bounds);
    f->type = m.fType & MFT_SEPARATOR ? UIA_SeparatorControlTypeId : UIA_MenuItemControlTypeId;
    f->disabled |= m.fState & MFS_DISABLED, f->control_id = m.hSubMenu ? 0 : m.wID;
    if (m.hSubMenu) f->expansion = EnumThreadWindows(GetCurrentThreadId(), shows_other_menu, (LPARAM)m.hSubMenu) ? ExpandCollapseState_Collapsed : ExpandCollapseState_Expanded;
    return TRUE;
}

/* The bounds of an item are relative to its control. */
static BOOL item(HWND w, struct id id, struct facts *f) {
    RECT *r = &f->bounds;
    f->type = UIA_ListItemControlTypeId;
    if (is_class(w, WC_LISTVIEWW)) {
        LVITEMW text = {.iSubItem = id.column, .pszText = f->name, .cchTextMax = 128};
        if (id.row >= ListView_GetItemCount(w)) return FALSE;
        SendMessageW(w, LVM_GETITEMTEXTW, id.row, (LPARAM)&text);
        f->selected = id.part == ITEM && ListView_GetItemState(w, id.row, LVIS_SELECTED);
        if (id.part == ITEM) return ListView_GetItemRect(w, id.row, r, LVIR_BOUNDS);
        f->type = UIA_TextControlTypeId;
        return ListView_GetSubItemRect(w, id.row, id.column, id.column ? LVIR_BOUNDS : LVIR_LABEL, r);
    }
    if (is_class(w, WC_HEADERW)) {
        HDITEMW header = {HDI_TEXT, .pszText = f->name, .cchTextMax = 128};
        f->type = UIA_HeaderItemControlTypeId;
        return Header_GetItem(w, id.row, &header) && Header_GetItemRect(w, id.row, r);
    }
    if (is_class(w, WC_TABCONTROLW)) {
        TCITEMW tab = {TCIF_TEXT, .pszText = f->name, .cchTextMax = 128};
        f->type = UIA_TabItemControlTypeId, f->selected = TabCtrl_GetCurSel(w) == id.row;
        return TabCtrl_GetItem(w, id.row, &tab) && TabCtrl_GetItemRect(w, id.row, r);
    }
    if (is_class(w, WC_TREEVIEWW)) {
        TVITEMW node = {TVIF_TEXT | TVIF_STATE | TVIF_CHILDREN, tree_item(id), .stateMask = ~0, .pszText = f->name, .cchTextMax = 128};
        if (!TreeView_GetItem(w, &node)) return FALSE;
        f->type = UIA_TreeItemControlTypeId, f->selected = node.state & TVIS_SELECTED;
        if (node.cChildren) f->expansion = node.state & TVIS_EXPANDED ? ExpandCollapseState_Expanded : ExpandCollapseState_Collapsed;
        *(HTREEITEM *)r = node.hItem;
        if (!SendMessageW(w, TVM_GETITEMRECT, TRUE, (LPARAM)r)) SetRectEmpty(r);
        return TRUE;
    }
    if (is_class(w, STATUSCLASSNAMEW)) {
        f->type = UIA_EditControlTypeId, f->has_value = f->read_only = TRUE;
        SendMessageW(w, SB_GETTEXTW, id.row, (LPARAM)f->value);
        return SendMessageW(w, SB_GETRECT, id.row, (LPARAM)r);
    }
    if ((UINT)SendMessageW(w, LB_GETTEXTLEN, id.row, 0) >= 128) return FALSE;
    SendMessageW(w, LB_GETTEXT, id.row, (LPARAM)f->name);
    SendMessageW(w, LB_GETITEMRECT, id.row, (LPARAM)r);
    f->selected = SendMessageW(w, LB_GETCURSEL, 0, 0) == id.row;
    return TRUE;
}

/* What lies wholly outside its container has no bounds. */
static void clip(HWND container, struct facts *f) {
    RECT view, both;
    GetClientRect(container, &view);
    if (is_class(container, WC_LISTVIEWW) && f->id.part != WHOLE && column_count(container)) {
        GetClientRect(ListView_GetHeader(container), &both);
        view.top = both.bottom;
    }
    MapWindowPoints(container, NULL, (POINT *)&view, 2);
    f->offscreen |= !IntersectRect(&both, &view, &f->bounds);
}

/* A search through thousands of rows needs their text and not their place, which costs far more. */
BOOL skim(struct id id, struct facts *f) {
    LVITEMW text = {.iSubItem = id.column, .pszText = f->name, .cchTextMax = 128};
    if (id.part < ITEM || !is_class(window_of(id), WC_LISTVIEWW)) return describe(id, f);
    *f = (struct facts){.id = id, .size = sizeof *f + 8};
    f->value[0] = 0;
    return SendMessageW(window_of(id), LVM_GETITEMTEXTW, id.row, (LPARAM)&text), TRUE;
}

BOOL describe(struct id id, struct facts *f) {
    HWND w = window_of(id), owner = GetWindow(w, GW_OWNER);
    TITLEBARINFO title = {sizeof title};
    COMBOBOXINFO combo = {sizeof combo};
    if (!IsWindow(w)) return FALSE;
    *f = (struct facts){.id = id, .toggle = ToggleState_Indeterminate, .expansion = ExpandCollapseState_LeafNode};
    f->value[0] = 0, f->disabled = !IsWindowEnabled(w), f->offscreen = !IsWindowVisible(w);
    switch (id.part) {
    case WHOLE:
        GetWindowRect(w, &f->bounds);
        GetWindowTextW(w, f->name, 128);
        f->type = control(w, f), f->focused = GetFocus() == w, f->modal = owner && !IsWindowEnabled(owner);
        if (GetAncestor(w, GA_ROOT) != w) f->control_id = GetDlgCtrlID(w), clip(GetParent(w), f);
        break;
    case TITLE_BAR: case CLOSE_BUTTON:
        GetTitleBarInfo(w, &title);
        f->type = UIA_TitleBarControlTypeId, f->bounds = title.rcTitleBar;
        if (id.part == CLOSE_BUTTON) f->type = UIA_ButtonControlTypeId, f->bounds.left = f->bounds.right - 18, lstrcpyW(f->name, L"Close");
        break;
    case MENU_BAR:
        GetMenuItemRect(w, GetMenu(w), 0, &f->bounds);
        GetWindowRect(w, &title.rcTitleBar);
        f->type = UIA_MenuBarControlTypeId, f->bounds.right = title.rcTitleBar.right - 4, lstrcpyW(f->name, L"Application");
        break;
    case MENU_ITEM:
        if (!menu_item(w, id.row, f)) return FALSE;
        break;
    case DROP_BUTTON:
        GetComboBoxInfo(w, &combo);
        f->type = UIA_ButtonControlTypeId, f->bounds = combo.rcButton, lstrcpyW(f->name, L"Open");
        MapWindowPoints(w, NULL, (POINT *)&f->bounds, 2);
        break;
    default:
        if (!item(w, id, f)) return FALSE;
        MapWindowPoints(w, NULL, (POINT *)&f->bounds, 2);
        clip(w, f);
        f->placeholder = f->offscreen && is_virtual(w);
    }
    if (id.part < ITEM && f->type != UIA_WindowControlTypeId) drop_mnemonic(f->name);
    if (f->offscreen) SetRectEmpty(&f->bounds);
    f->size = (sizeof *f + (lstrlenW(f->value) + 1) * sizeof(WCHAR) + 7) & ~7;
    return TRUE;
}
