/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What `perfctr record` and `perfctr mem record` share. */
#ifndef RECORD_H
#define RECORD_H

#include "sysfs.h"
#include "target.h"

enum unwinding {
	UNWIND_NONE,
	UNWIND_FRAME_POINTERS,
	UNWIND_DWARF,
};

struct call_graph {
	enum unwinding unwinding;
	uint32_t stack_size, max_frames; /* 0 for the defaults */
};

/* The kinds of --synth: what exists before the recording, and is to be described all the same. */
#define SYNTH_TASKS (1U << 0)
#define SYNTH_MAPPINGS (1U << 1)
#define SYNTH_CGROUPS (1U << 2)
#define SYNTH_ALL (SYNTH_TASKS | SYNTH_MAPPINGS | SYNTH_CGROUPS)

#define MAX_FREQUENCY UINT64_MAX

/* When to begin the next file. With neither a size nor a time, it is at SIGUSR2. */
struct switch_output {
	bool enabled;
	uint64_t size, interval_ns;
	unsigned int max_files; /* 0 keeps all */
};

/* The times after the start at which sampling goes on and off, by turns. */
struct delay {
	uint64_t *ns;
	unsigned int nr;
};

/* A command line. request_init() sets the defaults. */
struct record_request {
	struct target target;
	const char *user;	  /* of -u */
	struct word_list cgroups; /* of each event from the first; "" is none */
	bool one_cgroup_for_all;  /* if there is only one, it also applies to later events */

	char *events;
	uint64_t period, frequency;
	bool strict_frequency, no_samples, one_group, all_user, all_kernel;

	struct call_graph call_graph;
	bool kernel_chains_only, user_chains_only;
	bool addresses, data_sources, weights, thread_counts;
	uint64_t user_regs; /* a part of PERFCTR_USER_REGS */
	clockid_t clock;

	bool data_maps, no_data_maps, switches, latency, namespaces, all_cgroups, no_bpf;
	unsigned int synth;
	bool tail_synthesize;
	bool no_build_ids, no_cache, cache_all, no_ids_in_mappings;

	struct delay delay;
	const char *control;

	const char *path;
	unsigned int pages; /* in each ring, or 0 for the default */
	int compression;    /* zstd's level, or 0 */
	int priority;	    /* of SCHED_FIFO, or 0 */
	uint64_t max_size;
	struct switch_output switch_output;
	bool timestamp_name, overwrite, no_buffering, per_thread;
	bool quiet, verbose, dry_run;
	bool no_effect;

	const char *viewer; /* the command that shows the file */

	/* If set, it may answer a refusal with other events to try, and tells the user so. */
	const char *(*fall_back)(const struct record_request *request,
				 const struct perfctr_refusal *refusal);
};

/* A warning that -q silences. */
#define notice(request, ...) ((request)->quiet ? (void)0 : warnx(__VA_ARGS__))

/* Makes the recording and returns the status to exit with. */
int make_recording(const struct record_request *request);

#endif
