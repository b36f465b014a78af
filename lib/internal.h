/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the library's files share. Hidden names still meet a program's own when it links
 * libperfctr.a, hence their prefix.
 */
#ifndef PERFCTR_INTERNAL_H
#define PERFCTR_INTERNAL_H

#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>

#include "error.h"

/* Only perfctr_configure() and perfctr_close() write to it. */
struct perfctr {
	const struct perfctr_state *state; /* first, for the inline read; never NULL */
	int fd;
	unsigned int nr_rings;
	struct perfctr_events *events;
	struct perfctr_options options; /* as configured, but with cpus NULL */
	cpu_set_t *cpus;		/* the parsed list, or NULL for every CPU */
	size_t cpus_size;
};

/*
 * Gives a negative errno and leaves errno alone, as a signal handler needs. Start, stop and read
 * count their own way in and out, so libc's wrapper would show in the caller's values.
 */
static inline int pfc_ioctl(int fd, unsigned long request, void *argument)
{
	long result = SYS_ioctl;

	asm volatile("syscall"
		     : "+a"(result)
		     : "D"(fd), "S"(request), "d"(argument)
		     : "rcx", "r11", "memory");
	return result;
}

/* a - b, but not below zero. */
static inline uint64_t pfc_excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* owner.c */

/* A zeroed set that nobody owns, with its owner word behind it; or NULL, with errno set. */
struct perfctr *pfc_alloc_set(void);
void pfc_free_set(struct perfctr *set);

/* Lets the calling thread use RDPMC, or no thread. */
void pfc_set_owner(struct perfctr *set, bool caller);

/* In a forked child, whose sets are still its parent's. */
bool pfc_set_is_forked(const struct perfctr *set);

static inline volatile uint64_t *pfc_owner_word(const struct perfctr *set)
{
	return (uint64_t *)((uintptr_t)set + PERFCTR_OWNER_OFFSET);
}

/* device.c */

/* What can be told about a device that won't open. */
struct device_facts {
	bool loaded, installed, needs_signature, open_to_a_group;
};

int pfc_open_device(struct perfctr_error *error);
int pfc_explain_device(int code, const struct device_facts *facts, struct perfctr_error *error);

/* Reads the first line of a small file, without its newline. Gives "" if there is none. */
char *pfc_read_line(const char *path, char *line, size_t size);

/* explain.c */

/* Returns -code. `events` may be NULL. */
int pfc_explain_refusal(int code, const struct perfctr_config *config,
			const struct perfctr_events *events, struct perfctr_error *error);

/* cpus.c: parses a list such as "0,2-5" into a mask for free(). */
int pfc_parse_cpus(const char *list, cpu_set_t **mask, size_t *size, struct perfctr_error *error);

#endif
