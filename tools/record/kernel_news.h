/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The records that only perf's side of the kernel writes: BPF programs and other generated code, new
 * cgroups, and namespaces. They come through perf's dummy event, which needs no PMU.
 */
#ifndef KERNEL_NEWS_H
#define KERNEL_NEWS_H

#include "perf_format.h"

struct kernel_news;

struct news_wanted {
	bool code, cgroups, namespaces;
	clockid_t clock;
};

/* Returns NULL, with errno set, if the kernel refuses. It asks for CAP_PERFMON. */
struct kernel_news *kernel_news_open(const struct news_wanted *wanted);
void kernel_news_close(struct kernel_news *news);

/* Becomes readable when a ring is half full. */
int kernel_news_fd(const struct kernel_news *news);

/* Returns the number of records that found no room. */
uint64_t kernel_news_drain(struct kernel_news *news, const struct record_sink *sink);

#endif
