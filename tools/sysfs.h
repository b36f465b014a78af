/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads sysfs. As in perf, $SYSFS_PATH may name a tree to read in place of /sys. */
#ifndef SYSFS_H
#define SYSFS_H

#include "tool.h"

#define MAX_CPUS 8192 /* the most that x86 Linux can be built for */
#define SYSFS_FORMAT __attribute__((format(printf, 1, 2)))

/* A path is relative to /sys, and is given as to printf. */

/* The file's first line, trimmed, for the caller to free. NULL if it can't be read. */
char *sysfs_text(const char *format, ...) SYSFS_FORMAT;

/* The number in the file, or -1. */
long sysfs_number(const char *format, ...) SYSFS_FORMAT;

/* The names in a folder, in natural order. There are none if the folder is missing. */
struct word_list {
	char **word;
	unsigned int nr;
};

struct word_list sysfs_names(const char *format, ...) SYSFS_FORMAT;
void word_list_add(struct word_list *list, const char *word);
void word_list_free(struct word_list *list);

struct cpu_mask {
	bool has[MAX_CPUS];
	int end; /* above the highest CPU */
};

#define for_each_cpu(cpu, mask)                     \
	for (int cpu = 0; cpu < (mask)->end; cpu++) \
		if ((mask)->has[cpu])

/* Takes a list such as "0,2-5". Returns false if it is none. */
bool cpu_mask_parse(struct cpu_mask *mask, const char *list);

/* The CPUs of `list` that are online, or with NULL all that are. Exits if the list is wrong. */
void cpu_mask_online(struct cpu_mask *mask, const char *list);

#endif
