// SPDX-License-Identifier: LGPL-2.1-or-later
/* Tries each kind of name in turn, the cheapest first, and explains one that is of no kind. */
#include <errno.h>
#include <string.h>

#include "builtin/search.h"
#include "modifiers.h"
#include "nearest.h"
#include "resolve.h"
#include "select_word.h"
#include "vendor.h"

#define HOW_TO_IMPORT \
	"For all the vendor's names, run 'perfctr import DIR' on Intel's perfmon repository or on Linux's source"

#ifdef HAVE_LIBPFM
#define WITHOUT_LIBPFM ""
#else
#define WITHOUT_LIBPFM ", which are few since this build has no libpfm4"
#endif

static bool find_raw(struct span name, struct perfctr_event *event)
{
	__u64 select;

	if (!span_starts(name, (struct span)SPAN("r")) ||
	    !pfc_span_to_number(span_from(name, 1), 16, &select))
		return false;
	/* Other tools print the word with its mode, interrupt and enable bits. perf ignores them. */
	select &= ~SELECT_CONTROL;
	event->type = PERFCTR_TYPE_RAW;
	event->code[0].config = select;
	return true;
}

struct suggestion {
	struct nearest nearest;
	const struct cpu_type *type;
};

/* A name is suggested only if it parses. Some of libpfm4's need a unit mask, or are refused. */
static void consider_name(struct suggestion *suggestion, const char *name)
{
	struct perfctr_event event = {};
	struct parser trial = { .named_type = suggestion->type, .text = name, .event = &event };

	if (pfc_nearest_improves(&suggestion->nearest, name) &&
	    (pfc_symbol_find(span_of(name), &event) || !pfc_vendor_find(&trial, span_of(name))))
		pfc_nearest_consider(&suggestion->nearest, name);
}

static int consider_symbol(const struct symbol *symbol, void *suggestion)
{
	consider_name(suggestion, symbol->name);
	if (symbol->alias)
		consider_name(suggestion, symbol->alias);
	return 0;
}

/* Whether the name stands before terms, where it may be meant as a PMU such as perf's power/. */
static bool is_head(const struct parser *parser, struct span name)
{
	return name.text == parser->text && name.text[name.length] == '/';
}

/*
 * Whether only modifiers can follow the name. That holds for perf's names, except for a cache's name
 * alone, such as L1D or ITLB, which is also how some of the vendors' names begin.
 */
static bool takes_no_unit_mask(struct span name)
{
	struct perfctr_event event;

	if (pfc_symbol_find(name, &event))
		return event.type != PERFCTR_TYPE_CACHE || span_has(name, '-');
	return find_raw(name, &event);
}

static bool is_on_another_core_type(const struct parser *parser, struct span name)
{
	struct perfctr_event event = {};
	struct parser trial = { .named_type = parser->named_type,
				.text = parser->text,
				.event = &event };

	return parser->only_cores && !pfc_vendor_find(&trial, name);
}

/* Leaves suggestion->nearest.name empty if no name is near. */
static void suggest_name(const struct parser *parser, struct span typed,
			 struct suggestion *suggestion)
{
	const struct cpu_type *type = parser_cpu(parser);
	__u32 cores = pfc_cpu_cores(type);

	suggestion->type = type;
	pfc_nearest_init(&suggestion->nearest, typed);
	/* The search is slow, so skip it if nobody will read the message. */
	if (!parser->error)
		return;
	if (is_head(parser, typed)) {
		pfc_nearest_consider(&suggestion->nearest, "cpu");
		for_each_core(core, cores == 1 ? 0 : cores)
			pfc_nearest_consider(&suggestion->nearest, pfc_core_pmu_name(core));
	}
	pfc_symbol_each(consider_symbol, suggestion);
	pfc_vendor_each(type, consider_symbol, suggestion, NULL);
}

static bool looks_like_a_vendors(struct span name)
{
	return span_has(name, '.') || span_has(name, '_');
}

static int fail_unknown_name(const struct parser *parser, struct span name)
{
	struct span after_colon = name, before_colon = span_take(&after_colon, ":");
	struct suggestion suggestion;
	bool may_import;

	if (span_has(name, ':') && takes_no_unit_mask(before_colon))
		return pfc_modifiers_fail(parser, after_colon);
	if (span_has(name, ' '))
		return pfc_parse_fail(parser, ENOENT,
				      "unknown event '%.*s': put a comma between two events",
				      SPAN_ARGS(name));
	if (is_on_another_core_type(parser, name))
		return pfc_parse_fail(parser, EOPNOTSUPP,
				      "'%s' asks for an event of another core type: write cpu/.../",
				      parser->text);

	suggest_name(parser, name, &suggestion);
	may_import = parser->error && !pfc_vendor_has_imports(suggestion.type) &&
		     !pfc_builtin_has_names(suggestion.type->tables[PERFCTR_CORE_MAIN]);
	if (*suggestion.nearest.name)
		return pfc_parse_fail(parser, ENOENT, "unknown event '%.*s': did you mean '%s'?%s",
				      SPAN_ARGS(name), suggestion.nearest.name,
				      may_import && looks_like_a_vendors(name) ? " " HOW_TO_IMPORT :
										 "");
	if (is_head(parser, name))
		return pfc_parse_fail(
			parser, ENOENT,
			"unknown event or PMU '%.*s': only the core's PMU, cpu/.../, is supported",
			SPAN_ARGS(name));
	return pfc_parse_fail(parser, ENOENT,
			      "unknown event '%.*s': 'perfctr list' shows the names%s",
			      SPAN_ARGS(name), may_import ? WITHOUT_LIBPFM ". " HOW_TO_IMPORT : "");
}

int pfc_name_resolve(struct parser *parser, struct span name)
{
	int err;

	if (find_raw(name, parser->event) || pfc_symbol_find(name, parser->event))
		return 0;
	if (!name.length)
		return pfc_parse_fail(parser, EINVAL, "'%s' lacks an event's name", parser->text);
	err = pfc_vendor_find(parser, name);
	/* A trial, whose message nobody reads, is not worth the program's search. */
	if (err == -ENOENT && parser->error && looks_like_a_vendors(name))
		err = pfc_vendor_ask_program(parser, name);
	return err == -ENOENT ? fail_unknown_name(parser, name) : err;
}
