// SPDX-License-Identifier: LGPL-2.1-or-later
/* Describes events: their encodings, and the counters that can count them. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "resolve.h"
#include "select_word.h"
#include "symbols.h"
#include "vendor.h"

/* What AMD's IBS can sample, beside loads and stores. */
#define AMD_CYCLES 0x76
#define AMD_OPS 0xc1

struct listing {
	const struct cpu_type *type;
	__u32 cores;
	bool has_ibs;
	struct core_pmu pmu[PERFCTR_MAX_CORE_TYPES];
	void *vendor_names; /* a tsearch() tree of those already shown */
	int (*visit)(const struct perfctr_entry *entry, void *context);
	void *context;
	struct perfctr_error *error;
};

static void use_typical_counters(struct listing *listing, const struct cpu_type *type)
{
	listing->type = type;
	listing->cores = pfc_cpu_cores(type);
	for_each_core(core, listing->cores)
		event_table_typical_pmu(type->tables[core], &listing->pmu[core]);

	/* IBS came with family 10h, as did the events' high bits. */
	listing->has_ibs = event_table_kind(listing->pmu->table) == PMU_AMD &&
			   events_select_mask(listing->pmu) & SELECT_AMD_EVENT_HIGH;
}

/* Only the module knows what SMT, firmware and a hypervisor leave of the model's counters. */
static void use_real_counters(struct listing *listing)
{
	struct perfctr_info info = { .size = sizeof(info) };
	const struct cpu_type *type;

	if (perfctr_get_info(&info, NULL))
		return;
	type = cpu_type_named(info.cpu_type);
	if (!type)
		return;
	use_typical_counters(listing, type);
	listing->has_ibs = info.features & PERFCTR_HAS_IBS;
	listing->cores &= info.core_types ?: 1;
	for_each_core(core, listing->cores) {
		const struct perfctr_core_info *real = &info.core[core];
		struct core_pmu *pmu = &listing->pmu[core];

		pmu->slots = real->general | (__u64)real->fixed << SLOT_FIXED;
		pmu->arch_events = real->arch_events;
		pmu->version = real->version;
		pmu->pebs_format = real->pebs_format;
		pmu->smt = info.features & PERFCTR_HAS_SMT;
	}
}

static bool needs_ibs(const struct listing *listing, const struct perfctr_event *event)
{
	return event_table_kind(listing->pmu->table) == PMU_AMD && listing->pmu->slots &&
	       (event->type == PERFCTR_TYPE_MEMORY ||
		(event->type != PERFCTR_TYPE_SOFTWARE && event->flags & PERFCTR_EVENT_PRECISE));
}

static enum perfctr_reason judge_for_ibs(const struct listing *listing,
					 const struct perfctr_event *event)
{
	enum perfctr_reason reason;
	struct hw_event hw;

	if (!listing->has_ibs)
		return PERFCTR_NO_IBS;
	if (event->type == PERFCTR_TYPE_MEMORY)
		return PERFCTR_OK;
	reason = events_resolve(listing->pmu, event->type, event->code, false, &hw);
	if (!reason && hw.select != AMD_CYCLES && hw.select != AMD_OPS)
		return PERFCTR_NOT_PRECISE;
	return reason;
}

static int describe_event(const struct listing *listing, const struct perfctr_event *event,
			  struct perfctr_entry *entry)
{
	struct perfctr_encoding encodings[PERFCTR_MAX_CORE_TYPES];
	__u32 cores = listing->cores & (event->cores ?: ~0U);

