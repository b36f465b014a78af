/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of `perfctr stat`: options.c, combine.c and help.c. */
#ifndef STAT_OPTIONS_H
#define STAT_OPTIONS_H

#include "target.h"

enum format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON
};
enum grouping {
	BY_NOTHING,
	BY_CPU,
	BY_THREAD,
	BY_CORE_TYPE,
	/* The rest are places, each of which holds some CPUs. */
	BY_CORE,
	BY_CLUSTER,
	BY_CACHE,
	BY_DIE,
	BY_SOCKET,
	BY_NODE
};

static inline bool is_by_place(enum grouping grouping)
{
	return grouping >= BY_CORE;
}

static inline bool splits_cpus(enum grouping grouping)
{
	return grouping == BY_CPU || is_by_place(grouping);
}

/* One -G. Its names go to the events of the lists before it. */
struct cgroup_flag {
	const char *names;
	unsigned int nr_lists;
};

struct stat_options {
	struct target target;
	struct cgroup_flag *cgroup_flags;
	unsigned int nr_cgroup_flags;
	char *each_cgroup; /* the arguments of --for-each-cgroup, or NULL */

	/* Which events */
	const char **lists; /* the argument of each -e */
	unsigned int nr_lists;
	unsigned int detail;	    /* the number of -d */
	char *metrics;		    /* the arguments of -M, or NULL */
	unsigned int topdown_level; /* 0 unless --td-level gives it */
	const char *pmu_filter;	    /* from --cputype or --pmu-filter, or NULL */
	bool topdown, no_events, all_user, all_kernel, one_group, metrics_ungrouped;
	bool passes, multiplex, strict;

	/* When; a time or a count of 0 is unused */
	unsigned int repeats; /* 0 goes on until Ctrl-C */
	unsigned int interval_count;
	uint64_t interval_ns, delay_ns, timeout_ns;
	const char *control, *pre, *post;
	bool sync;

	/* Which lines */
	enum grouping grouping;
	unsigned int cache_level; /* of --per-cache; 0 is the last */
	bool no_merge, percore_on_each_cpu;
	bool unmerged; /* each PMU of a kind has its own line */
	bool metric_only, hide_zeros, summary, table_of_runs;

	/* How they look, and where they go */
	enum format format;
	const char *separator, *output;
	int log_fd; /* 0 if unused */
	bool append, no_scale, plain_numbers, no_csv_summary, clear_screen, verbose, quiet;

	bool no_effect; /* set by the flags that change nothing */
};

struct plan;

/* Exits after --help or a mistake. */
void stat_parse_options(struct stat_options *options, int argc, char **argv);
void stat_print_help(void);

/* The end of stat_parse_options(). `rest` is what follows the flags. */
void stat_check_options(struct stat_options *options, char **rest);

/* Settles and checks what depends on the events, such as whether -a is implied. */
void stat_settle_target(struct stat_options *options, const struct plan *plan);

#endif
