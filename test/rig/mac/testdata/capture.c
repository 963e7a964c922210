// ScreenCaptureKit, and as much of the Objective-C runtime as it takes. A class or a selector is its name.
#include "standin.h"
#include <pthread.h>
#include <stdarg.h>

void *_NSConcreteStackBlock[32];

static _Thread_local Ref pool;

void *objc_autoreleasePoolPush(void) {
	Ref inner = make(Array, 0, 0, 0, 0);
	inner->info = pool;
	return pool = inner;
}

void objc_autoreleasePoolPop(void *context) {
	if (context != pool) return fault(__func__, "a pool that is not this thread's innermost");
	pool = pool->info;
	CFRelease(context);
}

static Ref autorelease(Ref object) {
	if (pool) append(pool, object);
	else fault("autorelease", "an object on a thread with no pool");
	return object;
}

static const char *intern(const char *name, const char *const *names) {
	while (*names && strcmp(*names, name)) names++;
	return *names;
}

static const char *const classes[] = {"SCShareableContent", "SCContentFilter", "SCStreamConfiguration", "SCScreenshotManager", NULL};

const char *objc_getClass(const char *name) { return intern(name, classes); }

const char *sel_registerName(const char *name) {
	static const char *const selectors[] = {
		"alloc", "new", "displays", "displayID", "localizedDescription", "initWithDisplay:excludingWindows:",
		"setWidth:", "setHeight:", "setShowsCursor:", "setSourceRect:",
		"getShareableContentWithCompletionHandler:", "captureImageWithFilter:configuration:completionHandler:", NULL};
	return intern(name, selectors);
}

// The layout is that of Clang's Block Implementation Specification.
typedef struct Block {
	void *isa;
	int flags, reserved;
	void (*invoke)(struct Block *, Ref result, Ref error);
	struct { unsigned long reserved, size; const char *signature; } *descriptor;
} Block;

typedef struct {
	Block *block;
	Ref filter, configuration;
} Job;

static atomic_int capturing;

// finish calls a completion handler on another thread. The test answers with a string when it refuses.
static void *finish(void *argument) {
	Job *job = argument;
	void *context = objc_autoreleasePoolPush();
	Ref answer = job->filter ? ASK("capture", job->filter, job->configuration) : ASK("content");
	if (job->filter) capturing--;
	if (answer && autorelease(answer)->kind == String) job->block->invoke(job->block, NULL, autorelease(append(make(Instance, 0, 0, 0, 0), CFRetain(answer))));
	else if (answer) job->block->invoke(job->block, answer, NULL);
	objc_autoreleasePoolPop(context);
	free(job->block);
	free(job);
	return NULL;
}

static void begin(Block *block, Ref filter, Ref configuration) {
	enum { BLOCK_HAS_SIGNATURE = 1 << 30 };
	if (block->isa != _NSConcreteStackBlock || block->flags != BLOCK_HAS_SIGNATURE || block->descriptor->signature[0] != 'v')
		return fault("a completion handler", "a malformed block");
	if (filter && capturing++) fault("SCScreenshotManager", "a second capture at once");
	Job *job = malloc(sizeof *job);
	*job = (Job){memcpy(malloc(block->descriptor->size), block, block->descriptor->size), filter, configuration};
	pthread_t thread;
	pthread_create(&thread, NULL, finish, job);
	pthread_detach(thread);
}

// The real one jumps to a method with the caller's registers as they are. On Linux, variable arguments
// travel in the same places, so each method can fetch its own by their declared types.
// A configuration's numbers are its width, height and cursor, and its item is its source rectangle.
void *objc_msgSend(void *receiver, const char *selector, ...) {
	if (!selector) return fault(__func__, "an unknown selector"), NULL;
	if (!receiver) return NULL;
#define CLASS_METHOD(class, name) (receiver == objc_getClass(class) && !strcmp(selector, name))
#define METHOD(name) (!strcmp(selector, name) && IS(self, Instance))
	Ref self = receiver;
	void *result = NULL;
	va_list a;
	va_start(a, selector);
	if (CLASS_METHOD("SCShareableContent", "getShareableContentWithCompletionHandler:")) {
		begin(va_arg(a, Block *), NULL, NULL);
	} else if (CLASS_METHOD("SCScreenshotManager", "captureImageWithFilter:configuration:completionHandler:")) {
		Ref filter = CFRetain(va_arg(a, Ref)), configuration = CFRetain(va_arg(a, Ref));
		begin(va_arg(a, Block *), filter, configuration);
	} else if (CLASS_METHOD("SCContentFilter", "alloc")) {
		result = make(Instance, 0, 0, 0, 0);
	} else if (CLASS_METHOD("SCStreamConfiguration", "new")) {
		result = append(make(Instance, 1920, 1080, true, 0), number(0));
	} else if (METHOD("displays") || METHOD("localizedDescription")) {
		result = autorelease(CFRetain(self->items[0]));
	} else if (METHOD("displayID")) {
		result = (void *)(uintptr_t)self->numbers[0];
	} else if (METHOD("initWithDisplay:excludingWindows:")) {
		Ref display = va_arg(a, Ref);
		if (IS(display, Instance) && IS(va_arg(a, Ref), Array)) self->numbers[0] = display->numbers[0];
		result = self;
	} else if (METHOD("setWidth:")) {
		self->numbers[0] = va_arg(a, size_t);
	} else if (METHOD("setHeight:")) {
		self->numbers[1] = va_arg(a, size_t);
	} else if (METHOD("setShowsCursor:")) {
		self->numbers[2] = (signed char)va_arg(a, int);
	} else if (METHOD("setSourceRect:")) {
		CGRect rect = va_arg(a, CGRect);
		memcpy(self->items[0]->numbers, &rect, sizeof rect);
	} else {
		fault(__func__, "a selector that its receiver lacks");
	}
	va_end(a);
	return result;
}
