/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REGIONS_BLOCK_H
#define REGIONS_BLOCK_H

#include <perfctr_regions.h>

/* Runs this many instructions, an even constant from 4 up. Two less than that, halved, are branches. */
#define BLOCK(instructions)                                             \
	__asm__ __volatile__("mov %0, %%ecx; 1: dec %%ecx; jnz 1b; nop" \
			     :                                          \
			     : "i"((instructions) / 2 - 1)              \
			     : "ecx", "cc", "memory")

#define REGION(name, instructions)          \
	do {                                \
		perfctr_region_begin(name); \
		BLOCK(instructions);        \
		perfctr_region_end(name);   \
	} while (0)

#endif
