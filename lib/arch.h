/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The x86 instructions that the library uses. The inline read in perfctr.h has the only others. */
#ifndef PERFCTR_ARCH_H
#define PERFCTR_ARCH_H

#include <cpuid.h>
#include <stdbool.h>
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

#ifdef __x86_64__
	asm volatile("syscall"
		     : "+a"(result)
		     : "D"(fd), "S"(request), "d"(argument)
		     : "rcx", "r11", "memory");
#else
	asm volatile("int $0x80" : "+a"(result) : "b"(fd), "c"(request), "d"(argument) : "memory");
#endif
	return result;
}

/* LFENCE came with SSE2. */
static inline bool pfc_cpu_has_lfence(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && edx & bit_SSE2;
}

/*
 * Waits for earlier instructions and holds later ones back. Linux makes LFENCE do so on AMD too.
 * CPUID does so on every CPU, but takes far longer, above all in a virtual machine.
 */
static inline void pfc_serialize(bool has_lfence)
{
	unsigned int leaf = 0;

	if (has_lfence)
		asm volatile("lfence" : : : "memory");
	else
		asm volatile("cpuid" : "+a"(leaf) : : "ebx", "ecx", "edx", "memory");
}

static inline uint64_t pfc_read_tsc(void)
{
	return __builtin_ia32_rdtsc();
}

/* Bits PERFCTR_CLOCK_SHIFT and up of the product, which has more than 64. */
static inline uint64_t pfc_scale_ticks(uint64_t ticks, uint64_t scale)
{
#ifdef __x86_64__
	return (__uint128_t)ticks * scale >> PERFCTR_CLOCK_SHIFT;
#else
	uint64_t low = (uint32_t)ticks;
	uint64_t upper = (ticks >> 32) * scale + low * (scale >> 32);

	return (upper << (32 - PERFCTR_CLOCK_SHIFT)) +
	       (low * (uint32_t)scale >> PERFCTR_CLOCK_SHIFT);
#endif
}

/* The counter's low PERFCTR_RDPMC_BITS bits, as a signed number. */
static inline int64_t pfc_read_pmc(uint32_t index)
{
	const int unused_bits = 64 - PERFCTR_RDPMC_BITS;

	return (int64_t)(__builtin_ia32_rdpmc(index) << unused_bits) >> unused_bits;
}

#endif
