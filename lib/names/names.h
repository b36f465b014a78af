/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the parts of the event parser and of the listing share. */
#ifndef PERFCTR_NAMES_H
#define PERFCTR_NAMES_H

#include "catalog.h"
#include "error.h"

#define MAX_EVENT_TEXT 255
#define MAX_LIST_TEXT 32767
#define MIN_LDLAT 3
#define MAX_LDLAT 65535

/* The bits of a select word that the module sets itself, and that libpfm4's encodings include. */
#define SELECT_USER (1ULL << 16)
#define SELECT_KERNEL (1ULL << 17)
#define SELECT_ENABLE (1ULL << 22)
#define SELECT_CONTROL (SELECT_USER | SELECT_KERNEL | 1ULL << 20 | SELECT_ENABLE)

#define for_each_core(core, mask)                                          \
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) \
		if ((mask) >> core & 1)

/* Not tolower(), whose answer depends on the caller's locale. */
static inline char ascii_lower(char c)
{
	return (unsigned char)(c - 'A') < 26 ? c | 0x20 : c;
}

/* A piece of a longer string. */
struct span {
	const char *text;
	size_t length;
};

/* clang-format off */
#define SPAN(literal) { literal, sizeof(literal) - 1 }
/* clang-format on */
#define SPAN_ARGS(span) (int)(span).length, (span).text

/* `lower` is in lower case. */
static inline bool span_starts(struct span span, struct span lower)
{
	if (span.length < lower.length)
		return false;
	for (size_t i = 0; i < lower.length; i++)
		if (span.text[i] != lower.text[i] && ascii_lower(span.text[i]) != lower.text[i])
			return false;
	return true;
}

static inline bool span_is(struct span span, struct span lower)
{
	return span.length == lower.length && span_starts(span, lower);
}

static inline struct span span_from(struct span span, size_t offset)
{
	return (struct span){ span.text + offset, span.length - offset };
}

/* The event being parsed. */
struct parser {
	struct perfctr_error *error;
	const struct cpu_type *named_type; /* NULL for this machine */
	int index;
	const char *text; /* all of it, for messages */
	struct perfctr_event *event;
	__u32 only_cores;     /* from cpu_core/ and the like, or 0 */
	struct span own_name; /* from a name= term */
};

/* parse_error.c: explains a failure and returns -code. */
int pfc_parse_fail(const struct parser *parser, int code, const char *format, ...) PRINTF_LIKE(3, 4)
	__attribute__((cold));

/* modifiers.c */

#define BOTH_MODES (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL)

/* Both add to *flags. The second takes every trailing ":LETTERS" off a name. */
int pfc_modifiers_parse(const struct parser *parser, struct span letters, __u32 *flags);
int pfc_modifiers_take(const struct parser *parser, struct span *name, __u32 *flags);

/* Explains that `letters` are no modifiers, and returns -EINVAL. */
int pfc_modifiers_fail(const struct parser *parser, struct span letters);

/* `is_open` says that the text ends in a modifier or in '/', so that no ':' is needed. */
void pfc_modifiers_append(char *end, bool is_open, __u32 flags);

/* resolve.c */

/* Fills in the event from a name of any kind. */
int pfc_name_resolve(struct parser *parser, struct span name);

/* A leading "0x" makes the base 16. */
bool pfc_span_to_number(struct span digits, unsigned int base, __u64 *number);

/* terms.c: fills in the event from HEAD/TERMS/. */
int pfc_terms_parse(struct parser *parser, struct span head, struct span terms);

/* symbols.c: the names that mean the same on every CPU */

struct symbol {
	const char *name, *alias, *description;
	__u32 type;
	struct perfctr_code code;
};

static inline bool is_load_event(__u32 type, __u64 config)
{
	return type == PERFCTR_TYPE_MEMORY && config == PERFCTR_MEM_LOADS;
}

bool pfc_symbol_find(struct span name, struct perfctr_event *event);

/* The length of the generic or software name, spelt just as listed, that `text` begins with; or 0. */
size_t pfc_symbol_prefix(struct span text, struct perfctr_event *event);

/* A walk stops at the first visit that doesn't return 0, and returns what that did. */
typedef int (*symbol_visitor)(const struct symbol *symbol, void *context);

int pfc_symbol_each(symbol_visitor visit, void *context);

/* cpu_type.c */

/* The type of this name, or this machine's for NULL. Explains a failure. */
const struct cpu_type *pfc_cpu_type(const char *name, struct perfctr_error *error);

/* Bit per core type that it has. */
__u32 pfc_cpu_cores(const struct cpu_type *type);

/* The raw code of a generic, cache, memory or top-down event; false if the model lacks it. */
bool pfc_table_encode(const struct event_table *table, __u32 type, struct perfctr_code *code);

/* Only names that depend on the CPU call this, so that the others run no CPUID. */
static inline const struct cpu_type *parser_cpu(const struct parser *parser)
{
	return parser->named_type ?: pfc_cpu_type(NULL, NULL);
}

/* vendor.c: the vendors' names */

/* 0, -ENOENT with no message if no such event is known, or another errno with one. */
int pfc_vendor_find(struct parser *parser, struct span name);

/* Only the name and the description are of use. A name may come more than once. */
int pfc_vendor_each(const struct cpu_type *type, symbol_visitor visit, void *context);

/* libpfm.c; without libpfm4 they know no event */

/* As pfc_vendor_find(), for one core type. The select word keeps its SELECT_CONTROL bits. */
int pfc_libpfm_encode(const struct cpu_type *type, unsigned int core, struct span name,
		      struct perfctr_code *code, const char **problem);
int pfc_libpfm_each(const struct cpu_type *type, unsigned int core, symbol_visitor visit,
		    void *context);

/* nearest.c */

struct nearest {
	struct span typed;
	unsigned int distance;
	char name[MAX_EVENT_TEXT + 1]; /* empty while nothing is near enough */
};

void pfc_nearest_init(struct nearest *nearest, struct span typed);
void pfc_nearest_consider(struct nearest *nearest, const char *name);

#endif
