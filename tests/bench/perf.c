// SPDX-License-Identifier: GPL-2.0
/* perf_event at its best: one group, driven and read through its leader, and RDPMC. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include "bench.h"

#define E_CORE_PMU "/sys/bus/event_source/devices/cpu_atom"

#define barrier() asm volatile("" : : : "memory")

static int fds[CPU_SETSIZE][NR_EVENTS], nr_groups, nr_events;
static struct perf_event_mmap_page *pages[NR_EVENTS];
static void *ring;
static int clock_fd = -1;

static struct {
	uint64_t nr, value[NR_EVENTS + 1]; /* the last is for the clock */
} groups[CPU_SETSIZE];

/* On a hybrid CPU a generic event is for the P-cores, unless its config names the E-cores' PMU. */
static uint64_t pmu_in_config(int cpu)
{
	FILE *cpus = cpu < 0 ? NULL : fopen(E_CORE_PMU "/cpus", "r"), *type_file;
	unsigned int type = 0;
	bool is_e_core = false;
	int first, last;

	if (!cpus)
		return 0;
	while (fscanf(cpus, "%d", &first) == 1) {
		if (fscanf(cpus, "-%d", &last) != 1)
			last = first;
		is_e_core |= cpu >= first && cpu <= last;
		getc(cpus);
	}
	fclose(cpus);
	if (!is_e_core)
		return 0;
	type_file = fopen(E_CORE_PMU "/type", "r");
	require(type_file && fscanf(type_file, "%u", &type) == 1, "can't read " E_CORE_PMU "/type");
	fclose(type_file);
	return (uint64_t)type << PERF_PMU_TYPE_SHIFT;
}

static bool open_group(const struct request *request, int cpu, int *group)
{
	uint64_t pmu = pmu_in_config(cpu);

	for (int i = 0; i < request->nr_events; i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = request->events[i].type,
			.config = request->events[i].config | pmu,
			.config1 = request->events[i].extra,
			.sample_period = request->period,
			.sample_type = request->sample_type,
			.sample_regs_user = request->sample_type & PERF_SAMPLE_REGS_USER ?
						    PERFCTR_USER_REGS :
						    0,
			.sample_stack_user = request->sample_type & PERF_SAMPLE_STACK_USER ?
						     PERFCTR_DEFAULT_STACK_SIZE :
						     0,
			.read_format = PERF_FORMAT_GROUP,
			.disabled = !i,
			.inherit = request->inherit,
			.exclude_kernel = 1,
			.precise_ip = request->precise ? 2 : 0,
		};

		group[i] = syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu,
				   i ? group[0] : -1, 0);
		if (group[i] >= 0)
			continue;
		if (errno == EACCES || errno == EBUSY)
			err(2, "perf_event_open");
		while (i--)
			close(group[i]);
		return false;
	}
	return true;
}

static void *map(int fd, int nr_pages, int protection)
{
	void *at = mmap(NULL, nr_pages * PAGE_BYTES, protection, MAP_SHARED, fd, 0);

	if (at == MAP_FAILED)
		err(2, "mapping a perf event");
	return at;
}

static bool perf_open(const struct request *request)
{
	nr_events = request->nr_events;
	nr_groups = request->all_cpus ? nr_cpus() : 1;
	for (int i = 0; i < nr_groups; i++) {
		if (!open_group(request, request->all_cpus ? cpu_number(i) : -1, fds[i]))
			return false;
	}
	for (int i = 0; i < nr_events; i++)
		pages[i] = request->mapped ? map(fds[0][i], 1, PROT_READ) : NULL;
	ring = request->period ? map(fds[0][0], 1 + RING_PAGES, PROT_READ | PROT_WRITE) : NULL;
	return true;
}

/* The leader goes last, or its siblings would each be made a group first. */
static void perf_close(void)
{
	if (clock_fd >= 0)
		close(clock_fd);
	clock_fd = -1;
	if (ring)
		munmap(ring, (1 + RING_PAGES) * PAGE_BYTES);
	for (int i = nr_events - 1; i >= 0; i--) {
		if (pages[i])
			munmap(pages[i], PAGE_BYTES);
		for (int group = 0; group < nr_groups; group++)
			close(fds[group][i]);
	}
}

