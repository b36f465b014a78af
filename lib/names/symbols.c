// SPDX-License-Identifier: LGPL-2.1-or-later
/* The names that mean the same on every CPU, spelt as perf spells them. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "error.h"
#include "symbols.h"

struct fixed_name {
	struct span name, alias;
	__u32 type, config;
	const char *description;
};

#define GENERIC(config) PERFCTR_TYPE_GENERIC, PERFCTR_##config
#define SOFTWARE(config) PERFCTR_TYPE_SOFTWARE, PERFCTR_##config
#define MEMORY(config) PERFCTR_TYPE_MEMORY, PERFCTR_MEM_##config
#define TOPDOWN(config) PERFCTR_TYPE_TOPDOWN, PERFCTR_TOPDOWN_##config

/* The search is linear, so the common names come first. */
static const struct fixed_name fixed_names[] = {
	{ SPAN("cycles"), SPAN("cpu-cycles"), GENERIC(CYCLES), "Core clock cycles, unless halted" },
	{ SPAN("instructions"), {}, GENERIC(INSTRUCTIONS), "Instructions retired" },
	{ SPAN("branches"), SPAN("branch-instructions"), GENERIC(BRANCHES), "Branches retired" },
	{ SPAN("branch-misses"), {}, GENERIC(BRANCH_MISSES), "Mispredicted branches retired" },
	{ SPAN("cache-references"), {}, GENERIC(CACHE_REFERENCES), "Requests to an outer cache" },
	{ SPAN("cache-misses"), {}, GENERIC(CACHE_MISSES), "Requests that missed that cache" },
	{ SPAN("ref-cycles"), {}, GENERIC(REF_CYCLES), "Cycles at a constant rate, unless halted" },
	{ SPAN("bus-cycles"), {}, GENERIC(BUS_CYCLES), "Bus or crystal cycles, unless halted" },
	{ SPAN("stalled-cycles-frontend"), SPAN("idle-cycles-frontend"), GENERIC(STALLS_FRONTEND),
	  "Cycles in which the front end delivered nothing" },
	{ SPAN("stalled-cycles-backend"), SPAN("idle-cycles-backend"), GENERIC(STALLS_BACKEND),
	  "Cycles in which the back end was stalled" },

	{ SPAN("task-clock"), {}, SOFTWARE(TASK_CLOCK), "Nanoseconds that the target ran" },
	{ SPAN("cpu-clock"), {}, SOFTWARE(CPU_CLOCK), "Nanoseconds on a CPU" },
	{ SPAN("page-faults"), SPAN("faults"), SOFTWARE(PAGE_FAULTS), "Page faults" },
	{ SPAN("minor-faults"), {}, SOFTWARE(MINOR_FAULTS), "Page faults that needed no I/O" },
	{ SPAN("major-faults"), {}, SOFTWARE(MAJOR_FAULTS), "Page faults that waited for I/O" },
	{ SPAN("context-switches"), SPAN("cs"), SOFTWARE(CONTEXT_SWITCHES), "Context switches" },
	{ SPAN("cpu-migrations"), SPAN("migrations"), SOFTWARE(CPU_MIGRATIONS),
	  "Moves from one CPU to another" },
	{ SPAN("tsc"), {}, SOFTWARE(TSC), "Time-stamp counter ticks while the target ran" },

	{ SPAN("mem-loads"),
	  {},
	  MEMORY(LOADS),
	  "Samples loads slower than ldlat cycles, with address, latency and data source" },
	{ SPAN("mem-stores"), {}, MEMORY(STORES), "Samples stores, with their address" },

	{ SPAN("topdown-slots-issued"), {}, TOPDOWN(SLOTS_ISSUED), "Micro-operations issued" },
	{ SPAN("topdown-slots-retired"), {}, TOPDOWN(SLOTS_RETIRED), "Issue slots that retired" },
	{ SPAN("topdown-fetch-bubbles"),
	  {},
	  TOPDOWN(FETCH_BUBBLES),
	  "Issue slots that the front end left empty" },
	{ SPAN("topdown-recovery-bubbles"),
	  {},
	  TOPDOWN(RECOVERY_BUBBLES),
	  "Recovery from wrong speculation, in the model's own unit" },
	{ SPAN("topdown-bad-spec"),
	  {},
	  TOPDOWN(BAD_SPECULATION),
	  "Issue slots lost to wrong speculation" },
	{ SPAN("topdown-be-bound"),
	  {},
	  TOPDOWN(BACKEND_BOUND),
	  "Issue slots that the back end couldn't take" },
};

/* A cache event is a cache, then an operation and a result in either order, joined by '-'. */
struct word {
	struct span text;
	unsigned int value;
};

