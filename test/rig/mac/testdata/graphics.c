// Core Graphics: displays, windows and bitmaps.
#include "standin.h"

const Ref kCGColorSpaceSRGB = CFSTR("kCGColorSpaceSRGB"), kCGWindowNumber = CFSTR("kCGWindowNumber"),
	kCGWindowLayer = CFSTR("kCGWindowLayer"), kCGWindowBounds = CFSTR("kCGWindowBounds"), kCGWindowAlpha = CFSTR("kCGWindowAlpha"),
	kCGWindowOwnerPID = CFSTR("kCGWindowOwnerPID"), kCGWindowOwnerName = CFSTR("kCGWindowOwnerName"), kCGWindowName = CFSTR("kCGWindowName");

bool CGPreflightScreenCaptureAccess(void) { return take(ASK("allowed", ascii("capture"))); }

uint32_t CGMainDisplayID(void) { return 1; }

// Displays are numbered from 1. Each has its bounds in its numbers, and its scale as its item.
int32_t CGGetActiveDisplayList(uint32_t maxDisplays, uint32_t *activeDisplays, uint32_t *displayCount) {
	Ref displays = ASK("displays");
	for (*displayCount = 0; *displayCount < displays->count && *displayCount < maxDisplays; ++*displayCount)
		activeDisplays[*displayCount] = *displayCount + 1;
	CFRelease(displays);
	return 0;
}

static CGRect rect_of(Ref o) { return (CGRect){{o->numbers[0], o->numbers[1]}, {o->numbers[2], o->numbers[3]}}; }

CGRect CGDisplayBounds(uint32_t display) {
	Ref displays = ASK("displays");
	CGRect bounds = rect_of(displays->items[display - 1]);
	CFRelease(displays);
	return bounds;
}

Ref CGDisplayCopyDisplayMode(uint32_t display) {
	Ref displays = ASK("displays"), d = displays->items[display - 1];
	Ref mode = make(DisplayMode, d->numbers[2] * d->items[0]->numbers[0], 0, 0, 0);
	CFRelease(displays);
	return mode;
}

size_t CGDisplayModeGetPixelWidth(Ref mode) { return IS(mode, DisplayMode) ? mode->numbers[0] : 0; }

Ref CGSessionCopyCurrentDictionary(void) { return ASK("session"); }

Ref CGWindowListCopyWindowInfo(uint32_t option, uint32_t relativeToWindow) {
	enum { kCGWindowListOptionOnScreenOnly = 1 << 0, kCGWindowListExcludeDesktopElements = 1 << 4 };
	if (option != (kCGWindowListOptionOnScreenOnly | kCGWindowListExcludeDesktopElements)) fault(__func__, "options that the stand-in lacks");
	return ASK("windows");
}

bool CGRectMakeWithDictionaryRepresentation(Ref dict, CGRect *rect) {
	if (dict && IS(dict, Dictionary)) *rect = rect_of(dict);
	return dict;
}

Ref CGColorSpaceCreateWithName(Ref name) { return name == kCGColorSpaceSRGB ? make(ColorSpace, 0, 0, 0, 0) : NULL; }

Ref CGBitmapContextCreate(void *data, size_t width, size_t height, size_t bitsPerComponent, size_t bytesPerRow, Ref space, uint32_t bitmapInfo) {
	enum { kCGImageAlphaPremultipliedLast = 1 };
	if (!IS(space, ColorSpace) || bitsPerComponent != 8 || bytesPerRow < 4 * width || bitmapInfo != kCGImageAlphaPremultipliedLast) return NULL;
	Ref context = make(Context, width, height, bytesPerRow, 0);
	context->info = data;
	return context;
}

// An image's numbers are its size, and its bytes are B, G, R, A. A context counts from its bottom left corner.
void CGContextDrawImage(Ref c, CGRect rect, Ref image) {
	if (!IS(c, Context) || !IS(image, Image)) return;
	long left = rect.origin.x, width = rect.size.width, height = rect.size.height, top = c->numbers[1] - rect.origin.y - height;
	long source_width = image->numbers[0], source_height = image->numbers[1];
	if (left < 0 || top < 0 || left + width > c->numbers[0] || rect.origin.y < 0) return fault(__func__, "a place outside the context");
	for (long y = 0; y < height; y++) {
		uint8_t *to = c->info + (top + y) * (long)c->numbers[2] + 4 * left;
		for (long x = 0; x < width; x++, to += 4) {
			uint8_t *from = image->bytes + 4 * (y * source_height / height * source_width + x * source_width / width);
			to[0] = from[2], to[1] = from[1], to[2] = from[0], to[3] = from[3];
		}
	}
}