static void perf_start(void)
{
	for (int i = 0; i < nr_groups; i++)
		must(ioctl(fds[i][0], PERF_EVENT_IOC_ENABLE, 0));
}

static void perf_stop(void)
{
	for (int i = 0; i < nr_groups; i++)
		must(ioctl(fds[i][0], PERF_EVENT_IOC_DISABLE, 0));
}

static void perf_start_stop(void)
{
	must(ioctl(fds[0][0], PERF_EVENT_IOC_ENABLE, 0));
	must(ioctl(fds[0][0], PERF_EVENT_IOC_DISABLE, 0));
}

static __attribute__((noinline)) void perf_read_syscall(void)
{
	must(read(fds[0][0], &groups[0], sizeof(groups[0])));
}

static void perf_read_all_cpus(void)
{
	for (int i = 0; i < nr_groups; i++)
		must(read(fds[i][0], &groups[i], sizeof(groups[i])));
}

static __always_inline uint64_t page_count(const struct perf_event_mmap_page *page, uint32_t index)
{
	int shift = 64 - page->pmc_width;

	return page->offset + ((int64_t)(__rdpmc(index - 1) << shift) >> shift);
}

/* A thread's event is enabled only while the thread runs, so this time is its task-clock. */
static __always_inline uint64_t page_time(const struct perf_event_mmap_page *page)
{
	unsigned __int128 scaled = (unsigned __int128)__rdtsc() * page->time_mult;

	return page->time_enabled + page->time_offset +
	       (uint64_t)(scaled >> (page->time_shift & 63));
}

/* The sequence of linux/perf_event.h. Only the leader's time is computed, and only on request. */
static __always_inline void read_pages(int nr, bool with_time)
{
#pragma GCC unroll 4
	for (int i = 0; i < nr; i++) {
		const struct perf_event_mmap_page *page = pages[i];
		uint32_t sequence, index;

		do {
			sequence = page->lock;
			barrier();
			index = page->index;
			if (__builtin_expect(!index || !page->cap_user_rdpmc, 0)) {
				perf_read_syscall();
				return;
			}
			groups[0].value[i] = page_count(page, index);
			if (with_time && !i)
				groups[0].value[NR_EVENTS] = page_time(page);
			barrier();
		} while (__builtin_expect(page->lock != sequence, 0));
	}
}

static void perf_read_mapped(void)
{
	read_pages(nr_events, false);
}

void perf_read_4(void)
{
	read_pages(NR_EVENTS, false);
}

void perf_read_1(void)
{
	read_pages(1, false);
}

static void read_pages_and_time(void)
{
	read_pages(NR_EVENTS, true);
}

static void read_pages_and_clock_event(void)
{
	read_pages(NR_EVENTS, false);
	must(read(clock_fd, &groups[0].value[NR_EVENTS], sizeof(uint64_t)));
}

operation *perf_clock_reader(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
	};

	if (pages[0]->cap_user_time)
		return read_pages_and_time;
	warnx("perf's pages offer no time here, so perf reads its clock by system call");
	must(clock_fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
	return read_pages_and_clock_event;
}

static int perf_fd(int index)
{
	return index < nr_events ? fds[0][index] : -1;
}

static uint64_t perf_value(int cpu, int event)
{
	return groups[cpu].value[event];
}

static void *perf_ring(void)
{
	return ring;
}

const struct side perf_side = {
	.name = "perf",
	.open = perf_open,
	.close = perf_close,
	.start = perf_start,
	.stop = perf_stop,
	.start_stop = perf_start_stop,
	.read_syscall = perf_read_syscall,
	.read_all_cpus = perf_read_all_cpus,
	.read_mapped = perf_read_mapped,
	.fd = perf_fd,
	.value = perf_value,
	.ring = perf_ring,
};
