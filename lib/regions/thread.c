// SPDX-License-Identifier: LGPL-2.1-or-later
/* The start and the end of a thread's counting. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "thread.h"

#define FIRST_STACK_ROOM 16

__thread struct thread *pfr_self;

/* Stands for every thread that counts nothing. Nobody writes to it. */
static struct thread inert = { .phase = INERT, .process_generation = &inert.generation };

static pthread_key_t exit_key;
static bool has_exit_key;
static void (*exit_function)(void *unused);

static void make_exit_key(void)
{
	has_exit_key = !pthread_key_create(&exit_key,
					   __atomic_load_n(&exit_function, __ATOMIC_RELAXED));
}

static bool watch_for_exit(struct thread *thread, void (*at_exit)(void *unused))
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	__atomic_store_n(&exit_function, at_exit, __ATOMIC_RELAXED);
	pthread_once(&once, make_exit_key);
	if (has_exit_key && !pthread_setspecific(exit_key, thread))
		return true;
	pfr_process_fail("no key for thread-specific data is left");
	return false;
}

static bool start_counters(struct thread *thread)
{
	struct reader *reader = &thread->reader;
	struct perfctr_error error;
	int ret;

	reader->set = perfctr_open(pfr_process_events(), NULL, &error);
	if (!reader->set) {
		pfr_process_fail("%s", error.message);
		return false;
	}
	/* As perfctr.h says, a set starts with the address of its state page. */
	reader->page = *(const struct perfctr_state **)(void *)reader->set;
	reader->nr_events = perfctr_set_events(reader->set)->nr;
#ifdef __i386__
	__builtin_cpu_init();
	reader->has_lfence = __builtin_cpu_supports("sse2");
#endif

	/* The first read turns RDPMC on. */
	ret = perfctr_start(reader->set) ?: perfctr_read(reader->set, &thread->start.snapshot);
	if (ret) {
		pfr_process_fail("cannot start the counters: %s", strerror(-ret));
		perfctr_close(reader->set);
		reader->set = NULL;
	}
	reader->epoch = thread->start.snapshot.stamp.epoch;
	return !ret;
}

/* If the program has closed the set's descriptor, that number may be one of its own files now. */
static void close_counters(const struct reader *reader)
{
	struct perfctr_snapshot now;

	if (reader->set && !ioctl(perfctr_fd(reader->set), PERFCTR_READ, &now) &&
	    now.stamp.epoch == reader->epoch)
		perfctr_close(reader->set);
}

/*
 * The child may end the regions that were open at the fork. It leaves the parent's set alone: by now
 * the program may have closed that descriptor, and given its number to another file.
 */
static void inherit_stack(struct thread *thread, const struct thread *parent)
{
	thread->stack = parent->stack;
	thread->stack_room = parent->stack_room;
	thread->depth = parent->depth;
	thread->inherited = parent->depth;
}

/* The file exists from the start, so that a process that is killed early is reported too. */
void pfr_start_at_load(void)
{
	struct thread *self = pfr_self;

	pfr_self = &inert; /* as in pfr_thread_start() */
	pfr_process_start();
	pfr_self = self;
}

void pfr_thread_start(void (*at_exit)(void *unused))
{
	const struct thread *parent = pfr_self;
	const volatile uint32_t *generation;
	struct thread *thread;

	PROTECT_CALLER;

	/* From here on, a malloc() that has regions of its own can't come back in. */
	pfr_self = &inert;
	generation = pfr_process_start();
	if (!generation)
		return;
	thread = calloc(1, sizeof(*thread));
	if (!thread) {
		pfr_process_fail("out of memory");
		return;
	}
	thread->phase = IDLE;
	thread->generation = *generation;
	thread->process_generation = generation;
	if (parent)
		inherit_stack(thread, parent);

	if (start_counters(thread) && watch_for_exit(thread, at_exit))
		thread->record = pfr_process_add_thread(perfctr_set_events(thread->reader.set));
	thread->name_offset = regions_name_offset(thread->reader.nr_events);
	if (thread->record)
		pfr_self = thread;
	else
		pfr_thread_end(thread);
}

void pfr_thread_end(struct thread *thread)
{
	PROTECT_CALLER;

	pfr_self = &inert;
	close_counters(&thread->reader);
	for (int i = 0; i < NR_OVERHEAD_LISTS; i++) {
		for (struct overhead *it = thread->overheads[i], *next; it; it = next) {
			next = it->next;
			free(it);
		}
	}
	free(thread->table);
	free(thread->stack);
	free(thread);
}

bool pfr_thread_grow_stack(struct thread *thread)
{
	unsigned int room = thread->stack_room * 2 ?: FIRST_STACK_ROOM;
	struct regions_region **stack;

	PROTECT_CALLER;

	if (room > MAX_DEPTH) {
		pfr_process_fail("it has more than %u regions open; is an end missing?", MAX_DEPTH);
		return false;
	}
	stack = realloc(thread->stack, room * sizeof(*stack));
	if (!stack) {
		pfr_process_fail("out of memory");
		return false;
	}
	thread->stack = stack;
	thread->stack_room = room;
	return true;
}

/* The key's function goes away with a plugin that has this library linked in. */
static __attribute__((destructor)) void delete_exit_key(void)
{
	if (has_exit_key)
		pthread_key_delete(exit_key);
}
