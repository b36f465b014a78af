// SPDX-License-Identifier: GPL-2.0
/* A user's program with a region of ten instructions. */
#include <perfctr_regions.h>

int main(void)
{
	perfctr_region_begin("ten");
	__asm__ volatile(".rept 10; nop; .endr");
	perfctr_region_end("ten");
	return 0;
}
