// SPDX-License-Identifier: GPL-2.0
/* Beside KVM. On AMD, switching SVM on or off makes perf rewrite the global control register. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

/* Older kernels switch SVM on for the first virtual machine, and newer ones at load. */
static void run_a_guest(void)
{
	const unsigned char halt = 0xf4;
	struct kvm_userspace_memory_region region = { .guest_phys_addr = 0xfffff000,
						      .memory_size = 4096 };
	unsigned char *memory = shared_memory(region.memory_size);
	int kvm = open("/dev/kvm", O_RDWR), vm = ioctl(kvm, KVM_CREATE_VM, 0), vcpu;
	struct kvm_run *run;

	ck_assert_msg(vm >= 0, "creating a virtual machine: %m");
	memset(memory, halt, region.memory_size);
	region.userspace_addr = (uintptr_t)memory;
	ck_assert_int_eq(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region), 0);
	vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	run = mmap(NULL, sizeof(*run), PROT_READ, MAP_SHARED, vcpu, 0);
	ck_assert_int_eq(ioctl(vcpu, KVM_RUN, 0), 0);
	ck_assert_uint_eq(run->exit_reason, KVM_EXIT_HLT);
	munmap(run, sizeof(*run));
	close(vcpu);
	close(vm);
	close(kvm);
}

static void switch_svm(struct pest *pest)
{
	pin_to_cpu(0);
	if (pest->rounds == 0)
		RUN_OK("modprobe", "kvm_amd");
	else if (pest->rounds <= 2)
		run_a_guest();
	else if (pest->rounds == 3)
		RUN_OK("rmmod", "kvm_amd");
}

static void need_unused_svm(void)
{
	need_root();
	need_pmu();
	need_cpus(2);
	if (!strstr(read_file("/proc/cpuinfo"), " svm"))
		skip("needs AMD's SVM");
	if (!access("/sys/module/kvm_amd", F_OK))
		skip("kvm_amd is loaded already");
	if (kernel_is_realtime() && !strstr(read_file("/proc/cpuinfo"), " constant_tsc"))
		skip("with PREEMPT_RT, KVM needs a constant TSC");
	undo_with("modprobe -r kvm_amd");
}

TEST(counts_stay_exact_while_svm_is_switched_on_and_off, "kvm")
{
	int cpus, running, stopped;
	struct puppet *sleeper;
	uint64_t executed;

	need_unused_svm();
	pin_to_cpu(1);
	sleeper = puppet_process();
	stopped = raw_create(on_thread(sleeper->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	cpus = raw_create(on_cpus(1 << 1, RAW_CONFIG(USER_INSTRUCTIONS)));
	running = RAW_SELF(USER_INSTRUCTIONS);
	raw_start(cpus);
	executed = count_loops_beside(running, start_pest(switch_svm), 4);
	assert_count(raw_value(running, 0), executed);
	ck_assert_uint_ge(raw_value(cpus, 0), executed);
	ck_assert_uint_eq(raw_value(stopped, 0), 0);
}

static void spin_while_svm_is_switched(void)
{
	struct pest *pest = start_pest(switch_svm);

	while (pest->rounds < 4)
		spin(LOOP);
}

/* Its counters are still programmed on the CPU, and the global control alone holds them. */
TEST(a_stopped_set_stays_stopped_while_svm_is_switched_on_and_off, "kvm")
{
	int fd;

	need_unused_svm();
	pin_to_cpu(1);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	raw_count_loop(fd, LOOP);
	spin_while_svm_is_switched();
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), 2 * LOOP);
}
