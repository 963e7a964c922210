// Run loops, event taps and observers. A tap or an observer is a connection on which the test sends
// messages. A source points to one, and a thread's run loop holds at most one source.
#include "standin.h"
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <unistd.h>

typedef Ref (*CGEventTapCallBack)(void *proxy, uint32_t type, Ref event, void *userInfo);
typedef void (*AXObserverCallback)(Ref observer, Ref element, Ref notification, void *refcon);

const Ref kCFRunLoopDefaultMode = CFSTR("kCFRunLoopDefaultMode");

static _Thread_local Ref current;

Ref CFRunLoopGetCurrent(void) {
	if (!current) {
		current = make(RunLoop, 0, 0, 0, 0);
		current->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
		tally(RunLoop, -1); // The first reference is the thread's.
	}
	return current;
}

void CFRunLoopAddSource(Ref rl, Ref source, Ref mode) {
	if (IS(rl, RunLoop) && IS(source, Source) && mode == kCFRunLoopDefaultMode) rl->info = CFRetain(source);
}

void CFRunLoopRemoveSource(Ref rl, Ref source, Ref mode) {
	if (!IS(rl, RunLoop) || rl->info != source) return;
	rl->info = NULL;
	CFRelease(source);
}

void CFRunLoopStop(Ref rl) {
	if (IS(rl, RunLoop)) eventfd_write(rl->fd, 1);
}

static void deliver(Ref to, Ref message) {
	if (to->kind == Port) ((CGEventTapCallBack)to->callback)(NULL, message->numbers[0], message, to->info);
	else ((AXObserverCallback)to->callback)(to, message->items[0], message->items[1], to->info);
	CFRelease(message);
}

int32_t CFRunLoopRunInMode(Ref mode, double seconds, Boolean returnAfterSourceHandled) {
	enum { kCFRunLoopRunFinished = 1, kCFRunLoopRunStopped, kCFRunLoopRunTimedOut, kCFRunLoopRunHandledSource };
	Ref loop = CFRunLoopGetCurrent(), source = loop->info;
	eventfd_t stops;
	eventfd_read(loop->fd, &stops); // A stop counts only while the loop runs.
	if (!source || mode != kCFRunLoopDefaultMode) return kCFRunLoopRunFinished;
	for (Ref from = source->info; IS(from, Any);) {
		struct pollfd p[] = {{loop->fd, POLLIN}, {from->fd, POLLIN}};
		if (TEMP_FAILURE_RETRY(poll(p, 2, seconds * 1000)) == 0) return kCFRunLoopRunTimedOut;
		if (p[0].revents) return kCFRunLoopRunStopped;
		Ref message = receive(from->fd);
		if (!message) break;
		deliver(from, message);
		if (returnAfterSourceHandled) return kCFRunLoopRunHandledSource;
	}
	return kCFRunLoopRunFinished;
}

static Ref source_of(Ref owner) {
	Ref source = make(Source, 0, 0, 0, 0);
	source->info = owner;
	return source;
}

// A tap's first number is its id in the test, which answers 0 when it refuses one.
Ref CGEventTapCreate(uint32_t tap, uint32_t place, uint32_t options, uint64_t eventsOfInterest, CGEventTapCallBack callback, void *userInfo) {
	enum { kCGEventTapOptionListenOnly = 1 };
	if (options != kCGEventTapOptionListenOnly) fault(__func__, "options that the stand-in lacks");
	Ref port = make(Port, 0, 0, 0, 0);
	port->callback = callback, port->info = userInfo;
	if ((port->numbers[0] = take(converse(&port->fd, 0, "tap", number(tap), number(eventsOfInterest), NULL)))) return port;
	CFRelease(port);
	return NULL;
}

void CGEventTapEnable(Ref tap, bool enable) {
	if (IS(tap, Port)) take(ASK("enable", number(tap->numbers[0]), number(enable)));
}

Ref CFMachPortCreateRunLoopSource(Ref allocator, Ref port, CFIndex order) { return IS(port, Port) ? source_of(port) : NULL; }

void CFMachPortInvalidate(Ref port) {
	if (IS(port, Port)) shutdown(port->fd, SHUT_RDWR);
}

AXError AXObserverCreate(pid_t application, AXObserverCallback callback, Ref *outObserver) {
	Ref observer = *outObserver = make(Observer, 0, 0, 0, 0);
	observer->callback = callback;
	observer->numbers[0] = take(converse(&observer->fd, 0, "observe", number(application), NULL));
	append(observer, source_of(observer));
	return 0;
}

AXError AXObserverAddNotification(Ref observer, Ref element, Ref notification, void *refcon) {
	enum { kAXErrorInvalidUIElementObserver = -25203, kAXErrorCannotComplete = -25204 };
	if (!IS(observer, Observer) || !IS(element, Element)) return kAXErrorInvalidUIElementObserver;
	observer->info = refcon;
	Ref answer = converse(NULL, messaging_timeout, "notify", CFRetain(element), CFRetain(notification), number(observer->numbers[0]), NULL);
	return answer ? take(answer) : kAXErrorCannotComplete;
}

Ref AXObserverGetRunLoopSource(Ref observer) { return IS(observer, Observer) ? observer->items[0] : NULL; }
