// SPDX-License-Identifier: GPL-2.0
/* The kernel's last work before a suspend, and its first after it, is on no counter. */
#include <fcntl.h>

#include "probes.h"

#define KERNEL_INSTRUCTIONS \
	RAW_EVENT(PERFCTR_TYPE_GENERIC, PERFCTR_INSTRUCTIONS, PERFCTR_EVENT_KERNEL)

/* Starts the set, suspends the machine, and stops the set. Returns the user instructions. */
static uint64_t count_a_suspend(int fd)
{
	int state = open("/sys/power/state", O_WRONLY | O_CLOEXEC);
	long written;

	RUN_OK("rtcwake", "-m", "no", "-s", "60");
	asm volatile(
		"mov %[ioctl], %%eax; mov %[fd], %%edi; mov %[start], %%esi; syscall\n\t"
		"mov %[write], %%eax; mov %[state], %%edi; mov %[mem], %%rsi; mov $3, %%edx\n\t"
		"syscall; mov %%rax, %[written]\n\t"
		"mov %[ioctl], %%eax; mov %[fd], %%edi; mov %[stop], %%esi; syscall"
		: [written] "=&r"(written)
		: [fd] "r"(fd), [state] "r"(state), [mem] "r"("mem"), [ioctl] "i"(SYS_ioctl),
		  [write] "i"(SYS_write), [start] "i"(PERFCTR_START), [stop] "i"(PERFCTR_STOP)
		: "rax", "rcx", "rdx", "rsi", "rdi", "r11", "cc", "memory");
	ck_assert_int_eq(written, 3);
	return 10;
}

static void assert_marks(int fd, uint32_t of_user_mode, uint32_t of_kernel_mode)
{
	struct raw_rows rows = raw_read_rows(fd, PERFCTR_SPLIT_NONE);

	ck_assert_uint_eq(rows.value[0].marks, of_user_mode);
	ck_assert_uint_eq(rows.value[1].marks, of_kernel_mode);
	ck_assert_uint_gt(rows.value[1].value, 0);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, of_user_mode | of_kernel_mode);
}

TEST(a_suspend_marks_kernel_mode_partial_and_leaves_user_mode_exact, "suspend")
{
	int thread, cpu;
	uint64_t around;

	need_root();
	need_pmu();
	need_program("rtcwake");
	pin_to_cpu(0);
	thread = RAW_SELF(USER_INSTRUCTIONS, KERNEL_INSTRUCTIONS);
	cpu = raw_create(on_cpus(1, RAW_CONFIG(USER_INSTRUCTIONS, KERNEL_INSTRUCTIONS)));
	raw_start(cpu);
	raw_count_loop(thread, LOOP);
	assert_marks(thread, 0, 0);
	assert_marks(cpu, 0, 0);

	around = count_a_suspend(thread);
	raw_count_loop(thread, LOOP);
	assert_count(raw_value(thread, 0), 2 * LOOP + around);
	assert_marks(thread, 0, PERFCTR_MARK_PARTIAL);
	assert_marks(cpu, 0, PERFCTR_MARK_PARTIAL);

	raw_reset(thread);
	raw_count_loop(thread, LOOP);
	assert_marks(thread, 0, 0);
}
