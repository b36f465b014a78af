// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "probes.h"

#define P_CORE_PMU "/sys/bus/event_source/devices/cpu_core"

uint64_t rig_fast_rate(void)
{
	need_rig("no real event wraps a counter in seconds");
	need_pmu();
	return (1ULL << raw_info(0).core[0].general_width) / RIG_WRAP;
}

struct perfctr_config with_flags(uint32_t flags, struct perfctr_config config)
{
	config.flags |= flags;
	return config;
}

struct perfctr_config direct(struct perfctr_config config)
{
	return with_flags(PERFCTR_SET_DIRECT, config);
}

struct perfctr_config on_thread(pid_t tid, uint32_t flags, struct perfctr_config config)
{
	config.target = PERFCTR_TARGET_THREAD;
	config.pid = tid;
	return with_flags(flags, config);
}

struct perfctr_config on_process(pid_t pid, uint32_t flags, struct perfctr_config config)
{
	config = on_thread(pid, flags, config);
	config.target = PERFCTR_TARGET_PROCESS;
	return config;
}

struct perfctr_config on_cpus(uint64_t mask, struct perfctr_config config)
{
	config.target = PERFCTR_TARGET_CPUS;
	if (mask) {
		config.cpus = (uintptr_t)memcpy(malloc(sizeof(mask)), &mask, sizeof(mask));
		config.cpus_size = sizeof(mask);
	}
	return config;
}

struct perfctr_config copies_of(struct perfctr_event event, unsigned int count)
{
	struct perfctr_event *events = calloc(count, sizeof(*events));

	for (unsigned int i = 0; i < count; i++)
		events[i] = event;
	return raw_config(events, count);
}

unsigned int general_counters(void)
{
	struct perfctr_info info;
	int fewest = PERFCTR_MAX_EVENTS;

	need_pmu();
	info = raw_info(0);
	for (int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++) {
		int count = __builtin_popcount(info.core[type].general);

		if (info.core_types >> type & 1 && count < fewest)
			fewest = count;
	}
	return fewest;
}

void assert_module_counts(void)
{
	int fd = RAW_SELF(USER_INSTRUCTIONS);

	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	close(fd);
}

int perf_open(uint32_t type, uint64_t config, bool user_only)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.exclude_kernel = user_only,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

uint64_t perf_value(int fd)
{
	uint64_t value;

	if (read(fd, &value, sizeof(value)) != sizeof(value))
		ck_abort_msg("reading a perf event: %m");
	return value;
}

void assert_perf_counts(void)
{
	const uint64_t most_around_the_loop = 2000;
	uint64_t before, counted;
	int fd;

	need_root();
	/* On a hybrid, perf counts a plain event on the P-cores alone. */
	if (!access(P_CORE_PMU, F_OK))
		pin_to_cpu(atoi(read_file(P_CORE_PMU "/cpus")));
	fd = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true);
	ck_assert_msg(fd >= 0, "perf_event_open: %s", strerror(-fd));
	perf_value(fd);
	before = perf_value(fd);
	spin(LOOP);
	counted = perf_value(fd) - before;
	assert_count_between(counted, LOOP, LOOP + most_around_the_loop);
	close(fd);
}

/* The setting can be 1 while the watchdog has no counter. Only if it has one is the PMU busy. */
void assert_watchdog_has_a_counter(void)
{
	ck_assert(watchdog_is_on());
	set_setting(LEASE_PARAMETER, "idle");
	assert_refused(direct(RAW_CONFIG(USER_INSTRUCTIONS)), EBUSY, PERFCTR_PMU_BUSY);
}

uint64_t read_counter(uint32_t index)
{
	uint32_t low, high;

	asm volatile("lfence; rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
	return (uint64_t)high << 32 | low;
}

bool read_state(int fd, const volatile struct perfctr_state *state,
		struct perfctr_snapshot *snapshot)
{
	const int unused_bits = 64 - PERFCTR_RDPMC_BITS;
	uint32_t sequence;

	do {
		sequence = state->sequence;
		if (state->mode == PERFCTR_MODE_IOCTL) {
			*snapshot = raw_read(fd);
			return false;
		}
		snapshot->stamp = state->stamp;
		for (unsigned int i = 0; i < snapshot->stamp.nr_events; i++) {
			uint64_t value = state->counter[i].base;
			uint32_t index = state->counter[i].index;

			if (index == PERFCTR_INDEX_TSC)
				value += __builtin_ia32_rdtsc();
			else if (index != PERFCTR_INDEX_NONE)
				value += (int64_t)(read_counter(index) << unused_bits) >>
					 unused_bits;
			snapshot->value[i] = value;
		}
	} while (state->sequence != sequence);
	return true;
}

static sigjmp_buf rdpmc_fault;

static void leave_rdpmc(int number)
{
	siglongjmp(rdpmc_fault, number);
}

bool rdpmc_is_allowed(void)
{
	bool faulted;

	signal(SIGSEGV, leave_rdpmc);
	if (sigsetjmp(rdpmc_fault, true)) {
		faulted = true;
	} else {
		read_counter(0);
		faulted = false;
	}
	signal(SIGSEGV, SIG_DFL);
	return !faulted;
}

bool has_hung_up(int fd, int timeout_ms)
{
	struct pollfd request = { .fd = fd, .events = POLLIN };

	return poll(&request, 1, timeout_ms) == 1 && request.revents & POLLHUP;
}

void *at_end_of_page(size_t size)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ck_assert_int_eq(mprotect(pages, page, PROT_READ | PROT_WRITE), 0);
	return pages + page - size;
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

long kernel_kib(void)
{
	static const char *const labels[] = { "SUnreclaim:", "VmallocUsed:", "Percpu:" };
	char *text = read_file("/proc/meminfo");
	long sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		sum += atol(strstr(text, labels[i]) + strlen(labels[i]));
	free(text);
	return sum;
}

bool on_debug_kernel(void)
{
	return !access("/sys/module/kasan", F_OK) || !access("/sys/kernel/debug/kmemleak", F_OK);
}

void assert_kernel_kib_falls_to(long most)
{
	if (on_debug_kernel())
		skip("the counts are right, but a debug kernel holds on to freed memory");
	for (int tries = 0; tries < 100 && kernel_kib() > most; tries++)
		usleep(100000);
	assert_between(kernel_kib(), 0, most);
}

long context_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

unsigned int row_of(struct raw_rows rows, int id)
{
	for (unsigned int i = 0; i < rows.nr_rows; i++) {
		if (rows.row[i].id == id)
			return i;
	}
	ck_abort_msg("there is no row for %d", id);
}
