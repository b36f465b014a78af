// SPDX-License-Identifier: GPL-2.0
/* The module checks AMD's global control only while KVM switches SVM on or off. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

static void need_svm_to_switch(void)
{
	char *cpuinfo = read_file("/proc/cpuinfo");

	need_root();
	need_pmu();
	need_cpus(2);
	if (!strstr(cpuinfo, " svm") || !access("/sys/module/kvm_amd", F_OK))
		skip("needs AMD's SVM, with kvm_amd not loaded");
	if (kernel_is_realtime() && !strstr(cpuinfo, " constant_tsc"))
		skip("with PREEMPT_RT, KVM needs a constant TSC");
	undo_with("modprobe -r kvm_amd");
}

/* Returns a virtual machine, since older kernels switch SVM on only for one. */
static int switch_svm_on(void)
{
	int kvm, vm;

	RUN_OK("modprobe", "kvm_amd");
	kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	vm = ioctl(kvm, KVM_CREATE_VM, 0);
	ck_assert_msg(vm >= 0, "creating a virtual machine: %m");
	close(kvm);
	return vm;
}

/* KVM switches SVM off on a CPU that goes down, and on again as it comes up. */
TEST(a_cpu_set_stays_unmarked_when_its_cpu_goes_down_under_kvm_and_it_is_reset, "kvm")
{
	struct perfctr_snapshot snapshot;
	struct puppet *worker;
	int fd;

	need_svm_to_switch();
	pin_to_cpu(0);
	worker = puppet_process();
	switch_svm_on();
	fd = raw_create(on_cpus(1 << 1, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(fd);
	puppet_pin(worker, 1);
	puppet_run(worker, LOOP);

	set_cpu_online(1, false);
	snapshot = raw_read(fd);
	ck_assert_uint_ge(snapshot.value[0], LOOP);
	ck_assert_uint_eq(snapshot.stamp.marks, 0);
	raw_reset(fd);
	snapshot = raw_read(fd);
	ck_assert_uint_eq(snapshot.value[0], 0);
	ck_assert_uint_eq(snapshot.stamp.marks, 0);

	set_cpu_online(1, true);
	puppet_pin(worker, 1);
	snapshot = raw_read(fd);
	puppet_run(worker, LOOP);
	ck_assert_uint_ge(raw_value(fd, 0), snapshot.value[0] + LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
	puppet_kill(worker);
}

static void switch_svm_on_and_off(void *done)
{
	pin_to_cpu(0);
	close(switch_svm_on());
	RUN_OK("rmmod", "kvm_amd");
	*(volatile bool *)done = true;
}

/* The page points at the stopped counters, which perf enables at each switch of SVM. */
TEST(a_stopped_sets_fast_read_stands_still_while_kvm_comes_and_goes, "kvm")
{
	volatile bool *done = shared_memory(sizeof(*done));
	const volatile struct perfctr_state *state;
	struct perfctr_snapshot snapshot;
	unsigned long by_rdpmc = 0;
	uint64_t counted;
	pid_t switcher;
	int fd;

	need_direct("RDPMC");
	need_svm_to_switch();
	pin_to_cpu(1);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	state = raw_map_state(fd);
	raw_read(fd);
	raw_count_loop(fd, LOOP);
	counted = raw_value(fd, 0);
	assert_count(counted, LOOP);

	switcher = fork_call(switch_svm_on_and_off, (void *)done);
	for (bool last = false; !last;) {
		last = *done;
		by_rdpmc += state->mode == PERFCTR_MODE_RDPMC;
		read_state(fd, state, &snapshot);
		if (snapshot.value[0] != counted || snapshot.stamp.marks)
			ck_abort_msg("the page gave %llu, with marks %#x", snapshot.value[0],
				     snapshot.stamp.marks);
		spin(LOOP);
		usleep(5000);
	}
	ck_assert_int_eq(wait_status(switcher), 0);
	/* Without a global control, a stopped set's page holds stored values. */
	ck_assert_int_eq(by_rdpmc > 0, !!strstr(read_file("/proc/cpuinfo"), " perfmon_v2"));
	raw_count_loop(fd, LOOP);
	read_state(fd, state, &snapshot);
	assert_count(snapshot.value[0], 2 * LOOP);
}
