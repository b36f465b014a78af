// SPDX-License-Identifier: GPL-2.0
/* The lease, which keeps perf and the NMI watchdog off the PMU, and machines whose PMU is of no use. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

static bool has_lease(void)
{
	return raw_info(0).features & PERFCTR_HAS_LEASE;
}

static bool has_guard(void)
{
	return raw_info(0).features & PERFCTR_HAS_GUARD;
}

static int perf_instructions(void)
{
	return perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true);
}

TEST(the_lease_lasts_from_the_first_hardware_set_to_the_last, "cpu")
{
	int first, second;

	need_direct("lease");
	raw_start(RAW_SELF(TICKS, SOFTWARE_EVENT(PERFCTR_PAGE_FAULTS)));
	ck_assert(!has_lease());
	assert_perf_counts();
	first = RAW_SELF(USER_INSTRUCTIONS);
	second = RAW_SELF(USER_INSTRUCTIONS);
	raw_start(second);
	close(first);
	ck_assert(has_lease());
	close(second);
	ck_assert(!has_lease());
	assert_perf_counts();
	assert_module_counts();
}

TEST(perf_is_kept_off_the_pmu_during_a_lease, "cpu")
{
	int fd, perf;

	need_root();
	need_direct("lease");
	pin_to_cpu(0);
	fd = RAW_SELF(USER_INSTRUCTIONS, USER_BRANCHES);
	raw_count_loop(fd, LOOP);
	perf = perf_instructions();
	raw_count_loop(fd, LOOP);
	if (has_guard())
		ck_assert_uint_eq(perf_value(perf), 0);
	else
		ck_assert_int_eq(perf, -EBUSY);
	assert_count(raw_value(fd, 0), 2 * LOOP);
	assert_count(raw_value(fd, 1), 2 * RAW_LOOP_BRANCHES(LOOP));
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(a_direct_set_is_refused_while_perf_counts, "cpu")
{
	int perf;

	need_root();
	need_direct("lease");
	pin_to_cpu(0);
	perf = perf_instructions();
	ck_assert_int_ge(perf, 0);
	assert_refused(direct(RAW_CONFIG(USER_INSTRUCTIONS)), EBUSY, PERFCTR_PMU_BUSY);
	ck_assert_int_eq(raw_info(PERFCTR_INFO_PROBE).lease.detail, PERFCTR_PMU_BUSY);
	raw_start(RAW_SELF(TICKS));
	spin(LOOP);
	ck_assert_uint_ge(perf_value(perf), LOOP);
	close(perf);
	assert_module_counts();
}

/* perf zeroes the counters that it once used at the next switch to a process that has RDPMC. */
TEST(counters_that_perf_has_used_are_not_zeroed_under_us, "cpu")
{
	struct puppet *other;
	int perf[2], fd, cpus;

	need_root();
	need_direct("RDPMC");
	pin_to_cpu(0);
	other = puppet_process();
	perf[0] = perf_instructions();
	perf[1] = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, true);
	for (int i = 0; i < 2; i++)
		ck_assert_int_eq(close(perf[i]), 0);

	cpus = raw_create(on_cpus(1, RAW_CONFIG(USER_INSTRUCTIONS)));
	fd = raw_create(copies_of(USER_BRANCHES, general_counters() - 1));
	raw_start(cpus);
	raw_count_loop(fd, 100 * LOOP);
	raw_map_state(fd);
	raw_read(fd);
	puppet_run(other, LOOP);
	raw_count_loop(fd, 100 * LOOP);
	for (unsigned int i = 0; i < general_counters() - 1; i++)
		assert_count(raw_value(fd, i), 2 * RAW_LOOP_BRANCHES(100 * LOOP));
	assert_between(raw_value(cpus, 0), 201 * LOOP, 1 << 30);
}

