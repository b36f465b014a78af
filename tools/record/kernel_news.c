// SPDX-License-Identifier: LGPL-2.1-or-later
/* The records that only perf's side of the kernel writes. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel_news.h"
#include "sysfs.h"

#define RING_SIZE (64 * 1024)

struct news_ring {
	int fd;
	struct perf_event_mmap_page *control;
};

struct kernel_news {
	int epoll_fd;
	bool wants_code;
	unsigned int nr_rings;
	uint64_t record[MAX_RECORD_WORDS];
	struct news_ring rings[];
};

static bool open_ring(struct kernel_news *news, struct perf_event_attr *attr, int cpu)
{
	int fd = syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct epoll_event readable = { .events = EPOLLIN };
	void *base;

	if (fd < 0)
		return errno == ENODEV; /* the CPU has gone offline */
	base = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (base == MAP_FAILED) {
		close(fd);
		return false;
	}
	news->rings[news->nr_rings++] = (struct news_ring){ fd, base };
	return !epoll_ctl(news->epoll_fd, EPOLL_CTL_ADD, fd, &readable);
}

struct kernel_news *kernel_news_open(const struct news_wanted *wanted)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = BASE_SAMPLE_FIELDS,
		.sample_id_all = 1,
		.exclude_kernel = 1,
		.use_clockid = 1,
		.clockid = wanted->clock,
		.ksymbol = 1, /* without it the kernel sends this event neither of the next two */
		.cgroup = wanted->cgroups,
		.namespaces = wanted->namespaces,
	};
	struct kernel_news *news;
	struct cpu_mask cpus;

	cpu_mask_online(&cpus, NULL);
	news = must(calloc(1, sizeof(*news) + cpus.end * sizeof(*news->rings)));
	news->wants_code = wanted->code;
	news->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	for_each_cpu(cpu, &cpus) {
		if (!open_ring(news, &attr, cpu)) {
			int error = errno;

			kernel_news_close(news);
			errno = error;
			return NULL;
		}
	}
	return news;
}

void kernel_news_close(struct kernel_news *news)
{
	if (!news)
		return;
	for (unsigned int i = 0; i < news->nr_rings; i++) {
		munmap(news->rings[i].control, getpagesize() + RING_SIZE);
		close(news->rings[i].fd);
	}
	close(news->epoll_fd);
	free(news);
}

int kernel_news_fd(const struct kernel_news *news)
{
	return news->epoll_fd;
}

/* Copies the record at `tail`, which may wrap around the end of the ring. */
static struct perf_event_header copy_record(uint64_t *to, const char *data, uint64_t tail)
{
	size_t offset = tail % RING_SIZE, first;
	struct perf_event_header header;

	memcpy(&header, data + offset, sizeof(header));
	first = MIN(header.size, RING_SIZE - offset);
	memcpy(mempcpy(to, data + offset, first), data, header.size - first);
	return header;
}

uint64_t kernel_news_drain(struct kernel_news *news, const struct record_sink *sink)
{
	uint64_t lost = 0;

	for (unsigned int i = 0; i < news->nr_rings; i++) {
		struct perf_event_mmap_page *control = news->rings[i].control;
		/* These two pair with the kernel's store of the head, and its load of the tail. */
		uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
		struct perf_event_header header;

		for (uint64_t tail = control->data_tail; tail != head; tail += header.size) {
			header = copy_record(news->record, (char *)control + getpagesize(), tail);
			/* The kernel's id for the event is none of the file's. */
			news->record[header.size / sizeof(uint64_t) - 1] = 1;
			if (header.type == PERF_RECORD_LOST)
				lost += news->record[2];
			else if (header.type != PERF_RECORD_KSYMBOL || news->wants_code)
				sink_take(sink, news->record);
		}
		__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
	}
	return lost;
}
