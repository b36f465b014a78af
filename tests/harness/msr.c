// SPDX-License-Identifier: GPL-2.0
/* A CPU's MSRs, through the kernel's msr driver. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"

static int open_msr_device(int cpu, int flags)
{
	char *path = format("/dev/cpu/%d/msr", cpu);
	int fd = open(path, flags);

	ck_assert_msg(fd >= 0, "%s: %m", path);
	free(path);
	return fd;
}

void need_msr_driver(void)
{
	need_root();
	if (access("/dev/cpu/0/msr", F_OK) && RUN("modprobe", "msr").status)
		skip("needs the msr driver");
	set_setting("/sys/module/msr/parameters/allow_writes", "on");
}

uint64_t msr_read(int cpu, uint32_t msr)
{
	int fd = open_msr_device(cpu, O_RDONLY);
	uint64_t value = 0;

	ck_assert_int_eq(pread(fd, &value, sizeof(value), msr), sizeof(value));
	close(fd);
	return value;
}

void msr_write(int cpu, uint32_t msr, uint64_t value)
{
	int fd = open_msr_device(cpu, O_WRONLY);

	ck_assert_int_eq(pwrite(fd, &value, sizeof(value), msr), sizeof(value));
	close(fd);
}
