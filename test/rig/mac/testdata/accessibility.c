// HIServices. An element's numbers are its process and its id; the system-wide one has no process.
#include "standin.h"
#include <sys/types.h>

enum { kAXErrorIllegalArgument = -25201, kAXErrorCannotComplete = -25204 };
enum { kAXValueTypeCGPoint = 1, kAXValueTypeCGSize = 2, kAXValueTypeAXError = 5 };

_Atomic double messaging_timeout = 6;

// An application answers with an array whose first number is the error, and whose item is the result.
static AXError result(Ref answer, Ref *into) {
	if (!answer) return kAXErrorCannotComplete;
	if (into && answer->count) *into = CFRetain(answer->items[0]);
	return take(answer);
}

#define MESSAGE(into, request, element, ...) \
	(IS(element, Element) ? result(converse(NULL, messaging_timeout, request, CFRetain(element), __VA_ARGS__, NULL), into) : kAXErrorIllegalArgument)

Boolean AXIsProcessTrusted(void) { return take(ASK("allowed", ascii("accessibility"))); }
CFTypeID AXUIElementGetTypeID(void) { return Element; }
CFTypeID AXValueGetTypeID(void) { return AXValue; }
Ref AXUIElementCreateSystemWide(void) { return make(Element, 0, 0, 0, 0); }
Ref AXUIElementCreateApplication(pid_t pid) { return make(Element, pid, 0, 0, 0); }

AXError AXUIElementGetPid(Ref element, pid_t *pid) {
	if (!IS(element, Element)) return kAXErrorIllegalArgument;
	*pid = element->numbers[0];
	return 0;
}

AXError AXUIElementSetMessagingTimeout(Ref element, float timeoutInSeconds) {
	// A double passed in its place reads as zero or as nonsense.
	if (!IS(element, Element) || !(timeoutInSeconds >= 0.01 && timeoutInSeconds < 1000)) return kAXErrorIllegalArgument;
	if (element->numbers[0] == 0) messaging_timeout = timeoutInSeconds;
	return 0;
}

AXError AXUIElementCopyMultipleAttributeValues(Ref element, Ref attributes, uint32_t options, Ref *values) {
	return IS(attributes, Array) ? MESSAGE(values, "attributes", element, CFRetain(attributes)) : kAXErrorIllegalArgument;
}

AXError AXUIElementCopyAttributeValues(Ref element, Ref attribute, CFIndex index, CFIndex maxValues, Ref *values) {
	return MESSAGE(values, "slice", element, CFRetain(attribute), number(index), number(maxValues));
}

AXError AXUIElementGetAttributeValueCount(Ref element, Ref attribute, CFIndex *count) {
	Ref n = NULL;
	AXError error = MESSAGE(&n, "count", element, CFRetain(attribute));
	*count = take(n);
	return error;
}

AXError AXUIElementIsAttributeSettable(Ref element, Ref attribute, Boolean *settable) {
	Ref yes = NULL;
	AXError error = MESSAGE(&yes, "settable", element, CFRetain(attribute));
	*settable = take(yes);
	return error;
}

AXError AXUIElementSetAttributeValue(Ref element, Ref attribute, Ref value) {
	return MESSAGE(NULL, "set", element, CFRetain(attribute), CFRetain(value));
}

AXError AXUIElementPerformAction(Ref element, Ref action) { return MESSAGE(NULL, "perform", element, CFRetain(action)); }

AXError AXUIElementCopyElementAtPosition(Ref application, float x, float y, Ref *element) {
	return MESSAGE(element, "at", application, number(x), number(y));
}

// An AXValue's numbers are its type and its content.
Boolean AXValueGetValue(Ref value, uint32_t theType, void *valuePtr) {
	if (!IS(value, AXValue) || value->numbers[0] != theType) return false;
	if (theType == kAXValueTypeCGPoint) *(CGPoint *)valuePtr = (CGPoint){value->numbers[1], value->numbers[2]};
	if (theType == kAXValueTypeCGSize) *(CGSize *)valuePtr = (CGSize){value->numbers[1], value->numbers[2]};
	if (theType == kAXValueTypeAXError) *(AXError *)valuePtr = value->numbers[1];
	return true;
}
