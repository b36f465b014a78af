// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a process's threads share: the settings, and the file. */
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "environment.h"
#include "file.h"
#include "folder.h"
#include "process.h"

#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

bool pfr_enabled = true;

/* Written once, by read_settings(). */
static char *folder, *event_list;
static struct regions_header model;
static struct dl_phdr_info program;

/*
 * Any kind of fork zeroes this in the child. So the child finds the lock free, whoever held it, and
 * starts a file of its own. The lock guards the other fields, and the file's header.
 */
struct process {
	pthread_mutex_t lock;
	uint32_t generation; /* 0 until the process has tried to make its file */
	struct mapped_file file;
	unsigned int nr_threads, nr_events;
	const struct regions_event *events[PERFCTR_MAX_EVENTS];
};

static struct process *process;

/* The generation of the nearest ancestor that had one. */
static uint32_t last_generation;

/* The header of this process's file, or of the nearest ancestor's. */
static struct regions_header *nearest_header;

struct caller_state pfr_save_caller(void)
{
	struct caller_state state = { .error = errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancellation);
	return state;
}

void pfr_restore_caller(const struct caller_state *state)
{
	pthread_setcancelstate(state->cancellation, NULL);
	errno = state->error;
}

static void complain(const char *what, const char *path, int error)
{
	dprintf(STDERR_FILENO, "perfctr: the regions of %s are not counted: cannot %s %s: %s\n",
		program_invocation_short_name, what, path, strerror(error));
}

static struct process *map_process(void)
{
	void *page = mmap(NULL, sizeof(*process), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return page == MAP_FAILED || madvise(page, sizeof(*process), MADV_WIPEONFORK) ? NULL : page;
}

static void make_model(const char *run)
{
	struct regions_rank rank = regions_find_rank();

	memcpy(model.magic, REGIONS_MAGIC, sizeof(model.magic));
	model.version = REGIONS_VERSION;
	model.used = sizeof(model);
	model.rank = rank.rank;
	model.nr_ranks = rank.nr_ranks;
	COPY_TEXT(model.run, run ?: "");
	gethostname(model.host, sizeof(model.host) - 1);
	COPY_TEXT(model.program, program_invocation_short_name);
	COPY_TEXT(model.cpu_type, perfctr_find_cpu_type(NULL, NULL) ?: "");
}

static int note_first_object(struct dl_phdr_info *object, size_t size __attribute__((unused)),
			     void *unused __attribute__((unused)))
{
	program.dlpi_addr = object->dlpi_addr;
	program.dlpi_phdr = object->dlpi_phdr;
	program.dlpi_phnum = object->dlpi_phnum;
	return 1;
}

bool pfr_is_constant(const char *text)
{
	uintptr_t address = (uintptr_t)text - program.dlpi_addr;

	for (unsigned int i = 0; i < program.dlpi_phnum; i++) {
		const typeof(*program.dlpi_phdr) *part = &program.dlpi_phdr[i];

		if (part->p_type == PT_LOAD && address - part->p_vaddr < part->p_memsz)
			return !(part->p_flags & PF_W);
	}
	return false;
}

static void read_settings(void)
{
	const char *path = regions_variable(REGIONS_DIR_VARIABLE);
	const char *events = regions_variable(REGIONS_EVENTS_VARIABLE);
	const char *run = regions_variable(REGIONS_RUN_VARIABLE);

	if (!path && !events)
		return;
	path = path ?: REGIONS_DEFAULT_DIR;
	dl_iterate_phdr(note_first_object, NULL);

	/* The command makes its own folder. If that isn't here, the command would never read ours. */
	folder = run ? regions_find_folder(path) : regions_make_folder(path);
	if (folder)
		event_list = strdup(events ?: REGIONS_DEFAULT_EVENTS);
	if (event_list)
		process = map_process();
	if (process)
		make_model(run);
	else
		complain("use the folder", path, errno);
}

/* Returns whether this is the file's first failure. A forked child may count one in it too. */
static bool count_failure(struct regions_header *header)
{
	return !__atomic_fetch_add(&header->failed_threads, 1, __ATOMIC_RELAXED);
}

static void create_file(void)
{
	struct regions_header header = model;
	int ret;

	header.pid = getpid();
	header.flags = last_generation ? REGIONS_FORKED : 0;
	process->generation = ++last_generation;
	ret = pfr_file_create(&process->file, folder, &header);
	if (!ret) {
		nearest_header = process->file.header;
		return;
	}
	complain("write to", folder, -ret);
	if (nearest_header && count_failure(nearest_header))
		snprintf(nearest_header->failure, sizeof(nearest_header->failure),
			 "its child %d cannot write a file: %s", header.pid, strerror(-ret));
}

const volatile uint32_t *pfr_process_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	bool has_file = false;

