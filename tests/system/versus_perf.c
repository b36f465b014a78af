// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "versus_perf.h"

#define CPUID_ATOM 0x20

struct perfctr_event user_event(uint32_t type, uint64_t config, uint64_t extra)
{
	struct perfctr_event event = RAW_EVENT(type, config, PERFCTR_EVENT_USER);

	event.code[0].extra = extra;
	return event;
}

enum perfctr_core_type this_core_type(void)
{
	unsigned int eax = 0, ebx, ecx, edx;

	if (raw_info(0).features & PERFCTR_HAS_HYBRID)
		__cpuid_count(0x1a, 0, eax, ebx, ecx, edx);
	return eax >> 24 == CPUID_ATOM ? PERFCTR_CORE_EFFICIENT : PERFCTR_CORE_MAIN;
}

void run_mixed_loop(int fd, unsigned long start, unsigned long stop)
{
	long result = SYS_ioctl, rounds = 1000, cell = 0;

	asm volatile("syscall\n"
		     "1:\tmov %[cell], %%rcx\n\t"
		     "add %[cell], %%rcx\n\t"
		     "add %[cell], %%rcx\n\t"
		     "mov %%rcx, %[cell]\n\t"
		     "mov %%rcx, %[cell]\n\t"
		     "dec %[rounds]\n\t"
		     "jnz 1b\n\t"
		     "mov %[ioctl], %%eax\n\t"
		     "mov %[stop], %%rsi\n\t"
		     "syscall"
		     : "+a"(result), "+S"(start), [rounds] "+r"(rounds), [cell] "+m"(cell)
		     : "D"(fd), "d"(0), [ioctl] "i"(SYS_ioctl), [stop] "r"(stop)
		     : "rcx", "r11", "cc", "memory");
	ck_assert_int_eq(result, 0);
}

int perf_open_attr(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd;

	attr->size = sizeof(*attr);
	fd = syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

uint64_t perf_count(struct perfctr_event event)
{
	struct perf_event_attr attr = {
		.type = event.type,
		.config = event.code[0].config,
		.config1 = event.code[0].extra,
		.disabled = true,
		.exclude_kernel = true,
	};
	uint64_t count;
	int fd;

	/* On a hybrid CPU perf has a PMU for each core type. */
	if (raw_info(0).features & PERFCTR_HAS_HYBRID) {
		const char *pmu = this_core_type() ? "cpu_atom" : "cpu_core";
		const char *path = format("/sys/bus/event_source/devices/%s/type", pmu);
		uint64_t id;

		if (access(path, F_OK))
			skip("this kernel's perf doesn't know this hybrid CPU");
		id = atoi(read_file(path));
		if (event.type == PERFCTR_TYPE_RAW)
			attr.type = id;
		else
			attr.config |= id << PERF_PMU_TYPE_SHIFT;
	}
	fd = perf_open_attr(&attr, 0, -1);
	if (fd == -ENOENT || fd == -EINVAL || fd == -EOPNOTSUPP)
		return NOT_OFFERED;
	ck_assert_msg(fd >= 0, "perf_event_open: %s", strerror(-fd));
	run_mixed_loop(fd, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE);
	count = perf_value(fd);
	close(fd);
	return count;
}

uint64_t module_count(struct perfctr_event event)
{
	enum perfctr_core_type core = this_core_type();
	struct perfctr_config config = raw_config(&event, 1);
	uint64_t count = NOT_OFFERED;
	int fd = raw_open();

	event.cores = 1U << core;
	event.code[core] = event.code[0];
	if (core)
		event.code[0] = (struct perfctr_code){};
	if (raw_ioctl(fd, PERFCTR_CONFIGURE, &config)) {
		ck_assert_uint_eq(config.refusal.reason, PERFCTR_UNSUPPORTED_EVENT);
	} else {
		run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
		count = raw_value(fd, 0);
	}
	close(fd);
	return count;
}