/* With the setting at 0 perf puts off zeroing the counters that it has used, until it is raised. */
TEST_LOOP(raising_the_rdpmc_setting_does_not_let_perf_zero_our_counters, "", 2)
{
	const char *setting = "/sys/bus/event_source/devices/cpu/rdpmc";
	struct perfctr_snapshot snapshot;
	struct puppet *worker;
	int cpus, thread;

	need_direct("RDPMC");
	set_setting(setting, "0");
	pin_to_cpu(0);
	worker = puppet_process();
	ck_assert_int_eq(close(perf_instructions()), 0);
	cpus = raw_create(on_cpus(1, RAW_CONFIG(USER_INSTRUCTIONS)));
	thread = raw_create(on_thread(worker->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(cpus);
	raw_start(thread);
	puppet_run(worker, 100 * LOOP);

	/* At 1, only a switch to a process that has RDPMC zeroes them. */
	set_setting(setting, _i ? "1" : "2");
	if (_i) {
		int own = RAW_SELF(USER_BRANCHES);

		raw_map_state(own);
		raw_read(own);
	}
	puppet_run(worker, 100 * LOOP);
	snapshot = raw_read(cpus);
	ck_assert_uint_eq(snapshot.stamp.marks, 0);
	assert_between(snapshot.value[0], 200 * LOOP, 1 << 30);
	assert_count(raw_value(thread, 0), 200 * LOOP);
}

TEST(with_lease_idle_the_watchdog_makes_the_pmu_busy_until_it_is_off, "cpu")
{
	need_direct("lease");
	set_setting(LEASE_PARAMETER, "idle");
	set_watchdog(true);
	assert_refused(direct(RAW_CONFIG(USER_INSTRUCTIONS)), EBUSY, PERFCTR_PMU_BUSY);
	set_watchdog(false);
	close(raw_create(direct(RAW_CONFIG(USER_INSTRUCTIONS))));
	assert_module_counts();
}

TEST(toggling_the_watchdog_does_not_disturb_a_lease, "cpu")
{
	struct puppet *puppet;
	int fd;

	need_direct("lease");
	set_watchdog(false);
	puppet = puppet_process();
	fd = raw_create(on_thread(puppet->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS, RAW_INSTRUCTIONS)));
	raw_start(fd);
	for (int round = 0; round < 4; round++) {
		set_watchdog(round % 2 == 0);
		puppet_run(puppet, LOOP);
	}
	/* A guard that the watchdog has displaced must say so. */
	if (!(has_guard() && raw_read(fd).stamp.marks & PERFCTR_MARK_PARTIAL)) {
		assert_count(raw_value(fd, 0), 4 * LOOP);
		assert_count(raw_value(fd, 1), 4 * LOOP);
	}
	close(fd);
	assert_perf_counts();
}

/* The registers that decide what counts. Those that this CPU lacks read as 0. */
static void read_controls(int cpu, uint64_t *values)
{
	static const uint32_t intel[] = { 0x186, 0x187, 0x188, 0x189, 0x38d, 0x38f, 0x3f1 };
	static const uint32_t amd[] = { 0xc0010000, 0xc0010001, 0xc0010002, 0xc0010003,
					0xc0010208, 0xc001020a, 0xc0000301 };
	int fd = open(format("/dev/cpu/%d/msr", cpu), O_RDONLY);

	ck_assert_int_ge(fd, 0);
	for (size_t i = 0; i < ARRAY_SIZE(intel); i++) {
		if (pread(fd, &values[i], sizeof(*values), is_amd() ? amd[i] : intel[i]) < 0)
			values[i] = 0;
	}
	close(fd);
}

TEST(the_last_close_leaves_the_registers_as_they_were_found, "cpu")
{
	const uint64_t select_enable = 1 << 22;
	uint64_t before[8] = { 0 }, after[8] = { 0 };
	int fd;

	need_root();
	need_direct("registers of its own");
	if (has_guard())
		skip("perf writes these registers too when it runs the guard");
	if (RUN("modprobe", "msr").status)
		skip("needs the msr module");
	pin_to_cpu(0);
	assert_perf_counts();
	read_controls(0, before);
	fd = raw_create(copies_of(RAW_INSTRUCTIONS, general_counters()));
	raw_start(fd);
	spin(LOOP);
	close(fd);
	read_controls(0, after);
	for (size_t i = 0; i < ARRAY_SIZE(before); i++) {
		bool is_select = i < (is_amd() ? 6 : 4);

		/* What perf has left in a disabled select register may be cleared. */
		if (!is_select || before[i] & select_enable || after[i])
			ck_assert_uint_eq(after[i], before[i]);
	}
}

TEST(an_absent_a_dead_and_a_faulty_pmu_each_give_their_reason, "cpu")
{
	static const struct {
		const char *cpu;
		int error;
		enum perfctr_reason reason;
	} cases[] = {
		{ "nopmu", ENODEV, PERFCTR_NO_PMU },
		{ "deadpmu", ENODEV, PERFCTR_DEAD_PMU },
		{ "faultypmu", EIO, PERFCTR_FAULTY_PMU },
	};
	struct perfctr_config config = RAW_CONFIG(TICKS, USER_INSTRUCTIONS);
	const char *cpu = getenv("PERFCTR_RIG_CPU");
	uint32_t reason = raw_info(PERFCTR_INFO_PROBE).lease.reason;

	if (!cpu)
		skip("only the rig tells what the PMU is like");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (strcmp(cpu, cases[i].cpu))
			continue;
		ck_assert_uint_eq(reason, cases[i].reason);
		assert_refused(config, cases[i].error, cases[i].reason);
		assert_refused(on_cpus(0, config), cases[i].error, cases[i].reason);
		ck_assert(!has_lease());
		return;
	}
	/* Otherwise a module that rejects a good PMU would only make the other tests skip. */
	ck_assert_uint_eq(reason, PERFCTR_OK);
}

static void pretend_that_kvm_mediates(void)
{
	const char *parameters = format("/sys/module/kvm_%s/parameters",
					is_amd() ? "amd" : "intel");

	ck_assert_int_eq(mount("none", "/sys/module", "tmpfs", 0, NULL), 0);
	RUN_OK("mkdir", "-p", parameters);
	RUN_OK("sh", "-c", format("echo Y >%s/enable_mediated_pmu", parameters));
}

TEST(the_lease_is_refused_while_kvm_mediates_the_pmu, "")
{
	need_rig("it hides /sys/module");
	need_direct("lease");
	if (RUN("grep", "-qw", "perf_create_mediated_pmu", "/proc/kallsyms").status)
		skip("this kernel has no mediated PMU");
	undo_with("umount /sys/module");
	pretend_that_kvm_mediates();
	assert_refused(RAW_CONFIG(USER_INSTRUCTIONS), EBUSY, PERFCTR_PMU_BUSY);
}

TEST(the_callers_own_mounts_have_no_say_in_the_lease, "")
{
	need_root();
	need_pmu();
	ck_assert(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	pretend_that_kvm_mediates();
	assert_module_counts();
}