/* "L2" is left out: perf takes it for the last level, which on most CPUs is the L3. */
static const struct word cache_words[] = { { SPAN("l1-dcache"), PERFCTR_CACHE_L1D },
					   { SPAN("llc"), PERFCTR_CACHE_LL },
					   { SPAN("dtlb"), PERFCTR_CACHE_DTLB },
					   { SPAN("itlb"), PERFCTR_CACHE_ITLB },
					   { SPAN("l1-icache"), PERFCTR_CACHE_L1I },
					   { SPAN("branch"), PERFCTR_CACHE_BPU },
					   { SPAN("node"), PERFCTR_CACHE_NODE },
					   { SPAN("l1-d"), PERFCTR_CACHE_L1D },
					   { SPAN("l1d"), PERFCTR_CACHE_L1D },
					   { SPAN("l1-data"), PERFCTR_CACHE_L1D },
					   { SPAN("l1-i"), PERFCTR_CACHE_L1I },
					   { SPAN("l1i"), PERFCTR_CACHE_L1I },
					   { SPAN("l1-instruction"), PERFCTR_CACHE_L1I },
					   { SPAN("d-tlb"), PERFCTR_CACHE_DTLB },
					   { SPAN("data-tlb"), PERFCTR_CACHE_DTLB },
					   { SPAN("i-tlb"), PERFCTR_CACHE_ITLB },
					   { SPAN("instruction-tlb"), PERFCTR_CACHE_ITLB },
					   { SPAN("bpu"), PERFCTR_CACHE_BPU },
					   { SPAN("btb"), PERFCTR_CACHE_BPU },
					   { SPAN("bpc"), PERFCTR_CACHE_BPU },
					   {} };

static const struct word op_words[] = { { SPAN("load"), PERFCTR_CACHE_READ },
					{ SPAN("loads"), PERFCTR_CACHE_READ },
					{ SPAN("store"), PERFCTR_CACHE_WRITE },
					{ SPAN("stores"), PERFCTR_CACHE_WRITE },
					{ SPAN("prefetch"), PERFCTR_CACHE_PREFETCH },
					{ SPAN("prefetches"), PERFCTR_CACHE_PREFETCH },
					{ SPAN("read"), PERFCTR_CACHE_READ },
					{ SPAN("write"), PERFCTR_CACHE_WRITE },
					{ SPAN("speculative-read"), PERFCTR_CACHE_PREFETCH },
					{ SPAN("speculative-load"), PERFCTR_CACHE_PREFETCH },
					{} };

static const struct word result_words[] = { { SPAN("misses"), PERFCTR_CACHE_MISS },
					    { SPAN("miss"), PERFCTR_CACHE_MISS },
					    { SPAN("refs"), PERFCTR_CACHE_ACCESS },
					    { SPAN("reference"), PERFCTR_CACHE_ACCESS },
					    { SPAN("ops"), PERFCTR_CACHE_ACCESS },
					    { SPAN("access"), PERFCTR_CACHE_ACCESS },
					    {} };

/* Takes one of the words, and the '-' that leads to a next one, off the front of `rest`. */
static bool take_word(struct span *rest, const struct word *word, unsigned int *value)
{
	if (!rest->length)
		return false;
	for (; word->text.length; word++) {
		size_t length = word->text.length;
		bool more = length + 1 < rest->length && rest->text[length] == '-';

		if ((more || length == rest->length) && span_starts(*rest, word->text)) {
			*rest = span_from(*rest, length + more);
			*value = word->value;
			return true;
		}
	}
	return false;
}

static bool find_cache(struct span name, struct perfctr_event *event)
{
	unsigned int cache, op = PERFCTR_CACHE_READ, result = PERFCTR_CACHE_ACCESS;
	bool has_op;

	if (!take_word(&name, cache_words, &cache))
		return false;
	has_op = take_word(&name, op_words, &op);
	take_word(&name, result_words, &result);
	if (!has_op) {
		/* "branch" and "branch-miss" are likely slips for "branches" and "branch-misses". */
		if (!take_word(&name, op_words, &op) && cache == PERFCTR_CACHE_BPU)
			return false;
	}
	if (name.length)
		return false;
	event->type = PERFCTR_TYPE_CACHE;
	event->code[0].config = PERFCTR_CACHE_EVENT(cache, op, result);
	return true;
}

static struct perfctr_code default_code(const struct fixed_name *fixed)
{
	bool has_threshold = is_load_event(fixed->type, fixed->config);

	return (struct perfctr_code){ fixed->config, has_threshold ? PERFCTR_DEFAULT_LDLAT : 0 };
}