	entry->type = event->type;
	if (needs_ibs(listing, event)) {
		entry->reason = judge_for_ibs(listing, event); /* it takes no counter */
		return listing->visit(entry, listing->context);
	}
	entry->reason = cores ? PERFCTR_OK : PERFCTR_UNSUPPORTED_EVENT;
	for_each_core(core, event->type == PERFCTR_TYPE_SOFTWARE ? 0 : cores) {
		const struct perfctr_code *code = &event->code[event->cores ? core : 0];
		const struct core_pmu *pmu = &listing->pmu[core];
		enum perfctr_reason reason;
		struct hw_event hw;

		reason = events_resolve(pmu, event->type, code,
					event->flags & PERFCTR_EVENT_PRECISE, &hw);
		if (!reason) {
			hw.slots &= ~(__u64)PERFCTR_BARRED_ON(core, event->barred);
			reason = hw.slots ? PERFCTR_OK : PERFCTR_UNSUPPORTED_EVENT;
		}
		if (reason) {
			entry->reason = listing->type->undriven ? PERFCTR_UNSUPPORTED_PMU : reason;
			continue;
		}
		encodings[core] = (struct perfctr_encoding){
			.vendor_name = event_table_vendor_name(pmu->table, event->type,
							       code->config),
			.select = hw.select,
			.extra = hw.extra,
			.general = (__u32)hw.slots,
			.fixed = hw.slots >> SLOT_FIXED,
		};
		entry->encoding[core] = &encodings[core];
	}
	return listing->visit(entry, listing->context);
}

static int describe_symbol(const struct symbol *symbol, void *listing)
{
	struct perfctr_event event = { .type = symbol->type, .code = { symbol->code } };
	struct perfctr_entry entry = { .name = symbol->name,
				       .alias = symbol->alias,
				       .description = symbol->description };
	char full_name[PERFCTR_MEMORY_NAME_SIZE];

	if (symbol->type == PERFCTR_TYPE_MEMORY) {
		perfctr_memory_name(symbol->code.config, 0, full_name, sizeof(full_name));
		entry.alias = full_name;
	}
	return describe_event(listing, &event, &entry);
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(a, b);
}

/* Returns 1 if the name is new, 0 if it was remembered before, or -ENOMEM. */
static int remember_name(struct listing *listing, const char *name)
{
	char *copy;

	if (tfind(name, &listing->vendor_names, compare_names))
		return 0;
	copy = strdup(name);
	if (copy && tsearch(copy, &listing->vendor_names, compare_names))
		return 1;
	free(copy);
	return pfc_fail(listing->error, ENOMEM, "no memory for the list of events");
}

/* The name goes through the parser, so that the listing shows what it would really count. */
static int describe_vendor_event(const struct symbol *symbol, void *context)
{
	struct listing *listing = context;
	struct perfctr_event event = {};
	struct parser parser = { .named_type = listing->type,
				 .text = symbol->name,
				 .event = &event };
	struct perfctr_entry entry = { .name = symbol->name,
				       .description = symbol->description,
				       .source = symbol->source };
	int fresh = remember_name(listing, symbol->name);

	if (fresh <= 0)
		return fresh;
	/*
	 * Left out are names that the parser refuses, such as an event that needs a unit mask, and
	 * names that it takes for one of perf's, such as ITLB.
	 */
	if (pfc_name_resolve(&parser, span_of(symbol->name)) || event.type != PERFCTR_TYPE_RAW)
		return 0;
	return describe_event(listing, &event, &entry);
}

static int describe_all(struct listing *listing)
{
	int stop = pfc_symbol_each(describe_symbol, listing);

	if (!stop)
		stop = pfc_vendor_each(listing->type, describe_vendor_event, listing,
				       listing->error);
	tdestroy(listing->vendor_names, free);
	return stop;
}

static int describe_list(const struct listing *listing, const char *text, const char *cpu_type)
{
	struct perfctr_error own, *error = listing->error ?: &own;
	struct perfctr_events *events = perfctr_parse(text, cpu_type, 0, error);
	int stop = 0;

	if (!events)
		return -error->code;
	for (unsigned int i = 0; i < events->nr && !stop; i++) {
		struct perfctr_entry entry = { .name = events->name[i], .description = "" };

		stop = describe_event(listing, &events->event[i], &entry);
	}
	perfctr_events_free(events);
	return stop;
}

int perfctr_list(const char *events, const char *cpu_type,
		 int (*visit)(const struct perfctr_entry *entry, void *context), void *context,
		 struct perfctr_error *error)
{
	struct listing listing = { .visit = visit, .context = context, .error = error };
	const struct cpu_type *type = pfc_cpu_type(cpu_type, error);

	if (!type)
		return -ENOENT;
	use_typical_counters(&listing, type);
	if (!cpu_type)
		use_real_counters(&listing);
	return events ? describe_list(&listing, events, cpu_type) : describe_all(&listing);
}
