// SPDX-License-Identifier: LGPL-2.1-or-later
/* The vendors' names for events: those in our own tables, then those that libpfm4 knows. */
#include <errno.h>
#include <string.h>

#include "names.h"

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

static int table_each(const struct event_table *table, symbol_visitor visit, void *context)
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

static char fold(char c)
{
	return c == ':' ? '.' : ascii_lower(c);
}

static int encode_if_named(const struct symbol *symbol, void *context)
{
	struct search *search = context;

	if (strlen(symbol->name) != search->name.length)
		return 0;
	for (size_t i = 0; i < search->name.length; i++)
		if (fold(symbol->name[i]) != fold(search->name.text[i]))
			return 0;
	search->code = symbol->code;
	return pfc_table_encode(search->table, symbol->type, &search->code);
}

static bool find_in_table(const struct event_table *table, struct span name,
			  struct perfctr_code *code)
{
	struct search search = { .table = table, .name = name };

	if (!table_each(table, encode_if_named, &search))
		return false;
	*code = search.code;
	return true;
}

/* libpfm4 takes modes among the unit masks too, as in UOPS_ISSUED:ANY:u:c=1. */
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
	__u32 found = 0;

	for_each_core(core, parser->only_cores ?: pfc_cpu_cores(type)) {
		struct perfctr_code code;

		if (!find_in_table(type->tables[core], name, &code) &&
		    pfc_libpfm_encode(type, core, name, &code, &problem))
			continue;
		take_modes(event, &code);
		event->code[core] = code;
		found |= 1U << core;
	}
	if (!found && problem)
		return pfc_parse_fail(parser, EINVAL, "libpfm4 can't encode '%.*s': %s",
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
		stop = stop ?: table_each(type->tables[core], visit, context);
	return stop;
}