size_t pfc_symbol_prefix(struct span text, struct perfctr_event *event)
{
	const struct fixed_name *fixed;

	/* The search stops at the memory events, which need a threshold and a longer name. */
	for (fixed = fixed_names; fixed->type != PERFCTR_TYPE_MEMORY; fixed++) {
		if (*fixed->name.text != *text.text || fixed->name.length > text.length ||
		    memcmp(fixed->name.text, text.text, fixed->name.length))
			continue;
		event->type = fixed->type;
		event->code[0].config = fixed->config;
		return fixed->name.length;
	}
	return 0;
}

bool pfc_symbol_find(struct span name, struct perfctr_event *event)
{
	if (!name.length)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(fixed_names); i++) {
		const struct fixed_name *fixed = &fixed_names[i];

		if (span_is(name, fixed->name) || span_is(name, fixed->alias)) {
			event->type = fixed->type;
			event->code[0] = default_code(fixed);
			return true;
		}
	}
	return find_cache(name, event);
}

int perfctr_memory_name(enum perfctr_memory event, unsigned int ldlat, char *name, size_t size)
{
	int length;

	if (event != PERFCTR_MEM_LOADS && event != PERFCTR_MEM_STORES)
		return pfc_fail_errno(EINVAL);
	if (event == PERFCTR_MEM_LOADS && ldlat && (ldlat < MIN_LDLAT || ldlat > MAX_LDLAT))
		return pfc_fail_errno(ERANGE);

	if (event == PERFCTR_MEM_STORES)
		length = snprintf(name, size, "cpu/mem-stores/P");
	else
		length = snprintf(name, size, "cpu/mem-loads,ldlat=%u/P",
				  ldlat ?: PERFCTR_DEFAULT_LDLAT);
	return (size_t)length < size ? length : pfc_fail_errno(ENOSPC);
}

/* clang-format off */
#define CACHE_SYMBOL(text, words, cache, op, result) \
	{ .name = (text), .description = (words), .type = PERFCTR_TYPE_CACHE, \
	  .code.config = PERFCTR_CACHE_EVENT(PERFCTR_CACHE_##cache, op, result) }
#define CACHE_PAIR(cache, op, all, one, verb, place) \
	CACHE_SYMBOL(all, verb " that reached " place, cache, op, PERFCTR_CACHE_ACCESS), \
	CACHE_SYMBOL(one "-misses", verb " that missed " place, cache, op, PERFCTR_CACHE_MISS)
#define READS(cache, text, place) \
	CACHE_PAIR(cache, PERFCTR_CACHE_READ, text "-loads", text "-load", "Reads", place)
#define WRITES(cache, text, place) \
	CACHE_PAIR(cache, PERFCTR_CACHE_WRITE, text "-stores", text "-store", "Writes", place)
#define PREFETCHES(cache, text, place) \
	CACHE_PAIR(cache, PERFCTR_CACHE_PREFETCH, text "-prefetches", text "-prefetch", \
		   "Prefetches", place)
/* clang-format on */

/* Only the operations that have a meaning are listed. */
static const struct symbol cache_symbols[] = {
	READS(L1D, "L1-dcache", "the level 1 data cache"),
	WRITES(L1D, "L1-dcache", "the level 1 data cache"),
	PREFETCHES(L1D, "L1-dcache", "the level 1 data cache"),
	READS(L1I, "L1-icache", "the level 1 instruction cache"),
	PREFETCHES(L1I, "L1-icache", "the level 1 instruction cache"),
	READS(LL, "LLC", "the last-level cache"),
	WRITES(LL, "LLC", "the last-level cache"),
	PREFETCHES(LL, "LLC", "the last-level cache"),
	READS(DTLB, "dTLB", "the data TLB"),
	WRITES(DTLB, "dTLB", "the data TLB"),
	PREFETCHES(DTLB, "dTLB", "the data TLB"),
	READS(ITLB, "iTLB", "the instruction TLB"),
	READS(BPU, "branch", "the branch predictor"),
	READS(NODE, "node", "this node's memory"),
	WRITES(NODE, "node", "this node's memory"),
	PREFETCHES(NODE, "node", "this node's memory"),
};

int pfc_symbol_each(symbol_visitor visit, void *context)
{
	int stop = 0;

	for (size_t i = 0; i < ARRAY_SIZE(fixed_names) && !stop; i++) {
		const struct fixed_name *fixed = &fixed_names[i];
		struct symbol symbol = { fixed->name.text, fixed->alias.text,	fixed->description,
					 fixed->type,	   default_code(fixed), NULL };

		stop = visit(&symbol, context);
	}
	for (size_t i = 0; i < ARRAY_SIZE(cache_symbols) && !stop; i++)
		stop = visit(&cache_symbols[i], context);
	return stop;
}