	PROTECT_CALLER;

	pthread_once(&once, read_settings);
	if (process) {
		pthread_mutex_lock(&process->lock);
		if (!process->generation)
			create_file();
		has_file = process->file.header;
		pthread_mutex_unlock(&process->lock);
	}
	if (has_file)
		return &process->generation;
	__atomic_store_n(&pfr_enabled, false, __ATOMIC_RELAXED);
	return NULL;
}

const char *pfr_process_events(void)
{
	return event_list;
}

void pfr_process_fail(const char *format, ...)
{
	struct regions_header *header;
	va_list args;

	PROTECT_CALLER;

	pthread_mutex_lock(&process->lock);
	header = process->file.header;
	if (count_failure(header)) {
		va_start(args, format);
		vsnprintf(header->failure, sizeof(header->failure), format, args);
		va_end(args);
		/* With no command to report it, a batch job's owner would learn of it too late. */
		if (!*header->run)
			dprintf(STDERR_FILENO,
				"perfctr: a thread of %s doesn't count its regions: %s\n",
				header->program, header->failure);
	}
	pthread_mutex_unlock(&process->lock);
}

/* The first thread's events become the file's. Returns 0 or an errno. */
static int add_events(const struct perfctr_events *events)
{
	for (unsigned int i = process->nr_events; i < events->nr; i = ++process->nr_events) {
		struct regions_event head = { { .kind = REGIONS_EVENT }, events->event[i] };

		process->events[i] = pfr_file_append(&process->file, &head, sizeof(head),
						     sizeof(head), events->name[i]);
		if (!process->events[i])
			return errno;
	}
	return 0;
}

static bool are_the_files_events(const struct perfctr_events *events)
{
	for (unsigned int i = 0; i < events->nr; i++)
		if (memcmp(&process->events[i]->event, &events->event[i], sizeof(*events->event)))
			return false;
	return true;
}

struct regions_thread *pfr_process_add_thread(const struct perfctr_events *events)
{
	struct regions_thread head = { .record.kind = REGIONS_THREAD, .tid = syscall(SYS_gettid) };
	struct regions_thread *thread = NULL;
	int error;

	pthread_mutex_lock(&process->lock);
	error = add_events(events);
	if (!error && are_the_files_events(events)) {
		head.number = process->nr_threads;
		thread = pfr_file_append(&process->file, &head, sizeof(head),
					 sizeof(head) + events->nr * sizeof(uint64_t), "");
		error = errno;
		process->nr_threads += !!thread;
	}
	pthread_mutex_unlock(&process->lock);

	if (!thread && error)
		pfr_process_fail("cannot add to %s: %s", process->file.path, strerror(error));
	else if (!thread)
		pfr_process_fail("its right to count kernel mode differs from the first thread's");
	return thread;
}

struct regions_region *pfr_process_add_region(const struct regions_thread *thread,
					      unsigned int nr_events, const char *name)
{
	struct regions_region head = { .record.kind = REGIONS_REGION, .thread = thread->number };
	struct regions_region *region;
	int error;

	pthread_mutex_lock(&process->lock);
	region = pfr_file_append(&process->file, &head, sizeof(head),
				 regions_name_offset(nr_events), name);
	error = errno;
	pthread_mutex_unlock(&process->lock);
	if (!region)
		pfr_process_fail("cannot add to %s: %s", process->file.path, strerror(error));
	return region;
}

/* The interrupted call may hold the lock. Any mapping of the header will do. */
void pfr_process_note_dropped_call(void)
{
	__atomic_fetch_add(&process->file.header->dropped_calls, 1, __ATOMIC_RELAXED);
}

/* This takes no lock either, since a signal handler may call exit(). */
void pfr_process_note_exit(void)
{
	PROTECT_CALLER;

	if (!process || !process->file.header)
		return;
	process->file.header->flags |= REGIONS_EXITED;
	pfr_file_publish(&process->file);
}
