// SPDX-License-Identifier: LGPL-2.1-or-later
/* The vendors' names for events: imported ones, our tables' and built-in ones, then libpfm4's. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "builtin/search.h"
#include "corrections.h"
#include "imported.h"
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

/* The imported list of each core type. One that has none has no rows. */
struct lists {
	struct imported core[PERFCTR_MAX_CORE_TYPES];
};

static int find_lists(const struct cpu_type *type, struct lists *lists, struct perfctr_error *error)
{
	int err = 0;

	*lists = (struct lists){};
	for_each_core(core, pfc_cpu_cores(type))
		err = err ?: pfc_imported_list(type, core, TABLE_EVENTS, &lists->core[core], error);
	return err;
}

static bool is_unit_mask(const struct cpu_type *type, const struct lists *lists, struct span event,
			 struct span part)
{
	struct span whole = { event.text, part.text + part.length - event.text };

	for_each_core(core, pfc_cpu_cores(type))
		if (pfc_imported_has(&lists->core[core], whole))
			return true;
	for_each_core(core, pfc_cpu_cores(type))
		if (pfc_builtin_has_unit_mask(type->tables[core], event, part) ||
		    pfc_libpfm_has_unit_mask(type, core, event, part))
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
static int refuse_perf_modifiers(const struct parser *parser, const struct lists *lists,
				 struct span text)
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
		if (span_has(text, '.') || !is_unit_mask(parser_cpu(parser), lists, event, part))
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

/* The search for one name on each core type that the event is for. */
struct lookup {
	struct parser *parser;
	const struct cpu_type *type;
	struct span name;
	__u32 cores, found;
};

static void add_code(struct lookup *lookup, unsigned int core, struct perfctr_code code)
{
	take_modes(lookup->parser->event, &code);
	lookup->parser->event->code[core] = code;
	lookup->found |= 1U << core;
}

static int find_in_lists(struct lookup *lookup, const struct lists *lists)
{
	struct parser *parser = lookup->parser;
	__u32 without_list = 0;

	for_each_core(core, lookup->cores) {
		const struct event_table *table = lookup->type->tables[core];
		struct imported_event listed;

		if (!lists->core[core].source)
			without_list |= 1U << core;
		if (!pfc_imported_find(&lists->core[core], table, lookup->name, &listed))
			continue;
		if (listed.foreign_msr)
			return pfc_parse_fail(
				parser, EOPNOTSUPP,
				"'%.*s' needs MSR %#x, which the module doesn't write for it",
				SPAN_ARGS(lookup->name), listed.foreign_msr);
		/* Our table may know how a general counter counts a fixed one's event. */
		if (listed.fixed)
			find_in_table(table, lookup->name, &listed.code);
		add_code(lookup, core, listed.code);
		parser->event->barred |= PERFCTR_BARRED(core, listed.barred);
		parser->barred_if_precise |= PERFCTR_BARRED(core, listed.barred_if_precise);
	}
	/* If one list has the name, a core type whose list lacks it has no such event. */
	if (lookup->found)
		lookup->cores = without_list;
	return 0;
}

/* The CPUs that have built-in names are no hybrids. */
static int find_builtin(struct lookup *lookup)
{
	struct perfctr_code code;
	const char *problem;
	int err = pfc_builtin_encode(lookup->type->tables[PERFCTR_CORE_MAIN], lookup->name, &code,
				     &problem);

	if (err == -EINVAL)
		return pfc_parse_fail(lookup->parser, EINVAL,
				      "cannot encode '%.*s': %s; 'perfctr list' shows the names",
				      SPAN_ARGS(lookup->name), problem);
	if (!err) {
		add_code(lookup, PERFCTR_CORE_MAIN, code);
		lookup->cores = 0;
	}
	return 0;
}

static int find_in_tables_or_libpfm(struct lookup *lookup)
{
	const char *problem = NULL;
	bool is_refused = false;

	for_each_core(core, lookup->cores) {
		const struct event_table *table = lookup->type->tables[core];
		struct perfctr_code code;

		if (!find_in_table(table, lookup->name, &code)) {
			if (pfc_libpfm_encode(lookup->type, core, lookup->name, &code, &problem))
				continue;
			is_refused |= !correct_encoding(table, lookup->name, &code);
		}
		add_code(lookup, core, code);
	}
	if (is_refused)
		return pfc_parse_fail(
			lookup->parser, EOPNOTSUPP,
			"libpfm4 and the vendor disagree on what '%.*s' counts: "
			"write the event as cpu/event=N,umask=N/, or use 'perfctr import'",
			SPAN_ARGS(lookup->name));
	if (!lookup->found && problem)
		return pfc_parse_fail(
			lookup->parser, EINVAL,
			"libpfm4 can't encode '%.*s': %s; 'perfctr list' shows the names",
			SPAN_ARGS(lookup->name), problem);
	return 0;
}

static struct lookup start_lookup(struct parser *parser, struct span name)
{
	const struct cpu_type *type = parser_cpu(parser);

