// SPDX-License-Identifier: GPL-2.0
/* perfctr by its ioctls, as perf.c uses perf's system calls. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <x86intrin.h>

#include "bench.h"

static int fd, nr_events;
static const volatile struct perfctr_state *state;
static void *ring;
static bool all_cpus;

static struct perfctr_snapshot snapshot;
static struct perfctr_row cpu_rows[CPU_SETSIZE];
static struct perfctr_value values[CPU_SETSIZE * NR_EVENTS];

static void __attribute__((noreturn)) refused(const struct perfctr_refusal *refusal)
{
	struct perfctr_error error;

	if (!refusal->reason)
		err(2, "PERFCTR_CONFIGURE");
	perfctr_explain(refusal, &error);
	errx(2, "%s", error.message);
}

static int create(const struct request *request)
{
	struct perfctr_event events[NR_EVENTS];
	struct perfctr_config config = {
		.size = sizeof(config),
		.flags = request->inherit ? PERFCTR_SET_INHERIT : 0,
		.events = (uintptr_t)events,
		.nr_events = request->nr_events,
		.event_size = sizeof(*events),
		.sample_type = request->sample_type,
	};
	int set = open(PERFCTR_DEVICE, O_RDWR);
	cpu_set_t cpus;

	if (set < 0)
		err(2, PERFCTR_DEVICE);
	for (int i = 0; i < request->nr_events; i++) {
		events[i] = (struct perfctr_event){
			.type = request->events[i].type,
			.flags = PERFCTR_EVENT_USER |
				 (request->precise ? PERFCTR_EVENT_PRECISE : 0),
			.period = request->period,
			.code[0] = { request->events[i].config, request->events[i].extra },
		};
	}
	if (request->all_cpus) {
		CPU_ZERO(&cpus);
		for (int i = 0; i < nr_cpus(); i++)
			CPU_SET(cpu_number(i), &cpus);
		config.target = PERFCTR_TARGET_CPUS;
		config.cpus = (uintptr_t)&cpus;
		config.cpus_size = sizeof(cpus);
	}
	if (!ioctl(set, PERFCTR_CONFIGURE, &config))
		return set;
	if (errno != EOPNOTSUPP)
		refused(&config.refusal);
	close(set);
	return -1;
}

static void *map(int nr_pages, int protection, off_t offset)
{
	void *at = mmap(NULL, nr_pages * PAGE_BYTES, protection, MAP_SHARED, fd, offset);

	if (at == MAP_FAILED)
		err(2, "mapping " PERFCTR_DEVICE);
	return at;
}

static bool set_open(const struct request *request)
{
	fd = create(request);
	if (fd < 0)
		return false;
	nr_events = request->nr_events;
	all_cpus = request->all_cpus;
	state = request->mapped ? map(1, PROT_READ, 0) : NULL;
	ring = NULL;
	if (request->period)
		ring = map(1 + RING_PAGES, PROT_READ | PROT_WRITE, PERFCTR_RING_OFFSET(0));
	return true;
}

static void set_close(void)
{
	if (ring)
		munmap(ring, (1 + RING_PAGES) * PAGE_BYTES);
	if (state)
		munmap((void *)state, PAGE_BYTES);
	close(fd);
}

static void set_start(void)
{
	must(ioctl(fd, PERFCTR_START, 0));
}

static void set_stop(void)
{
	must(ioctl(fd, PERFCTR_STOP, 0));
}

static void set_start_stop(void)
{
	must(ioctl(fd, PERFCTR_START, 0));
	must(ioctl(fd, PERFCTR_STOP, 0));
}

static void set_read_syscall(void)
{
	must(ioctl(fd, PERFCTR_READ, &snapshot));
}

static void set_read_all_cpus(void)
{
	struct perfctr_rows request = {
		.size = sizeof(request),
		.split = PERFCTR_SPLIT_TARGETS,
		.rows = (uintptr_t)cpu_rows,
		.values = (uintptr_t)values,
		.row_size = sizeof(*cpu_rows),
		.value_size = sizeof(*values),
		.nr_rows = CPU_SETSIZE,
	};

	must(ioctl(fd, PERFCTR_READ_ROWS, &request));
}

static void set_read_mapped(void)
{
	uint32_t sequence;

	do {
		sequence = state->sequence;
		if (state->mode != PERFCTR_MODE_RDPMC) {
			set_read_syscall();
			return;
		}
		for (int i = 0; i < nr_events; i++) {
			const int shift = 64 - PERFCTR_RDPMC_BITS;
			int64_t raw = __rdpmc(state->counter[i].rdpmc) << shift;

			snapshot.value[i] = state->counter[i].base + (raw >> shift);
		}
	} while (state->sequence != sequence);
}

bool state_page_offers_rdpmc(void)
{
	return state->mode == PERFCTR_MODE_RDPMC;
}

static int set_fd(int index)
{
	return index ? -1 : fd;
}

static uint64_t set_value(int cpu, int event)
{
	return all_cpus ? values[cpu * nr_events + event].value : snapshot.value[event];
}

static void *set_ring(void)
{
	return ring;
}

const struct side perfctr_side = {
	.name = "perfctr",
	.open = set_open,
	.close = set_close,
	.start = set_start,
	.stop = set_stop,
	.start_stop = set_start_stop,
	.read_syscall = set_read_syscall,
	.read_all_cpus = set_read_all_cpus,
	.read_mapped = set_read_mapped,
	.fd = set_fd,
	.value = set_value,
	.ring = set_ring,
};
