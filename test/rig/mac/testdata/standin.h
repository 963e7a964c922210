// A stand-in for the parts of Apple's frameworks that the macOS backend calls, with the same
// signatures. Objects and their reference counts live here. Windows and applications live in the test,
// and are reached through a socket in this library's folder, as the real ones are reached through Mach.
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char Boolean;
typedef uint16_t UniChar;
typedef unsigned long UniCharCount, CFTypeID, CFHashCode;
typedef long CFIndex;
typedef int32_t AXError;
typedef double CGFloat;
typedef struct { CFIndex location, length; } CFRange;
typedef struct { CGFloat x, y; } CGPoint;
typedef struct { CGFloat width, height; } CGSize;
typedef struct { CGPoint origin; CGSize size; } CGRect;

// The order is that of the kinds in wire.go.
typedef enum {
	Any, Null, String, Number, Bool, Array, Dictionary, Element, AXValue, Event, Image,
	EventSource, DisplayMode, ColorSpace, Context, RunLoop, Source, Port, Observer, Instance, Kinds
} Kind;

// Every type of reference is one of these. What the numbers and bytes mean depends on the kind.
typedef struct Object {
	Kind kind;
	atomic_long references;
	double numbers[4];
	uint8_t *bytes;
	uint32_t size, count;
	struct Object **items;
	// A port, an observer and a run loop have a descriptor. The first two have a callback.
	int fd;
	void *callback, *info;
} *Ref;

#define CONSTANT(k, ...) (&(struct Object){.kind = k, .references = 1, __VA_ARGS__})
#define CFSTR(text) CONSTANT(String, .bytes = (uint8_t *)u"" text, .size = sizeof(u"" text) - 2)
#define INTERNAL __attribute__((visibility("hidden")))

// objects.c
INTERNAL Ref make(Kind kind, double a, double b, double c, double d);
INTERNAL Ref with_bytes(Ref object, const void *bytes, size_t size);
INTERNAL Ref append(Ref object, Ref item);
INTERNAL Ref ascii(const char *text);
INTERNAL Ref number(double n);
INTERNAL bool check(Ref object, Kind kind, const char *caller);
#define IS(object, kind) check(object, kind, __func__)
Ref CFRetain(Ref cf);
void CFRelease(Ref cf);

// wire.c
INTERNAL void fault(const char *caller, const char *what);
INTERNAL void tally(Kind kind, int change);
INTERNAL Ref receive(int fd);
INTERNAL Ref converse(int *keep, double timeout, const char *request, ...);
// ASK sends a request, whose arguments it releases, and gives the answer.
#define ASK(...) converse(NULL, 0, __VA_ARGS__, NULL)
INTERNAL double take(Ref answer);

// accessibility.c
extern INTERNAL _Atomic double messaging_timeout;
