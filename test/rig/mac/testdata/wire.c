// The way to the test: a socket for requests, a shared file of reference counts, and a file of faults.
#include "standin.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un server = {.sun_family = AF_UNIX};
static atomic_long *census;
static int faults;

__attribute__((constructor)) static void start(void) {
	Dl_info self;
	dladdr(start, &self);
	char *folder = strndup(self.dli_fname, strrchr(self.dli_fname, '/') - self.dli_fname);
	snprintf(server.sun_path, sizeof server.sun_path, "%s/socket", folder);
	int dir = open(folder, O_DIRECTORY | O_CLOEXEC), counts = openat(dir, "census", O_RDWR | O_CLOEXEC);
	census = mmap(NULL, Kinds * sizeof *census, PROT_READ | PROT_WRITE, MAP_SHARED, counts, 0);
	faults = openat(dir, "faults", O_WRONLY | O_APPEND | O_CLOEXEC);
	close(counts);
	close(dir);
	free(folder);
}

void tally(Kind kind, int change) { census[kind] += change; }

void fault(const char *caller, const char *what) { dprintf(faults, "%s was given %s\n", caller, what); }

// On the wire an object is this header, its bytes, and its items.
struct header {
	uint32_t kind, size, count, unused;
	double numbers[4];
};

static void encode(FILE *out, Ref object) {
	struct header h = {object->kind, object->size, object->count};
	memcpy(h.numbers, object->numbers, sizeof h.numbers);
	fwrite(&h, sizeof h, 1, out);
	fwrite(object->bytes, 1, object->size, out);
	for (uint32_t i = 0; i < object->count; i++) encode(out, object->items[i]);
}

static Ref decode(const uint8_t **in) {
	struct header h;
	memcpy(&h, *in, sizeof h);
	Ref object = with_bytes(make(h.kind, h.numbers[0], h.numbers[1], h.numbers[2], h.numbers[3]), *in + sizeof h, h.size);
	*in += sizeof h + h.size;
	while (h.count--) append(object, decode(in));
	return object;
}

// The Go runtime's signals interrupt system calls.
static bool read_all(int fd, void *into, size_t size) {
	for (ssize_t n; size > 0; into += n, size -= n)
		if ((n = TEMP_FAILURE_RETRY(read(fd, into, size))) <= 0) return false;
	return true;
}

// receive reads one message, which is a length and an object. It gives NULL once the test has hung up.
Ref receive(int fd) {
	uint32_t size;
	if (!read_all(fd, &size, sizeof size)) return NULL;
	uint8_t *message = malloc(size);
	const uint8_t *in = message;
	Ref object = read_all(fd, message, size) ? decode(&in) : NULL;
	free(message);
	return object;
}

// converse makes one request on a connection of its own. It gives NULL when no answer comes within
// timeout seconds, where that is not zero. The connection stays open in *keep, where that is not NULL.
Ref converse(int *keep, double timeout, const char *name, ...) {
	Ref request = append(make(Array, 0, 0, 0, 0), ascii(name)), answer = NULL;
	va_list arguments;
	va_start(arguments, name);
	for (Ref argument; (argument = va_arg(arguments, Ref));) append(request, argument);
	va_end(arguments);

	char *message;
	size_t size;
	FILE *out = open_memstream(&message, &size);
	encode(out, request);
	fclose(out);
	CFRelease(request);

	struct pollfd p = {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN};
	if (TEMP_FAILURE_RETRY(connect(p.fd, (struct sockaddr *)&server, sizeof server)) == 0 &&
	    TEMP_FAILURE_RETRY(send(p.fd, message, size, MSG_NOSIGNAL)) == (ssize_t)size &&
	    TEMP_FAILURE_RETRY(poll(&p, 1, timeout ? timeout * 1000 : -1)) == 1)
		answer = receive(p.fd);
	free(message);
	if (keep && answer) *keep = p.fd;
	else close(p.fd);
	return answer;
}

// take reads an answer that is a number, and releases it.
double take(Ref answer) {
	if (!answer) return 0;
	double n = answer->numbers[0];
	CFRelease(answer);
	return n;
}
