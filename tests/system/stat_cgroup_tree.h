/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups with known loops in them, for the tests of `perfctr stat` and `perfctr export`. */
#ifndef STAT_CGROUP_TREE_H
#define STAT_CGROUP_TREE_H

#include "loop_in_cgroup.h"
#include "stat_helpers.h"

/* The cgroup that holds the tests' own. The names below are paths from it. */
#define TREE "pfc"
#define TREE_FOLDER "/sys/fs/cgroup/" TREE
#define LOOPS(n) ((uint64_t)(n)*CGROUP_LOOP_INSTRUCTIONS)

/* Makes the cgroups of a list with spaces, until the test ends. Skips it outside the rig. */
void tree_make(const char *names);

void tree_add(const char *name);
void tree_remove(const char *name);

/* Executes LOOPS(loops) user instructions in the cgroup, on the caller's CPUs. */
void tree_run(const char *name, int loops);

/* A shell's command that executes LOOPS(1) there. */
char *tree_script(const char *name);

#endif
