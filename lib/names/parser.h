/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The event being parsed, and how a part of the parser refuses it. */
#ifndef PERFCTR_NAMES_PARSER_H
#define PERFCTR_NAMES_PARSER_H

#include "cpu_type.h"
#include "error.h"
#include "span.h"

struct parser {
	struct perfctr_error *error;	   /* NULL if nobody will read the message */
	const struct cpu_type *named_type; /* NULL for this machine's */
	int index;			   /* of the event in its list, or -1 */
	const char *text;		   /* the whole event, for messages */
	struct perfctr_event *event;	   /* the result */
	__u32 only_cores;	 /* the core type that cpu_core/ or the like chose, or 0 */
	struct span own_name;	 /* the value of a name= term */
	__u32 barred_if_precise; /* what event->barred gains if the event turns out to be precise */
};

/* Only names that depend on the CPU call this, so that the others run no CPUID. */
static inline const struct cpu_type *parser_cpu(const struct parser *parser)
{
	return parser->named_type ?: pfc_cpu_type(NULL, NULL);
}

/* As pfc_fail(), and adds the event's index and the reason that goes with `code`. */
int pfc_parse_fail(const struct parser *parser, int code, const char *format, ...) PRINTF_LIKE(3, 4)
	__attribute__((cold));

#endif
