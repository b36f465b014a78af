// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* From an event's code to its select word, the counters that can count it and its second MSR. */
#include "table.h"

#define GENERAL_SLOTS ((1ULL << SLOT_FIXED) - 1)
#define MIN_LOAD_LATENCY 3
#define LEAST_DISTANCE 2 /* some CPUs miss an overflow after one event */

__u64 events_select_mask(const struct core_pmu *pmu)
{
	__u64 mask = INHERITED(pmu->table, select_mask);

	if (pmu->select_features & SELECT_HAS_UMASK2)
		mask |= SEL_UMASK2;
	if (pmu->select_features & SELECT_HAS_EQUAL)
		mask |= SEL_EQUAL;
	return mask;
}

static bool config_is_defined(__u32 type, __u64 config)
{
	switch (type) {
	case PERFCTR_TYPE_GENERIC:
		return config <= PERFCTR_REF_CYCLES;
	case PERFCTR_TYPE_CACHE:
		return (config & 0xff) <= PERFCTR_CACHE_NODE &&
		       (config >> 8 & 0xff) <= PERFCTR_CACHE_PREFETCH &&
		       config >> 16 <= PERFCTR_CACHE_MISS;
	case PERFCTR_TYPE_MEMORY:
		return config <= PERFCTR_MEM_STORES;
	case PERFCTR_TYPE_TOPDOWN:
		return config <= PERFCTR_TOPDOWN_BACKEND_BOUND;
	default:
		return type == PERFCTR_TYPE_RAW;
	}
}

static enum perfctr_reason encode_event(const struct core_pmu *pmu, __u32 type,
					const struct perfctr_code *code, struct hw_event *hw)
{
	bool has_threshold = type == PERFCTR_TYPE_MEMORY && code->config == PERFCTR_MEM_LOADS;
	const struct event_entry *entry;

	*hw = (struct hw_event){ .slots = pmu->slots, .min_period = PERFCTR_MIN_PERIOD };
	hw->least_distance = INHERITED(pmu->table, least_distance) ?: LEAST_DISTANCE;
	if (type == PERFCTR_TYPE_RAW) {
		hw->select = code->config;
		hw->extra = code->extra;
		return hw->select & ~events_select_mask(pmu) ? PERFCTR_RESERVED_BITS : PERFCTR_OK;
	}
	if (code->extra && !has_threshold)
		return PERFCTR_RESERVED_BITS;
	entry = event_table_entry(pmu->table, type, code->config);
	if (!entry)
		return PERFCTR_UNSUPPORTED_EVENT;
	hw->select = entry->select;
	hw->extra = has_threshold ? code->extra : entry->extra;
	/* If CPUID says that the general counters lack the event, a fixed one may still have it. */
	if (entry->arch_event & ~pmu->arch_events)
		hw->slots &= ~GENERAL_SLOTS;
	return PERFCTR_OK;
}

static const struct event_rule *find_rule(const struct event_rule *rule, __u64 select)
{
	__u64 umask = select & SEL_UMASK;

	for (; rule && rule->mask; rule++) {
		__u64 bits = select & rule->mask;

		if (rule->single_umask && (umask & (umask - 1)))
			continue;
		if (bits >= rule->first && bits <= rule->last)
			return rule;
	}
	return rule ? find_rule(rule->more, select) : NULL;
}

static void apply_rule(const struct event_rule *rule, struct hw_event *hw)
{
	hw->slots &= rule->counters | ~GENERAL_SLOTS;
	hw->flags |= rule->flags;
	if (hw->min_period < rule->min_period)
		hw->min_period = rule->min_period;
	if (hw->least_distance < rule->min_period)
		hw->least_distance = rule->min_period;
}

/*
 * On older cores PEBS doesn't work with edge, invert or a counter mask. Intel's lists make one
 * exception: INST_RETIRED and UOPS_RETIRED, which count cycles precisely that way.
 */
static bool modifiers_are_valid(const struct pebs_model *pebs, const struct hw_event *hw)
{
	__u64 event = hw->select & SEL_EVENT;

	if (!(hw->select & (SEL_EDGE | SEL_INVERT | SEL_CMASK(0xff))))
		return true;
	if (hw->flags & HW_LOAD_LATENCY)
		return false;
	return pebs->takes_modifiers || event == 0xc0 || event == 0xc2;
}

static enum perfctr_reason make_precise(const struct core_pmu *pmu, struct hw_event *hw)
{
	const struct pebs_model *pebs = INHERITED(pmu->table, pebs);
	const struct precise_alias *alias;
	const struct event_rule *rule;

