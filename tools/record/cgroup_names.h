/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The records that give each cgroup's id its name. A new cgroup has a higher id than all before it,
 * so one number, `*named`, says which of them the file has.
 */
#ifndef CGROUP_NAMES_H
#define CGROUP_NAMES_H

#include "perf_format.h"

void describe_all_cgroups(const struct record_sink *sink, uint64_t *named);

/* For an id from a sample. If the file lacks it, this sends it and the older ones that it lacks. */
void describe_cgroups_up_to(const struct record_sink *sink, uint64_t *named, uint64_t id);

#endif
