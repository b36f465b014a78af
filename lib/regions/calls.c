// SPDX-License-Identifier: LGPL-2.1-or-later
/* The two halves of a call, and the ends of a thread and of the process. */
#include "nesting.h"
#include "perfctr_regions.h"
#include "stretch.h"

#define noinline __attribute__((noinline))

#define NO_NAME "(null)"

static bool is_enabled(void)
{
	return __atomic_load_n(&pfr_enabled, __ATOMIC_RELAXED);
}

static noinline void end_stretch_otherwise(struct thread *thread)
{
	read_otherwise(&thread->reader, &thread->stop);
	thread->phase = PAUSED;
}

ALWAYS_INLINE void end_stretch(struct thread *thread)
{
	if (likely(read_by_rdpmc(&thread->reader, &thread->stop)))
		thread->phase = PAUSED;
	else
		end_stretch_otherwise(thread);
}

/* In a forked child the thread is still the parent's, whose counters must not be read. */
static bool is_in_stretch(const struct thread *thread)
{
	return thread && thread->phase <= PAUSED && thread_is_of_this_process(thread);
}

PERFCTR_REGIONS_CALL void perfctr_regions_pause(void)
{
	struct thread *thread = pfr_self;

	if (is_in_stretch(thread))
		end_stretch(thread);
}

/* The regions that are open keep what they have counted up to now. */
static void add_last_stretch(struct thread *thread)
{
	if (!is_in_stretch(thread) || thread->calibrating)
		return;
	end_stretch(thread);
	thread->phase = BUSY;
	pfr_add_unusual_stretch(thread, NULL);
	thread->start = thread->stop;
	thread->phase = COUNTING;
}

/* Another key's destructor may still have regions, and then starts the thread anew. */
static void at_thread_exit(void *unused __attribute__((unused)))
{
	struct thread *thread = pfr_self;

	if (!thread || thread->phase == INERT || !thread_is_of_this_process(thread))
		return;
	add_last_stretch(thread);
	pfr_thread_end(thread);
	pfr_self = NULL;
}

static __attribute__((constructor)) void at_load(void)
{
	pfr_start_at_load();
}

static __attribute__((destructor)) void at_process_exit(void)
{
	add_last_stretch(pfr_self);
	pfr_process_note_exit();
}

static inline struct thread *this_thread(void)
{
	if (unlikely(!pfr_self || !thread_is_of_this_process(pfr_self)))
		pfr_thread_start(at_thread_exit);
	return pfr_self;
}

/* Returns whether the call is to go on. */
static noinline bool handle_odd_phase(struct thread *thread)
{
	if (thread->phase == BUSY)
		pfr_process_note_dropped_call();
	if (thread->phase != COUNTING)
		return false;

	/* The caller's expression for the name had regions of its own, which undid the pause. */
	end_stretch(thread);
	pfr_mark_open_regions(thread, PERFCTR_MARK_ESTIMATED);
	return true;
}

/*
 * Returns the thread if a stretch is to start. Inlined, it might give its caller several ways to
 * return, of different lengths.
 */
static noinline struct thread *keep_books(const char *name, int step, void (*empty)(void))
{
	struct thread *thread = this_thread();
	enum phase phase = thread->phase;
	bool had_stretch = phase != IDLE;

	if (had_stretch && unlikely(phase != PAUSED) && !handle_odd_phase(thread))
		return NULL;
	if (had_stretch && unlikely(thread->calibrating))
		return step == PERFCTR_REGIONS_BEGIN ? thread : NULL;

	thread->phase = BUSY;
	name = name ?: NO_NAME;
	if ((had_stretch && !add_stretch(thread, empty)) ||
	    !(step == PERFCTR_REGIONS_BEGIN ? begin_region(thread, name) :
					      end_region(thread, name))) {
		pfr_thread_end(thread);
		return NULL;
	}
	if (thread->innermost)
		return thread;
	thread->phase = IDLE;
	return NULL;
}

static noinline void start_stretch_otherwise(struct thread *thread)
{
	read_otherwise(&thread->reader, &thread->start);
	thread->phase = COUNTING;
}

ALWAYS_INLINE void start_stretch(struct thread *thread)
{
	if (likely(read_by_rdpmc(&thread->reader, &thread->start)))
		thread->phase = COUNTING;
	else
		start_stretch_otherwise(thread);
}

static noinline void step_and_go_on(const char *name, int step, void (*empty)(void))
{
	struct thread *thread = keep_books(name, step, empty);

	if (thread)
		start_stretch(thread);
}

PERFCTR_REGIONS_CALL void perfctr_regions_step(const char *name, int step, void (*empty)(void))
{
	if (is_enabled())
		step_and_go_on(name, step, empty);
}

static noinline const char *keep_name(const char *name)
{
	struct thread *thread = this_thread();
	enum phase phase = thread->phase;
	struct regions_region *region;

	if (phase > IDLE)
		return NULL;
	thread->phase = BUSY;
	region = find_region(thread, name ?: NO_NAME);
	if (!region) {
		pfr_thread_end(thread);
		return NULL;
	}
	thread->phase = phase;
	return name_of(thread, region);
}

const char *perfctr_regions_keep(const char *name)
{
	return is_enabled() ? keep_name(name) : NULL;
}
