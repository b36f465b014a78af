/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flags that say what to count: -a, -C, -p, -t and -i, or else the command; and --mode. */
#ifndef TARGET_H
#define TARGET_H

#include "tool.h"

/* Start it zeroed. */
struct target {
	enum perfctr_target kind; /* PERFCTR_TARGET_SELF stands for the command */
	char *cpus;		  /* NULL is every CPU */
	pid_t *ids;		  /* each process or thread once */
	unsigned int nr_ids;
	uint32_t mode; /* PERFCTR_SET_DIRECT, PERFCTR_SET_SHARED, or 0 for either */
	bool no_inherit;
	bool overrides_cpus;  /* -p or -t came with -a or -C; target_finish() refuses that */
	bool everyone;	      /* the ids are those of all processes, of which some may be gone */
	bool attaches;	      /* the command's sets are started and stopped while it runs */
	bool starts_disabled; /* counting waits for run_enable() */
	char **command;	      /* or NULL; with -a, -C, -p or -t it only sets how long to count */
};

static inline bool target_starts_on_exec(const struct target *target)
{
	return target->kind == PERFCTR_TARGET_SELF && !target->starts_disabled;
}

#define TARGET_SHORT_OPTIONS "aC:p:t:i"
#define TARGET_OPTION_MODE 0x1ff /* above the numbers of each subcommand's own long options */

/* clang-format off */
#define TARGET_LONG_OPTIONS                    \
	{ "all-cpus", no_argument, NULL, 'a' },  \
	{ "cpu", required_argument, NULL, 'C' }, \
	{ "mode", required_argument, NULL, TARGET_OPTION_MODE }, \
	{ "pid", required_argument, NULL, 'p' }, \
	{ "tid", required_argument, NULL, 't' }, \
	{ "no-inherit", no_argument, NULL, 'i' }
/* clang-format on */

extern const char target_help[];

/* Takes one of getopt's results, or returns false if it is not ours. Exits on a bad argument. */
bool target_option(struct target *target, int option, const char *argument);

/* Takes what follows the options. Exits if that leaves nothing to count. */
void target_finish(struct target *target, char **rest);

/* Turns the target into the processes that exist now: all, or one user's. */
void target_every_process(struct target *target);
void target_processes_of(struct target *target, uid_t owner);

#endif
