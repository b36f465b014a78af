// SPDX-License-Identifier: LGPL-2.1-or-later
/* The vendors' names for events: those in our own tables, then those that libpfm4 knows. */
#include <errno.h>
#include <string.h>

#include "corrections.h"
#include "libpfm.h"
#include "modifiers.h"
#include "select_word.h"
#include "vendor.h"
#include "vendor_name.h"

/* Intel's names for its fixed counters, which libpfm4 lacks on most models. */
static const struct symbol fixed_counters[] = {
	{ "INST_RETIRED.ANY", .description = "The same as instructions",
	  .code.config = PERFCTR_INSTRUCTIONS },
	{ "CPU_CLK_UNHALTED.THREAD", .description = "The same as cycles",
	  .code.config = PERFCTR_CYCLES },
	{ "CPU_CLK_UNHALTED.CORE", .description = "The same as cycles",
	  .code.config = PERFCTR_CYCLES },
	{ "CPU_CLK_UNHALTED.REF_TSC", .description = "The same as ref-cycles",
	  .code.config = PERFCTR_REF_CYCLES },
};

/* A walk over the names that one table has. */
struct table_walk {
	const struct event_table *table;
	symbol_visitor visit;
	void *context;
};

static int visit_as_vendor(const struct symbol *portable, void *context)
{
	const struct table_walk *walk = context;
	struct symbol symbol = *portable;

	symbol.name = event_table_vendor_name(walk->table, symbol.type, symbol.code.config);
	symbol.alias = NULL;
	return symbol.name ? walk->visit(&symbol, walk->context) : 0;
}

static int each_table_name(const struct event_table *table, symbol_visitor visit, void *context)
{
	struct table_walk walk = { table, visit, context };
	int stop = pfc_symbol_each(visit_as_vendor, &walk);
	struct core_pmu pmu;

	event_table_typical_pmu(table, &pmu);
	if (!pmu.arch_events)
		return stop;
	for (size_t i = 0; i < ARRAY_SIZE(fixed_counters) && !stop; i++)
		stop = visit(&fixed_counters[i], context);
	return stop;
}

struct search {
	const struct event_table *table;
	struct span name;
	struct perfctr_code code;
};

static int encode_if_named(const struct symbol *symbol, void *context)
{
	struct search *search = context;

	if (!pfc_vendor_names_equal(span_of(symbol->name), search->name))
		return 0;
	search->code = symbol->code;
	return pfc_table_encode(search->table, symbol->type, &search->code);
}

static bool find_in_table(const struct event_table *table, struct span name,
			  struct perfctr_code *code)
{
	struct search search = { .table = table, .name = name };

	if (!each_table_name(table, encode_if_named, &search))
		return false;
	*code = search.code;
	return true;
}

/*
 * Replaces libpfm4's encoding with that of our own table or of a correction, if either has the name.
 * What the name's attributes have set stays. Returns false if the name is refused.
 */
static bool correct_encoding(const struct event_table *table, struct span text,
			     struct perfctr_code *code)
{
	__u64 fields = SELECT_EVENT | SELECT_UMASK | SELECT_EDGE | SELECT_INVERT | SELECT_CMASK;
	struct perfctr_code right;
	struct vendor_name name;
	enum verdict verdict = VERDICT_CORRECTED;

	pfc_vendor_name_split(text, &name);
	if (!find_in_table(table, span_of(name.plain), &right))
		verdict = pfc_correction_find(table, span_of(name.plain), code->config, &right);
	if (verdict != VERDICT_CORRECTED)
		return verdict == VERDICT_UNCHANGED;

	fields &= ~name.attribute_fields;
	code->config = (code->config & ~fields) | (right.config & fields);
	if (!name.attribute_sets_extra)
		code->extra = right.extra;
	return true;
}

static bool is_unit_mask(const struct cpu_type *type, struct span event, struct span part)
{
	for_each_core(core, pfc_cpu_cores(type))
		if (pfc_libpfm_has_unit_mask(type, core, event, part))
			return true;
	return false;
}

/*
 * libpfm4 would read some of perf's modifiers as its own attributes (e as edge, I as invert, G as
 * guest) or as unit masks (S, I, RS). So letters after a colon that perf would take for modifiers
 * are refused, but for two forms that only libpfm4 has:
 *
 *	RESOURCE_STALLS:RS	a unit mask of the event, in a name with no dot
 *	UOPS_ISSUED:ANY:c=1:e	e beside a counter mask
 */
static int refuse_perf_modifiers(const struct parser *parser, struct span text)
{
	struct span rest = pfc_vendor_name_skip_pmu(text);
	struct span event = span_take(&rest, ":");

	while (rest.length) {
		struct span part = span_take(&rest, ":");
		struct vendor_name name;

		if (!pfc_modifiers_need_perf(part))
			continue;
		pfc_vendor_name_split(text, &name);
		if (span_is(part, (struct span)SPAN("e")) && name.attribute_fields & SELECT_CMASK)
			continue;
		if (span_has(text, '.') || !is_unit_mask(parser_cpu(parser), event, part))
			return pfc_modifiers_fail(parser, part);
	}
	return 0;
}

/* Moves a mode that libpfm4 found among the unit masks, as in UOPS_ISSUED:ANY:u:c=1, to the flags. */
static void take_modes(struct perfctr_event *event, struct perfctr_code *code)
{
	if ((code->config & (SELECT_USER | SELECT_KERNEL)) == SELECT_USER)
		event->flags |= PERFCTR_EVENT_USER;
	if ((code->config & (SELECT_USER | SELECT_KERNEL)) == SELECT_KERNEL)
		event->flags |= PERFCTR_EVENT_KERNEL;
	code->config &= ~SELECT_CONTROL;
}

int pfc_vendor_find(struct parser *parser, struct span name)
{
	const struct cpu_type *type = parser_cpu(parser);
	struct perfctr_event *event = parser->event;
	const char *problem = NULL;
	bool is_refused = false;
	__u32 found = 0;
	int err = refuse_perf_modifiers(parser, name);

	if (err)
		return err;
	for_each_core(core, parser->only_cores ?: pfc_cpu_cores(type)) {
		struct perfctr_code code;

		if (!find_in_table(type->tables[core], name, &code)) {
			if (pfc_libpfm_encode(type, core, name, &code, &problem))
				continue;
			is_refused |= !correct_encoding(type->tables[core], name, &code);
		}
		take_modes(event, &code);
		event->code[core] = code;
		found |= 1U << core;
	}
	if (is_refused)
		return pfc_parse_fail(parser, EOPNOTSUPP,
				      "libpfm4 and the vendor disagree on what '%.*s' counts: "
				      "write the event as cpu/event=N,umask=N/",
				      SPAN_ARGS(name));
	if (!found && problem)
		return pfc_parse_fail(
			parser, EINVAL,
			"libpfm4 can't encode '%.*s': %s; 'perfctr list' shows the names",
			SPAN_ARGS(name), problem);
	if (!found)
		return -ENOENT;
	event->type = PERFCTR_TYPE_RAW;
	event->cores = pfc_cpu_cores(type) == 1 ? 0 : found;
	return 0;
}

int pfc_vendor_each(const struct cpu_type *type, symbol_visitor visit, void *context)
{
	int stop = 0;

	/* libpfm4 goes first, since its descriptions say more. */
	for_each_core(core, pfc_cpu_cores(type))
		stop = stop ?: pfc_libpfm_each(type, core, visit, context);
	for_each_core(core, pfc_cpu_cores(type))
		stop = stop ?: each_table_name(type->tables[core], visit, context);
	return stop;
}
