/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The x86 instructions that the library uses. The inline read in perfctr.h has the only others. */
#ifndef PERFCTR_ARCH_H
#define PERFCTR_ARCH_H

#include <stdint.h>
#include <sys/syscall.h>

#include <perfctr_abi.h>

/*
 * ioctl(2), but it returns a negative errno and leaves errno alone, as a signal handler needs.
 * It is also shorter than libc's wrapper, whose instructions would be added to the caller's counts
 * at every start, stop and read.
 */
static inline int pfc_ioctl(int fd, unsigned long request, void *argument)
{
	long result = SYS_ioctl;

	asm volatile("syscall"
		     : "+a"(result)
		     : "D"(fd), "S"(request), "d"(argument)
		     : "rcx", "r11", "memory");
	return result;
}

/* Waits for earlier instructions and holds later ones back. Linux makes LFENCE do so on AMD too. */
static inline void pfc_serialize(void)
{
	asm volatile("lfence" : : : "memory");
}

static inline uint64_t pfc_read_tsc(void)
{
	return __builtin_ia32_rdtsc();
}

/* The counter's low PERFCTR_RDPMC_BITS bits, as a signed number. */
static inline int64_t pfc_read_pmc(uint32_t index)
{
	const int unused_bits = 64 - PERFCTR_RDPMC_BITS;

	return (int64_t)(__builtin_ia32_rdpmc(index) << unused_bits) >> unused_bits;
}

#endif
