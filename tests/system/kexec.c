// SPDX-License-Identifier: GPL-2.0
/*
 * A kexec resets no register, so the module must stop its counters first. The test runs twice: it
 * starts the guest's own kernel again, which runs the same command, and the second run checks.
 */
#include <cpuid.h>
#include <fcntl.h>
#include <linux/reboot.h>
#include <string.h>
#include <sys/reboot.h>
#include <unistd.h>

#include "sampler.h"
#include "versus_perf.h"

#define SECOND_BOOT "after_kexec"
#define MSR_PEBS_ENABLE 0x3f1

static bool has_pebs(void)
{
	return raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format;
}

static struct perfctr_event sampled_branches(void)
{
	return flagged(has_pebs() ? PERFCTR_EVENT_PRECISE : 0, every(PERIOD, USER_BRANCHES));
}

static void load_next_kernel(void)
{
	int kernel = open("/rig/boot/bzImage", O_RDONLY);
	int initramfs = open("/rig/boot/initramfs", O_RDONLY);
	char *parameters = format(SECOND_BOOT " %s", read_file("/proc/cmdline"));

	parameters[strcspn(parameters, "\n")] = 0;
	ck_assert_msg(!syscall(SYS_kexec_file_load, kernel, initramfs, strlen(parameters) + 1,
			       parameters, 0),
		      "kexec_file_load: %m");
}

/* A counting set on every CPU, and a sampling set on every CPU and on this thread. */
static void kexec_with_running_sets(void)
{
	struct sampler cpus, thread;

	load_next_kernel();
	raw_start(raw_create(on_cpus(0, RAW_CONFIG(USER_INSTRUCTIONS, USER_BRANCHES))));
	cpus = sampler_open(on_cpus(0, SAMPLING(sampled_branches())), RING_PAGES);
	thread = sampler_open(SAMPLING(sampled_branches()), RING_PAGES);
	raw_start(cpus.fd);
	raw_start(thread.fd);
	spin_here(10 * PERIOD);
	reboot(LINUX_REBOOT_CMD_KEXEC);
	ck_abort_msg("kexec: %m");
}

/* CPUID's own figures, since the module leaves out any counter that it finds running. */
static unsigned int general_counters_of_cpu(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (is_amd())
		return 6;
	__cpuid(0xa, eax, ebx, ecx, edx);
	return eax >> 8 & 0xff;
}

static void assert_perf_has_counters(unsigned int nr)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.pinned = true,
	};
	int fds[PERFCTR_MAX_EVENTS];

	for (unsigned int i = 0; i < nr; i++) {
		fds[i] = perf_open_attr(&attr, 0, -1);
		ck_assert_int_ge(fds[i], 0);
	}
	spin(LOOP);
	for (unsigned int i = 0; i < nr; i++)
		ck_assert_uint_ge(perf_value(fds[i]), LOOP / 2);
	for (unsigned int i = 0; i < nr; i++)
		close(fds[i]);
}

static void assert_module_has_counters(unsigned int nr)
{
	struct perfctr_event events[PERFCTR_MAX_EVENTS];
	unsigned int nr_events = is_amd() ? nr : nr + 1;
	struct sampler sampler;
	int fd;

	/* On Intel, the instructions need the fixed counter that the first kernel used. */
	for (unsigned int i = 0; i < nr_events; i++)
		events[i] = i < nr ? USER_BRANCHES : USER_INSTRUCTIONS;
	fd = raw_create(raw_config(events, nr_events));
	raw_count_loop(fd, LOOP);
	for (unsigned int i = 0; i < nr_events; i++)
		assert_count(raw_value(fd, i), i < nr ? RAW_LOOP_BRANCHES(LOOP) : LOOP);
	close(fd);

	sampler = sampler_open(SAMPLING(sampled_branches()), RING_PAGES);
	sample_spin(&sampler, 21 * PERIOD);
	ck_assert_uint_eq(sampler.nr_samples, 10);
	sampler_close(&sampler);
}

TEST(after_a_kexec_with_running_sets_perf_and_perfctr_have_every_counter, "kexec slow")
{
	need_rig("it replaces the kernel");
	need_root();
	if (access("/rig/boot", F_OK))
		skip("needs a guest with --kexec");
	if (!strstr(read_file("/proc/cmdline"), SECOND_BOOT))
		kexec_with_running_sets();

	/* perf says this when it finds a counter enabled at boot. */
	ck_assert_ptr_null(strstr(RUN_OK("dmesg").out, "corrupted hw-PMU"));
	need_msr_driver();
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		pin_to_cpu(cpu);
		if (has_pebs())
			ck_assert_uint_eq(msr_read(cpu, MSR_PEBS_ENABLE), 0);
		assert_module_has_counters(general_counters_of_cpu());
		assert_perf_has_counters(general_counters_of_cpu());
	}
}