	return (struct lookup){ parser, type, name, parser->only_cores ?: pfc_cpu_cores(type), 0 };
}

static int finish_lookup(const struct lookup *lookup)
{
	struct perfctr_event *event = lookup->parser->event;

	if (!lookup->found)
		return -ENOENT;
	event->type = PERFCTR_TYPE_RAW;
	event->cores = pfc_cpu_cores(lookup->type) == 1 ? 0 : lookup->found;
	return 0;
}

int pfc_vendor_find(struct parser *parser, struct span name)
{
	struct lookup lookup = start_lookup(parser, name);
	struct lists lists;
	int err = find_lists(lookup.type, &lists, parser->error);

	if (!err)
		err = refuse_perf_modifiers(parser, &lists, name);
	if (!err)
		err = find_in_lists(&lookup, &lists);
	if (!err && !lookup.found)
		err = find_builtin(&lookup);
	if (!err)
		err = find_in_tables_or_libpfm(&lookup);
	return err ?: finish_lookup(&lookup);
}

bool pfc_vendor_has_imports(const struct cpu_type *type)
{
	struct lists lists;

	find_lists(type, &lists, NULL);
	for_each_core(core, pfc_cpu_cores(type))
		if (lists.core[core].source)
			return true;
	return false;
}

static int (*name_source)(const char *name, enum perfctr_core_type core, struct perfctr_code *code);

void perfctr_set_name_source(perfctr_name_source *source)
{
	__atomic_store_n(&name_source, source, __ATOMIC_RELAXED);
}

int pfc_vendor_ask_program(struct parser *parser, struct span name)
{
	perfctr_name_source *source = __atomic_load_n(&name_source, __ATOMIC_RELAXED);
	struct lookup lookup = start_lookup(parser, name);
	char text[MAX_EVENT_TEXT + 1];

	if (!source || lookup.type != pfc_cpu_type(NULL, NULL) ||
	    pfc_vendor_has_imports(lookup.type))
		return -ENOENT;
	snprintf(text, sizeof(text), "%.*s", SPAN_ARGS(name));
	for_each_core(core, lookup.cores) {
		struct perfctr_code code;

		if (!source(text, core, &code))
			add_code(&lookup, core, code);
	}
	return finish_lookup(&lookup);
}

int pfc_vendor_each(const struct cpu_type *type, symbol_visitor visit, void *context,
		    struct perfctr_error *error)
{
	struct lists lists;
	int stop = find_lists(type, &lists, error);

	for_each_core(core, pfc_cpu_cores(type))
		stop = stop ?: pfc_imported_each(&lists.core[core], visit, context);
	stop = stop ?: pfc_builtin_each(type->tables[PERFCTR_CORE_MAIN], visit, context);
	/* libpfm4 goes before our tables, since its descriptions say more. */
	for_each_core(core, pfc_cpu_cores(type))
		stop = stop ?: pfc_libpfm_each(type, core, visit, context);
	for_each_core(core, pfc_cpu_cores(type))
		stop = stop ?: each_table_name(type->tables[core], visit, context);
	return stop;
}
