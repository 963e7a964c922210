/* Wine 8's header names these four interfaces without defining them. With a header that does define
 * them, such as that of mingw-w64 12, this file adds nothing. */
#ifndef __IUIAutomationGridPattern_INTERFACE_DEFINED__
#define PATTERN(name, method, ...) \
    typedef struct name name; \
    typedef struct name##Vtbl { void *QueryInterface, *AddRef, *Release; HRESULT (WINAPI *method)(name *, ##__VA_ARGS__); } name##Vtbl

PATTERN(IUIAutomationGridPattern, GetItem, int, int, IUIAutomationElement **);
PATTERN(IUIAutomationScrollItemPattern, ScrollIntoView);
PATTERN(IUIAutomationItemContainerPattern, FindItemByProperty, IUIAutomationElement *, PROPERTYID, VARIANT, IUIAutomationElement **);
PATTERN(IUIAutomationVirtualizedItemPattern, Realize);

DEFINE_GUID(IID_IUIAutomationGridPattern, 0x414c3cdc, 0x856b, 0x4f5b, 0x85,0x38, 0x31,0x31,0xc6,0x30,0x25,0x50);
DEFINE_GUID(IID_IUIAutomationScrollItemPattern, 0xb488300f, 0xd015, 0x4f19, 0x9c,0x29, 0xbb,0x59,0x5e,0x36,0x45,0xef);
DEFINE_GUID(IID_IUIAutomationItemContainerPattern, 0xc690fdb2, 0x27a8, 0x423c, 0x81,0x2d, 0x42,0x97,0x73,0xc9,0x08,0x4e);
DEFINE_GUID(IID_IUIAutomationVirtualizedItemPattern, 0x6ba3d7a6, 0x04cf, 0x4f11, 0x87,0x93, 0xa8,0xd1,0xcd,0xe9,0x96,0x9f);

enum { ExpandCollapseState_Collapsed, ExpandCollapseState_Expanded, ExpandCollapseState_LeafNode = 3 };
enum { ToggleState_Off, ToggleState_On, ToggleState_Indeterminate };
#endif

/* From Microsoft's list of heading levels, which neither header has. */
#define HeadingLevel_None 80050
