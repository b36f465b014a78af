// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "raw.h"

int raw_open(void)
{
	int fd = open(PERFCTR_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		ck_abort_msg(PERFCTR_DEVICE ": %s", strerror(errno));
	return fd;
}

int raw_ioctl(int fd, unsigned long request, void *argument)
{
	return ioctl(fd, request, argument) < 0 ? -errno : 0;
}

static void must_ioctl(int fd, unsigned long request, void *argument, const char *name)
{
	if (ioctl(fd, request, argument) < 0)
		ck_abort_msg("%s: %s", name, strerror(errno));
}

struct perfctr_info raw_info(uint32_t flags)
{
	struct perfctr_info info = { .size = sizeof(info), .flags = flags };
	int fd = raw_open();

	must_ioctl(fd, PERFCTR_INFO, &info, "INFO");
	close(fd);
	return info;
}

void need_pmu(void)
{
	switch (raw_info(PERFCTR_INFO_PROBE).lease.reason) {
	case PERFCTR_NO_PMU:
		skip("no PMU");
	case PERFCTR_UNSUPPORTED_PMU:
		ck_assert_msg(!in_rig(), "the module should drive every PMU of the rig");
		skip("the module doesn't drive this PMU");
	case PERFCTR_DEAD_PMU:
		skip("the counters never move");
	case PERFCTR_FAULTY_PMU:
		skip("the PMU's registers fault");
	}
}

bool in_shared_mode(void)
{
	return raw_info(PERFCTR_INFO_PROBE).features & PERFCTR_HAS_SHARED;
}

void need_direct(const char *lack)
{
	need_pmu();
	if (!in_shared_mode())
		return;
	/* Otherwise a module that never took the lease would only make tests skip. */
	ck_assert_msg(!in_rig() || strcmp(read_file(LEASE_PARAMETER), "pause\n"),
		      "the mode is shared, though perf is idle");
	skip("shared mode has no %s", lack);
}

void need_no_pmu(void)
{
	if (raw_info(PERFCTR_INFO_PROBE).lease.reason != PERFCTR_NO_PMU)
		skip("needs a CPU with no PMU");
}

struct perfctr_config raw_config(const struct perfctr_event *events, unsigned int nr_events)
{
	return (struct perfctr_config){
		.size = sizeof(struct perfctr_config),
		.events = (uintptr_t)events,
		.nr_events = nr_events,
		.event_size = sizeof(*events),
	};
}

static char *describe(int error, const struct perfctr_refusal *refusal)
{
	return format("%s (reason %u, event %d, detail %d)", strerror(-error), refusal->reason,
		      refusal->event, refusal->detail);
}

int raw_create_at(const char *file, int line, struct perfctr_config config)
{
	int fd = raw_open();
	int error = raw_ioctl(fd, PERFCTR_CONFIGURE, &config);

	if (error)
		_ck_assert_failed(file, line, "", "CONFIGURE: %s",
				  describe(error, &config.refusal));
	return fd;
}

struct perfctr_refusal assert_refused_at(const char *file, int line, struct perfctr_config config,
					 int error, enum perfctr_reason reason)
{
	int fd = raw_open();
	int result = raw_ioctl(fd, PERFCTR_CONFIGURE, &config);

	close(fd);
	if (result != -error || config.refusal.reason != reason)
		_ck_assert_failed(file, line, "", "CONFIGURE: %s, not %s (reason %u)",
				  describe(result, &config.refusal), strerror(error), reason);
	return config.refusal;
}

void raw_start(int fd)
{
	must_ioctl(fd, PERFCTR_START, NULL, "START");
}

void raw_stop(int fd)
{
	must_ioctl(fd, PERFCTR_STOP, NULL, "STOP");
}

void raw_reset(int fd)
{
	must_ioctl(fd, PERFCTR_RESET, NULL, "RESET");
}

bool raw_is_shared(int fd)
{
	int result = ioctl(fd, PERFCTR_IS_SHARED, NULL);

	if (result < 0)
		ck_abort_msg("IS_SHARED: %s", strerror(errno));
	return result;
}

struct perfctr_snapshot raw_read(int fd)
{
	struct perfctr_snapshot snapshot = { 0 };

	must_ioctl(fd, PERFCTR_READ, &snapshot, "READ");
	return snapshot;
}

uint64_t raw_value(int fd, unsigned int event)
{
	return raw_read(fd).value[event];
}

const volatile struct perfctr_state *raw_map_state(int fd)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		ck_abort_msg("mapping the state page: %s", strerror(errno));
	return page;
}

struct raw_rows raw_read_rows(int fd, enum perfctr_split split)
{
	struct raw_rows result = { .nr_events = raw_read(fd).stamp.nr_events };
	struct perfctr_rows rows = {
		.size = sizeof(rows),
		.split = split,
		.row_size = sizeof(*result.row),
		.value_size = sizeof(*result.value),
		.nr_rows = 1,
	};
	int error;

	do {
		result.row = reallocarray(result.row, rows.nr_rows, rows.row_size);
		result.value = reallocarray(result.value, rows.nr_rows * result.nr_events,
					    rows.value_size);
		rows.rows = (uintptr_t)result.row;
		rows.values = (uintptr_t)result.value;
		error = raw_ioctl(fd, PERFCTR_READ_ROWS, &rows);
	} while (error == -ENOSPC);
	if (error)
		ck_abort_msg("READ_ROWS: %s", strerror(-error));
	result.nr_rows = rows.nr_rows;
	result.lost_records = rows.lost_records;
	return result;
}

/* The instruction of a system call, and the registers of its first two arguments. */
#ifdef __x86_64__
#define SYSTEM_CALL "syscall"
#define FIRST "D"
#define SECOND "S"
#define CLOBBERED "rcx", "r11", "cc", "memory"
#else
#define SYSTEM_CALL "int $0x80"
#define FIRST "b"
#define SECOND "c"
#define CLOBBERED "cc", "memory"
#endif

void raw_count_loop(int fd, unsigned long instructions)
{
	unsigned long request = PERFCTR_START;
	long started, result = SYS_ioctl;

	instructions -= 4;
	asm volatile(SYSTEM_CALL "\n\t"
				 "mov %[result], %[started]\n"
				 "1:\tsub $2, %[left]\n\t"
				 "jnz 1b\n\t"
				 "mov %[ioctl], %%eax\n\t"
				 "mov %[stop], %k[request]\n\t" SYSTEM_CALL
		     : [result] "+a"(result), [request] "+" SECOND(request),
		       [left] "+r"(instructions), [started] "=&r"(started)
		     : FIRST(fd), "d"(0), [ioctl] "i"(SYS_ioctl), [stop] "i"(PERFCTR_STOP)
		     : CLOBBERED);
	if (started || result)
		ck_abort_msg("START gave %ld and STOP %ld", started, result);
}
