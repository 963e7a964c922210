/* Reference counting, the line to the provider, and the DLL's exports. */
#include <initguid.h>
#include "standin.h"

static HINSTANCE module;
static LONG alive, questions;

void *new_object(size_t size, const void *methods, const IID *iid, void (*destroy)(void *)) {
    struct object *o = calloc(1, size);
    *o = (struct object){methods, iid, 1, destroy};
    InterlockedIncrement(&alive);
    return o;
}

HRESULT WINAPI query(void *self, REFIID iid, void **out) {
    *out = IsEqualIID(iid, &IID_IUnknown) || IsEqualIID(iid, ((struct object *)self)->iid) ? self : NULL;
    return *out ? (retain(self), S_OK) : E_NOINTERFACE;
}

ULONG WINAPI retain(void *self) { return ++((struct object *)self)->references; }

ULONG WINAPI release(void *self) {
    struct object *o = self;
    if (--o->references) return o->references;
    if (o->destroy) o->destroy(o);
    /* A call through a released object then crashes. */
    *(const void *volatile *)&o->methods = NULL;
    free(o);
    InterlockedDecrement(&alive);
    return 0;
}

/* These belong to the thread that made the client, so a call from any other fails. */
__thread struct exchange *exchange;
__thread DWORD patience;
static __thread HANDLE mapping;
static __thread HWND providers[64];

HRESULT open_exchange(void) {
    WCHAR name[64];
    wsprintfW(name, EXCHANGE_NAME, GetCurrentThreadId());
    mapping = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof *exchange, name);
    exchange = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0), patience = 2000;
    return exchange ? S_OK : E_OUTOFMEMORY;
}

void close_exchange(void) { UnmapViewOfFile(exchange), CloseHandle(mapping), exchange = NULL; }

static HRESULT send_to(HWND w, UINT message) {
    if (SendMessageTimeoutW(w, message, GetCurrentThreadId(), 0, SMTO_BLOCK, patience, NULL)) return S_OK;
    return GetLastError() == ERROR_TIMEOUT ? TIMED_OUT : NOT_AVAILABLE;
}

HRESULT ask(enum question question, struct id id, int depth) {
    DWORD thread = GetWindowThreadProcessId(window_of(id), NULL);
    HWND *provider = &providers[thread / 4 % ARRAYSIZE(providers)];
    HRESULT result = S_OK;
    if (!exchange) return RPC_E_WRONG_THREAD;
    if (!thread) return NOT_AVAILABLE;
    if (!*provider || GetWindowThreadProcessId(*provider, NULL) != thread) {
        HHOOK hook = SetWindowsHookExW(WH_CALLWNDPROC, inject, module, thread);
        exchange->provider = NULL, result = send_to(window_of(id), RegisterWindowMessageW(INJECT_MESSAGE));
        *provider = exchange->provider, UnhookWindowsHookEx(hook);
    }
    exchange->question = question, exchange->id = id, exchange->depth = depth, exchange->used = 0, exchange->result = NOT_AVAILABLE;
    InterlockedIncrement(&questions);
    return FAILED(result) || FAILED(result = send_to(*provider, WM_APP)) ? result : exchange->result;
}

static HRESULT WINAPI create(IClassFactory *self, IUnknown *outer, REFIID iid, void **out) { return new_automation(iid, out); }

static const IClassFactoryVtbl factory_methods = {UNKNOWN, .CreateInstance = create};

__declspec(dllexport) HRESULT WINAPI DllGetClassObject(REFCLSID class, REFIID iid, void **out) {
    if (!IsEqualCLSID(class, &CLSID_CUIAutomation8) || !IsEqualIID(iid, &IID_IClassFactory)) return CLASS_E_CLASSNOTAVAILABLE;
    *out = new_object(sizeof(struct object), &factory_methods, &IID_IClassFactory, NULL);
    return S_OK;
}

/* For tests: the objects that are not released, and the calls that reached the application. */
__declspec(dllexport) LONG LiveObjects(void) { return alive; }
__declspec(dllexport) LONG Questions(void) { return questions; }

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *reserved) { return module = instance, TRUE; }
