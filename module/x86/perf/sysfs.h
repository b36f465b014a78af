/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_SYSFS_H
#define PERFCTR_X86_PERF_SYSFS_H

/* The type of one of perf's PMUs, or a negative errno. It sleeps. */
int perf_type_by_name(const char *name);

#endif