	if (!pebs)
		return PERFCTR_NO_PEBS;
	for (alias = pebs->aliases; alias && alias->select; alias++)
		if (alias->select == hw->select)
			hw->select = alias->precise;
	rule = find_rule(pebs->events, hw->select);
	if (!rule)
		return PERFCTR_NOT_PRECISE;
	apply_rule(rule, hw);
	if (!modifiers_are_valid(pebs, hw))
		return PERFCTR_NOT_PRECISE;
	hw->slots &= GENERAL_SLOTS;
	hw->flags |= HW_PEBS;
	if ((hw->flags & HW_LOAD_LATENCY) && hw->extra < MIN_LOAD_LATENCY)
		return PERFCTR_RESERVED_BITS;
	return PERFCTR_OK;
}

/* Fixed counters have no edge, invert or counter mask, so the whole word has to match. */
static __u64 candidate_slots(const struct event_table *table, __u64 select)
{
	const struct fixed_event *fixed = INHERITED(table, fixed);
	__u64 umask = select >> 8;

	/* Intel's lists call fixed counter N event 0 with unit mask N + 1. */
	if (!(select & SEL_EVENT) && event_table_kind(table) == PMU_INTEL)
		return umask && umask <= NR_SLOTS - SLOT_FIXED ? 1ULL << (SLOT_FIXED + umask - 1) :
								 0;
	for (; fixed && fixed->select; fixed++)
		if (fixed->select == select)
			return GENERAL_SLOTS | 1ULL << (SLOT_FIXED + fixed->counter);
	return GENERAL_SLOTS;
}

static enum perfctr_reason choose_counters(const struct core_pmu *pmu, struct hw_event *hw)
{
	const struct event_rule *rule = find_rule(INHERITED(pmu->table, rules), hw->select);

	hw->slots &= candidate_slots(pmu->table, hw->select);
	if (rule) {
		if (rule->corrupts_sibling && pmu->smt)
			return PERFCTR_SMT_UNSAFE;
		if (rule->corrupts_sibling)
			hw->flags |= HW_CORRUPTS_SIBLING;
		if (rule->differs_by_counter)
			hw->slots &= 1U << hw->extra;
		apply_rule(rule, hw);
	}
	if (hw->flags & HW_PAIR)
		hw->slots &= pmu->slots >> 1;
	return hw->slots ? PERFCTR_OK : PERFCTR_UNSUPPORTED_EVENT;
}

static bool is_offcore(const struct extra_rule *rule)
{
	return OFFCORE_REGS >> rule->reg & 1;
}

/* Whether `extra` asks for the event that the code means on counter 1. */
static bool names_counter_1(const struct event_table *table, const struct hw_event *hw)
{
	const struct event_rule *rule = find_rule(INHERITED(table, rules), hw->select);

	return hw->extra == 1 && rule && rule->differs_by_counter;
}

static enum perfctr_reason choose_extra_regs(const struct event_table *table, struct hw_event *hw)
{
	const struct extra_rule *rule = event_table_extra_rule(table, hw->select);

	if (hw->extra & ~(rule ? rule->mask : 0) && !names_counter_1(table, hw))
		return PERFCTR_RESERVED_BITS;
	if (!rule)
		return PERFCTR_OK;
	hw->extra_regs = 1U << rule->reg;
	if (!is_offcore(rule) || INHERITED(table, offcore_stays))
		return PERFCTR_OK;
	/* Any offcore register will do, but on Atoms one has bits that the other lacks. */
	for (rule = INHERITED(table, extras); rule->select; rule++)
		if (is_offcore(rule) && !(hw->extra & ~rule->mask))
			hw->extra_regs |= 1U << rule->reg;
	return PERFCTR_OK;
}

enum perfctr_reason events_resolve(const struct core_pmu *pmu, __u32 type,
				   const struct perfctr_code *code, bool precise,
				   struct hw_event *hw)
{
	enum perfctr_reason reason;

	if (!config_is_defined(type, code->config))
		return PERFCTR_BAD_EVENT;
	if (!pmu->slots)
		return PERFCTR_NO_PMU;
	precise |= type == PERFCTR_TYPE_MEMORY;
	if (precise && !pmu->pebs_format)
		return PERFCTR_NO_PEBS;

	reason = encode_event(pmu, type, code, hw);
	if (!reason)
		reason = pmu->has_escrs ? escrs_resolve(pmu, hw) :
					  choose_extra_regs(pmu->table, hw);
	if (!reason && precise)
		reason = make_precise(pmu, hw);
	return reason ? reason : choose_counters(pmu, hw);
}

void events_auxiliary(const struct core_pmu *pmu, struct hw_event *hw)
{
	struct perfctr_code code = { .config = INHERITED(pmu->table, auxiliary) };

	/* If the PMU can't count it, it gets no slots, and events_assign() then refuses it. */
	if (events_resolve(pmu, PERFCTR_TYPE_RAW, &code, false, hw))
		*hw = (struct hw_event){ .select = code.config };
}
