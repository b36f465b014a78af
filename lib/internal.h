/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the library's files share. Names that cross files but aren't exported start with pfc_. */
#ifndef PERFCTR_INTERNAL_H
#define PERFCTR_INTERNAL_H

#include <sched.h>
#include <stdbool.h>

#include "arch.h"
#include "error.h"

/* Only perfctr_configure() and perfctr_close() write to a set, so it needs no lock. */
struct perfctr {
	const struct perfctr_state *state; /* first, for the inline read; never NULL */
	int fd;
	unsigned int nr_rings;
	struct perfctr_events *events;
	struct perfctr_options options; /* as configured, but with cpus NULL */
	cpu_set_t *cpus;		/* the parsed list, or NULL for every CPU */
	size_t cpus_size;
};

static inline uint64_t pfc_subtract_or_zero(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static inline bool pfc_counts_cpus(enum perfctr_target target)
{
	return target == PERFCTR_TARGET_CPUS || target == PERFCTR_TARGET_CGROUPS;
}

/* owner.c */

/* Returns a zeroed set with no owner, or NULL with errno set. */
struct perfctr *pfc_alloc_set(void);
void pfc_free_set(struct perfctr *set);

/* Makes the calling thread the set's owner, or with `caller` false leaves the set without one. */
void pfc_set_owner(struct perfctr *set, bool caller);

/* Whether this process got the set through fork, so that it belongs to an ancestor. */
bool pfc_set_is_forked(const struct perfctr *set);

static inline volatile uint64_t *pfc_owner_word(const struct perfctr *set)
{
	return (uint64_t *)((uintptr_t)set + PERFCTR_OWNER_OFFSET);
}

/* Whether the set counts the calling thread and nothing else. Only then is RDPMC right for it. */
static inline bool pfc_caller_owns(const struct perfctr *set)
{
	return *pfc_owner_word(set) + PERFCTR_UNROLLED == perfctr_thread_token;
}

/* device.c */

/* What the machine shows about why the device won't open. */
struct device_facts {
	bool loaded, installed, needs_signature, open_to_a_group;
};

int pfc_open_device(struct perfctr_error *error);
int pfc_explain_device(int code, const struct device_facts *facts, struct perfctr_error *error);

/* Reads the first line of a small file into `line`, without its newline. Gives "" on failure. */
char *pfc_read_line(const char *path, char *line, size_t size);

/* explain.c */

/* Fills in `error` for a CONFIGURE that failed with `code`. Returns -code. `events` may be NULL. */
int pfc_explain_refusal(int code, const struct perfctr_config *config,
			const struct perfctr_events *events, struct perfctr_error *error);

/* cpus.c */

/* Parses a list such as "0,2-5" into a mask, which the caller frees. */
int pfc_parse_cpus(const char *list, cpu_set_t **mask, size_t *size, struct perfctr_error *error);

#endif
