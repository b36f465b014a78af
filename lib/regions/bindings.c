// SPDX-License-Identifier: LGPL-2.1-or-later
/* Whole calls, for languages that can't use the header's macros. */
#include <string.h>

#include "perfctr_regions.h"
#include "process.h"

#undef perfctr_region_begin
#undef perfctr_region_end

static void empty_region(void);

/* None of these is inlined, so that empty_region() runs them just as another caller does. */
static __attribute__((noinline)) void call(const char *name, int step)
{
	perfctr_regions_pause();
	perfctr_regions_step(name, step, empty_region);
}

__attribute__((noinline)) void perfctr_region_begin(const char *name)
{
	if (__atomic_load_n(&pfr_enabled, __ATOMIC_RELAXED))
		call(name, PERFCTR_REGIONS_BEGIN);
}

__attribute__((noinline)) void perfctr_region_end(const char *name)
{
	if (__atomic_load_n(&pfr_enabled, __ATOMIC_RELAXED))
		call(name, PERFCTR_REGIONS_END);
}

static void empty_region(void)
{
	perfctr_region_begin("");
	perfctr_region_end("");
	PERFCTR_BARRIER();
}

static __attribute__((noinline)) void step_trimmed(const char *name, size_t length, int step,
						   void (*empty)(void))
{
	char *copy = __builtin_alloca(length + 1);

	memcpy(copy, name, length);
	copy[length] = '\0';
	perfctr_regions_step(copy, step, empty);
}

void perfctr_regions_step_padded(const char *name, size_t length, int step, void (*empty)(void))
{
	if (!__atomic_load_n(&pfr_enabled, __ATOMIC_RELAXED))
		return;
	perfctr_regions_pause();
	while (length && name[length - 1] == ' ')
		length--;
	step_trimmed(name, length, step, empty);
}
