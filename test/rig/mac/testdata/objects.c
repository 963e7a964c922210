// Core Foundation.
#include "standin.h"
#include <unistd.h>

Ref make(Kind kind, double a, double b, double c, double d) {
	Ref object = calloc(1, sizeof *object);
	*object = (struct Object){.kind = kind, .references = 1, .numbers = {a, b, c, d}};
	tally(kind, 1);
	return object;
}

Ref with_bytes(Ref object, const void *bytes, size_t size) {
	object->bytes = calloc(size + 1, 1);
	object->size = size;
	if (bytes) memcpy(object->bytes, bytes, size);
	return object;
}

// append takes over the caller's reference to the item.
Ref append(Ref object, Ref item) {
	object->items = realloc(object->items, (object->count + 1) * sizeof item);
	object->items[object->count++] = item;
	return object;
}

Ref ascii(const char *text) {
	Ref string = with_bytes(make(String, 0, 0, 0, 0), NULL, 2 * strlen(text));
	for (size_t i = 0; text[i]; i++) string->bytes[2 * i] = text[i];
	return string;
}

Ref number(double n) { return make(Number, n, 0, 0, 0); }

// check reports what would crash a real program.
bool check(Ref object, Kind kind, const char *caller) {
	const char *wrong = !object ? "NULL"
		: object->references <= 0 ? "an object that was already released"
		: kind != Any && object->kind != kind ? "an object of the wrong type"
		: NULL;
	if (wrong) fault(caller, wrong);
	return !wrong;
}

Ref CFRetain(Ref cf) {
	if (!IS(cf, Any)) return cf;
	cf->references++;
	tally(cf->kind, 1);
	return cf;
}

// Released objects stay in quarantine for a long while, so that a later use is noticed.
static _Atomic(Ref) quarantine[1 << 18];
static atomic_uint buried;

void CFRelease(Ref cf) {
	if (!IS(cf, Any)) return;
	tally(cf->kind, -1);
	if (--cf->references > 0) return;
	for (uint32_t i = 0; i < cf->count; i++) CFRelease(cf->items[i]);
	if (cf->fd) close(cf->fd);
	free(cf->items);
	free(cf->bytes);
	free(atomic_exchange(&quarantine[buried++ % (sizeof quarantine / sizeof *quarantine)], cf));
}

Boolean CFEqual(Ref a, Ref b) {
	return IS(a, Any) && IS(b, Any) && a->kind == b->kind && !memcmp(a->numbers, b->numbers, sizeof a->numbers) &&
		a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

// Neighbouring elements share a hash, as nothing says that they may not.
CFHashCode CFHash(Ref cf) { return IS(cf, Any) ? (CFHashCode)cf->numbers[1] / 2 : 0; }

CFTypeID CFGetTypeID(Ref cf) { return IS(cf, Any) ? cf->kind : 0; }
CFTypeID CFStringGetTypeID(void) { return String; }
CFTypeID CFNumberGetTypeID(void) { return Number; }
CFTypeID CFBooleanGetTypeID(void) { return Bool; }
CFTypeID CFArrayGetTypeID(void) { return Array; }

Ref CFStringCreateWithCharacters(Ref alloc, const UniChar *chars, CFIndex numChars) {
	return with_bytes(make(String, 0, 0, 0, 0), chars, 2 * numChars);
}

CFIndex CFStringGetLength(Ref theString) { return IS(theString, String) ? theString->size / 2 : 0; }

void CFStringGetCharacters(Ref theString, CFRange range, UniChar *buffer) {
	if (range.location < 0 || range.location + range.length > CFStringGetLength(theString)) return fault(__func__, "a range out of bounds");
	memcpy(buffer, theString->bytes + 2 * range.location, 2 * range.length);
}

enum { kCFNumberFloat64Type = 6 };

Ref CFNumberCreate(Ref allocator, CFIndex theType, const void *valuePtr) {
	if (theType != kCFNumberFloat64Type) fault(__func__, "a type that the stand-in lacks");
	return number(*(const double *)valuePtr);
}

Boolean CFNumberGetValue(Ref n, CFIndex theType, void *valuePtr) {
	if (theType != kCFNumberFloat64Type) fault(__func__, "a type that the stand-in lacks");
	if (IS(n, Number)) *(double *)valuePtr = n->numbers[0];
	return true;
}

const Ref kCFBooleanTrue = CONSTANT(Bool, .numbers = {1});

Boolean CFBooleanGetValue(Ref boolean) { return IS(boolean, Bool) && boolean->numbers[0]; }

const struct { CFIndex version; void *retain, *release, *copyDescription, *equal; } kCFTypeArrayCallBacks;

Ref CFArrayCreate(Ref allocator, const Ref *values, CFIndex numValues, const void *callBacks) {
	if (callBacks != &kCFTypeArrayCallBacks) fault(__func__, "other callbacks than kCFTypeArrayCallBacks");
	Ref array = make(Array, 0, 0, 0, 0);
	for (CFIndex i = 0; i < numValues; i++) append(array, CFRetain(values[i]));
	return array;
}

CFIndex CFArrayGetCount(Ref theArray) { return IS(theArray, Array) ? theArray->count : 0; }

Ref CFArrayGetValueAtIndex(Ref theArray, CFIndex idx) {
	if (idx >= 0 && idx < CFArrayGetCount(theArray)) return theArray->items[idx];
	fault(__func__, "an index out of bounds");
	return NULL;
}

// A dictionary's items are keys and values in turn.
Ref CFDictionaryGetValue(Ref theDict, Ref key) {
	for (uint32_t i = 0; IS(theDict, Dictionary) && i < theDict->count; i += 2)
		if (CFEqual(theDict->items[i], key)) return theDict->items[i + 1];
	return NULL;
}
