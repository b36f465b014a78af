// SPDX-License-Identifier: LGPL-2.1-or-later
/* Tries each kind of name in turn, the cheapest first, and explains one that is of no kind. */
#include <errno.h>
#include <string.h>

#include "names.h"

#ifdef HAVE_LIBPFM
#define WITHOUT_LIBPFM ""
#else
#define WITHOUT_LIBPFM ", which are few since this build has no libpfm4"
#endif

bool pfc_span_to_number(struct span digits, unsigned int base, __u64 *number)
{
	if (span_starts(digits, (struct span)SPAN("0x"))) {
		digits = span_from(digits, 2);
		base = 16;
	}
	*number = 0;
	for (size_t i = 0; i < digits.length; i++) {
		char c = ascii_lower(digits.text[i]);
		unsigned int digit = c >= 'a' ? c - 'a' + 10 : c <= '9' ? c - '0' : -1;

		if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return false;
	}
	return digits.length;
}

static bool find_raw(struct span name, struct perfctr_event *event)
{
	__u64 select;

	if (!span_starts(name, (struct span)SPAN("r")) ||
	    !pfc_span_to_number(span_from(name, 1), 16, &select))
		return false;
	/* As libpfm4's tools print it, and as perf takes it. */
	if ((select & SELECT_CONTROL) == SELECT_CONTROL)
		select &= ~SELECT_CONTROL;
	event->type = PERFCTR_TYPE_RAW;
	event->code[0].config = select;
	return true;
}

static int consider_symbol(const struct symbol *symbol, void *nearest)
{
	pfc_nearest_consider(nearest, symbol->name);
	if (symbol->alias)
		pfc_nearest_consider(nearest, symbol->alias);
	return 0;
}

/* What comes before the terms may have been meant as a PMU, such as perf's power/ or msr/. */
static bool is_head(const struct parser *parser, struct span name)
{
	return name.text == parser->text && name.text[name.length] == '/';
}

/* A cache's name alone, such as L1D or ITLB, is also how some of the vendors' names begin. */
static bool takes_no_unit_mask(struct span name)
{
	struct perfctr_event event;

	if (pfc_symbol_find(name, &event))
		return event.type != PERFCTR_TYPE_CACHE || memchr(name.text, '-', name.length);
	return find_raw(name, &event);
}

static int fail_unknown(const struct parser *parser, struct span name)
{
	const char *colon = memchr(name.text, ':', name.length);
	struct span first = { name.text, colon ? colon - name.text : 0 };
	struct nearest nearest;

	/* Finding the nearest name takes a walk over all of them. */
	if (!parser->error)
		return -ENOENT;
	if (takes_no_unit_mask(first))
		return pfc_modifiers_fail(parser, span_from(name, first.length + 1));
	if (memchr(name.text, ' ', name.length))
		return pfc_parse_fail(parser, ENOENT,
				      "unknown event '%.*s': put a comma between two events",
				      SPAN_ARGS(name));

	pfc_nearest_init(&nearest, name);
	if (is_head(parser, name)) {
		pfc_nearest_consider(&nearest, "cpu");
		pfc_nearest_consider(&nearest, "cpu_core");
		pfc_nearest_consider(&nearest, "cpu_atom");
	}
	pfc_symbol_each(consider_symbol, &nearest);
	pfc_vendor_each(parser_cpu(parser), consider_symbol, &nearest);
	if (*nearest.name && !nearest.distance && parser->only_cores)
		return pfc_parse_fail(parser, EOPNOTSUPP,
				      "'%s' asks for an event of another core type", parser->text);
	if (*nearest.name)
		return pfc_parse_fail(parser, ENOENT, "unknown event '%.*s': did you mean '%s'?",
				      SPAN_ARGS(name), nearest.name);
	if (is_head(parser, name))
		return pfc_parse_fail(
			parser, ENOENT,
			"unknown event or PMU '%.*s': the PMUs are cpu, cpu_core and cpu_atom",
			SPAN_ARGS(name));
	return pfc_parse_fail(parser, ENOENT,
			      "unknown event '%.*s': 'perfctr list' shows the names" WITHOUT_LIBPFM,
			      SPAN_ARGS(name));
}

int pfc_name_resolve(struct parser *parser, struct span name)
{
	int err;

	if (find_raw(name, parser->event) || pfc_symbol_find(name, parser->event))
		return 0;
	if (!name.length)
		return pfc_parse_fail(parser, EINVAL, "'%s' lacks an event's name", parser->text);
	err = pfc_vendor_find(parser, name);
	return err == -ENOENT ? fail_unknown(parser, name) : err;
}
