/* SPDX-License-Identifier: GPL-2.0 */
/* The user instructions and branches of loop_in_cgroup in its cgroup. */
#ifndef LOOP_IN_CGROUP_H
#define LOOP_IN_CGROUP_H

#define CGROUP_LOOP_INSTRUCTIONS 100000 /* for each word of its command line */
#define CGROUP_LOOP_BRANCHES(words) ((words)*CGROUP_LOOP_INSTRUCTIONS / 2 - 2)

#endif
