// SPDX-License-Identifier: LGPL-2.1-or-later
/* The reader, which maps a set's rings and hands out their records, one ring after another. */
#include <errno.h>
#include <linux/capability.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "explain.h"
#include "ring.h"

#define RING_PAGE 4096UL
#define DEFAULT_PAGES 128
#define DEFAULT_PAGES_WITH_STACKS 1024 /* an eighth of a second of default stacks at 4,000 Hz */

struct perfctr_reader {
	int fd;
	uint64_t sample_type;
	unsigned int nr_rings;
	unsigned int current; /* the ring that is being read; nr_rings between two passes */
	struct decoded_sample decoded;
	uint64_t spare[RECORD_MAX_WORDS];
	struct ring rings[];
};

/* Firmware may announce hundreds of CPUs that aren't there. Rings for them would waste memory. */
static bool cpu_is_absent(unsigned int cpu)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u", cpu);
	return access(path, F_OK) && !access("/sys/devices/system/cpu/present", F_OK);
}

static bool ring_is_used(const struct perfctr *set, unsigned int n)
{
	if (set->nr_rings == 1)
		return true;
	if (set->cpus && !CPU_ISSET_S(n, set->cpus_size, set->cpus))
		return false;
	return !cpu_is_absent(n);
}

static uint64_t lockable_pages(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3] = { { 0 } };
	struct rlimit limit;

	syscall(SYS_capget, &header, caps);
	if (caps[0].effective & CAP_TO_MASK(CAP_IPC_LOCK))
		return UINT64_MAX;
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return limit.rlim_cur / RING_PAGE;
}

/* Takes at most half of the limit, so that the user's next set finds room as well. */
static unsigned int default_pages(uint64_t sample_type, unsigned int nr_rings)
{
	uint64_t room = lockable_pages() / 2;
	unsigned int pages = sample_type & PERFCTR_SAMPLE_STACK_USER ? DEFAULT_PAGES_WITH_STACKS :
								       DEFAULT_PAGES;

	if (sample_type & PERFCTR_SAMPLE_STACK_USER)
		room += PERFCTR_STACK_RING_ALLOWANCE * sysconf(_SC_NPROCESSORS_ONLN);
	while (pages > 1 && (pages + 1ULL) * nr_rings > room)
		pages /= 2;
	return pages;
}

static int map_ring(struct perfctr_reader *reader, unsigned int n, unsigned int pages)
{
	void *base = mmap(NULL, (pages + 1) * RING_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
			  reader->fd, PERFCTR_RING_OFFSET(n));

	if (base == MAP_FAILED)
		return -errno;
	pfc_ring_init(&reader->rings[reader->nr_rings++], base, (char *)base + RING_PAGE,
		      pages * RING_PAGE);
	return 0;
}

static int explain_rings(struct perfctr_error *error, int code, unsigned int pages,
			 unsigned int nr_rings)
{
	if (code == EPERM)
		return pfc_fail(
			error, code,
			"the rings need %lu KiB of locked memory, more than RLIMIT_MEMLOCK leaves: %sraise the limit with 'ulimit -l'",
			(pages + 1) * RING_PAGE / 1024 * nr_rings,
			pages > 1 ? "ask for fewer pages, or " : "");
	if (code == ENOTTY)
		return pfc_fail(error, code,
				"the loaded module is older than the library: " RELOAD_MODULE);
	if (code == EMSGSIZE)
		return pfc_fail(
			error, code,
			"a ring of %u pages can't hold one sample with its stack: ask for more pages, or a smaller stack",
			pages);
	if (code == EINVAL)
		return pfc_fail(
			error, code,
			"cannot map rings of %u pages, since the set's rings already have another size: ask for 0 pages, which keeps it",
			pages);
	return pfc_fail(error, code, "cannot map a ring of %u pages: %m", pages);
}

/* Allocates all the rings or none, so that after a failure fewer pages can be tried. */
static int make_rings(int fd, unsigned int pages)
{
	struct perfctr_rings rings = { .size = sizeof(rings), .pages = pages };

	return pfc_ioctl(fd, PERFCTR_MAKE_RINGS, &rings);
}

