/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libperfctr-regions: counts named regions of a program.
 *
 *	perfctr_region_begin("solve");
 *	solve();
 *	perfctr_region_end("solve");
 *
 * Run the program with `perfctr regions`, or with PERFCTR_REGIONS_DIR or PERFCTR_REGIONS_EVENTS in
 * its environment. Otherwise the calls return at once.
 */
#ifndef PERFCTR_REGIONS_H
#define PERFCTR_REGIONS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * A region counts the calling thread. Regions nest and recur. The name is any string, and is copied.
 * The calls can't fail, and leave errno alone: what goes wrong is in the report. They are not for
 * signal handlers. Each is also a macro, which keeps the evaluation of `name` out of the counts.
 */
void perfctr_region_begin(const char *name);
void perfctr_region_end(const char *name);

/*
 * What follows serves the macros and the bindings. Programs don't name it.
 *
 * A call has two halves. perfctr_regions_pause() reads the counters, and takes no argument, so
 * that none is counted. perfctr_regions_step() does the bookkeeping, and then reads them again. A
 * few instructions still lie between those reads and the caller's code, and they depend on how the
 * caller was compiled and linked. So the caller passes `empty`, a function of its own that begins
 * and ends a region, and the library measures that.
 */

#define PERFCTR_REGIONS_BEGIN 0
#define PERFCTR_REGIONS_END 1

/* Lazy binding would count the dynamic linker, and arguments on the stack their removal. */
#if defined(__i386__)
#define PERFCTR_REGIONS_CALL __attribute__((__regparm__(3)))
#elif !defined(__clang__) && __GNUC__ >= 6
#define PERFCTR_REGIONS_CALL __attribute__((__noplt__))
#else
#define PERFCTR_REGIONS_CALL
#endif

PERFCTR_REGIONS_CALL void perfctr_regions_pause(void);
PERFCTR_REGIONS_CALL void perfctr_regions_step(const char *name, int step, void (*empty)(void));

/* Both halves, for a name that is padded with spaces, as Fortran's are. */
void perfctr_regions_step_padded(const char *name, size_t length, int step, void (*empty)(void));

/* Between the halves: returns a copy of the name that lasts, or NULL if nothing is counted. */
const char *perfctr_regions_keep(const char *name);

#pragma GCC visibility pop

/* The barrier keeps the second half from becoming a tail call. */
#define PERFCTR_REGIONS_STEP(name, step)                                 \
	__extension__({                                                  \
		perfctr_regions_pause();                                 \
		perfctr_regions_step(name, step, perfctr_regions_empty); \
		__asm__ __volatile__("" : : : "memory");                 \
	})

#define perfctr_region_begin(name) PERFCTR_REGIONS_STEP(name, PERFCTR_REGIONS_BEGIN)
#define perfctr_region_end(name) PERFCTR_REGIONS_STEP(name, PERFCTR_REGIONS_END)

static __inline__ void perfctr_regions_empty(void)
{
	perfctr_region_begin("");
	perfctr_region_end("");
}

#ifdef __cplusplus
}
#endif

#endif