/* For a caller that leaves the size to the library. `pages` starts at the default. */
static int make_rings_that_fit(int fd, unsigned int *pages)
{
	int ret;

	/* Only the module knows how much memory the user has locked elsewhere. */
	while ((ret = make_rings(fd, *pages)) == -EPERM && *pages > 1)
		*pages /= 2;

	/* Rings that small can't hold a sample. If larger ones don't fit, that is the error. */
	while (ret == -EMSGSIZE)
		ret = make_rings(fd, *pages *= 2);

	/* An earlier reader has made the rings in another size: find it. */
	for (unsigned int size = 1; ret == -EINVAL && size <= PERFCTR_MAX_RING_PAGES; size *= 2) {
		*pages = size;
		ret = make_rings(fd, size);
	}
	return ret;
}

static int map_rings(struct perfctr_reader *reader, const struct perfctr *set, unsigned int asked,
		     struct perfctr_error *error)
{
	unsigned int nr_used = 0, pages;
	int ret;

	for (unsigned int n = 0; n < set->nr_rings; n++)
		nr_used += ring_is_used(set, n);
	pages = asked ?: default_pages(reader->sample_type, nr_used);

	ret = asked ? make_rings(set->fd, pages) : make_rings_that_fit(set->fd, &pages);
	for (unsigned int n = 0; n < set->nr_rings && !ret; n++)
		ret = ring_is_used(set, n) ? map_ring(reader, n, pages) : 0;
	return ret ? explain_rings(error, -ret, pages, nr_used) : 0;
}

struct perfctr_reader *perfctr_reader_open(struct perfctr *set, unsigned int pages,
					   struct perfctr_error *error)
{
	struct perfctr_reader *reader;

	if (!set->nr_rings) {
		pfc_fail(error, EINVAL, "the set has no ring: give it a sample_type or records");
		return NULL;
	}
	if (pages & (pages - 1) || pages > PERFCTR_MAX_RING_PAGES) {
		pfc_fail(error, EINVAL, "a ring's pages must be a power of two up to %u, not %u",
			 PERFCTR_MAX_RING_PAGES, pages);
		return NULL;
	}
	reader = calloc(1, sizeof(*reader) + set->nr_rings * sizeof(reader->rings[0]));
	if (!reader) {
		pfc_fail(error, ENOMEM, "out of memory");
		return NULL;
	}
	reader->fd = set->fd;
	reader->sample_type = set->options.sample_type;
	if (map_rings(reader, set, pages, error)) {
		perfctr_reader_close(reader);
		return NULL;
	}
	reader->current = reader->nr_rings;
	return reader;
}

static void release_last_record(struct perfctr_reader *reader)
{
	if (reader->current < reader->nr_rings)
		pfc_ring_release(&reader->rings[reader->current]);
}

void perfctr_reader_close(struct perfctr_reader *reader)
{
	if (!reader)
		return;
	release_last_record(reader);
	for (unsigned int i = 0; i < reader->nr_rings; i++)
		munmap(reader->rings[i].control, RING_PAGE + reader->rings[i].size);
	free(reader);
}

int perfctr_reader_next(struct perfctr_reader *reader, const struct perf_event_header **record)
{
	/* A pass covers what is there at its start, so it ends however fast the rings fill. */
	if (reader->current == reader->nr_rings) {
		for (unsigned int i = 0; i < reader->nr_rings; i++)
			pfc_ring_visit(&reader->rings[i]);
		reader->current = 0;
	}
	for (; reader->current < reader->nr_rings; reader->current++) {
		int ret = pfc_ring_next(&reader->rings[reader->current], reader->spare, record);

		if (ret)
			return ret;
	}
	return 0;
}

int perfctr_reader_wait(struct perfctr_reader *reader, int timeout_ms)
{
	struct pollfd polled = { .fd = reader->fd, .events = POLLIN };

	/* Until it is released, the last record still counts toward the watermark. */
	release_last_record(reader);
	if (poll(&polled, 1, timeout_ms) < 0)
		return -errno;
	if (polled.revents & ~(POLLIN | POLLHUP))
		return -EBADF;
	return polled.revents;
}

const struct perfctr_sample *perfctr_reader_decode(struct perfctr_reader *reader,
						   const struct perf_event_header *record)
{
	if (!pfc_decode_sample(record, reader->sample_type, &reader->decoded))
		return NULL;
	return &reader->decoded.sample;
}
