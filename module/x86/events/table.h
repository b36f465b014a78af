/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/* The form of the per-model tables. Nothing outside this directory needs it. */
#ifndef PERFCTR_TABLE_H
#define PERFCTR_TABLE_H

#include "catalog.h"

/* The fields of a select word. */
#define SEL_EVENT 0xf000000ffULL /* the high bits are AMD's */
#define SEL_UMASK 0xff00ULL
#define SEL_EDGE (1ULL << 18)
#define SEL_INVERT (1ULL << 23)
#define SEL_CMASK(n) ((__u64)(n) << 24)
#define SEL_EQUAL (1ULL << 36)
#define SEL_UMASK2 (0xffULL << 40)
#define SEL_COMMON (0xff | SEL_UMASK | SEL_EDGE | SEL_INVERT | SEL_CMASK(0xff))

#define SEL(event, umask) (((event)&0xff) | (umask) << 8 | (__u64)((event) >> 8) << 32)

/* Counts the cycles in which the event doesn't occur. */
#define SEL_STALLS(event, umask) (SEL(event, umask) | SEL_INVERT | SEL_CMASK(1))

/* Counts every cycle, since no core retires 16 of anything in one. */
#define SEL_EACH_CYCLE(event, umask) (SEL(event, umask) | SEL_INVERT | SEL_CMASK(16))

/* Every list below ends with an element of zeros. */

struct event_entry {
	__u32 key;
	__u32 arch_event; /* the bit in core_pmu.arch_events that offers it, or 0 */
	const char *name; /* NULL hides the parent's entry: this model lacks the event */
	__u64 select;
	__u64 extra;
};

#define ENTRY_KEY(type, config) (((type) + 1) << 24 | (config))
#define GENERIC(event) ENTRY_KEY(PERFCTR_TYPE_GENERIC, PERFCTR_##event)
#define MEMORY(event) ENTRY_KEY(PERFCTR_TYPE_MEMORY, PERFCTR_MEM_##event)
#define TOPDOWN(event) ENTRY_KEY(PERFCTR_TYPE_TOPDOWN, PERFCTR_TOPDOWN_##event)
#define CACHE(cache, op, result)                                                 \
	ENTRY_KEY(PERFCTR_TYPE_CACHE,                                            \
		  PERFCTR_CACHE_EVENT(PERFCTR_CACHE_##cache, PERFCTR_CACHE_##op, \
				      PERFCTR_CACHE_##result))

/* clang-format off */
#define ENTRY(what, code, text) { .key = (what), .name = (text), .select = (code) }
#define ENTRY_EXTRA(what, code, value, text) \
	{ .key = (what), .name = (text), .select = (code), .extra = (value) }
#define LACKS(what) { .key = (what) }
/* clang-format on */

/* A rule applies if first <= (select & mask) <= last. Only the first such rule of a list is used. */
struct event_rule {
	__u64 mask, first, last;
	__u32 counters;	 /* the general counters that can count it; 0 refuses the event */
	__u8 min_period; /* from an erratum; it also raises hw_event.least_distance */
	__u8 flags;	 /* HW_* */
	bool corrupts_sibling;
	bool differs_by_counter; /* the code means another event on each; `extra` is its counter */
	bool single_umask;	 /* applies only with at most one unit mask bit */
	const struct event_rule *more; /* in a list's last element: another list to continue with */
};

#define ANY_COUNTER 0xffffffffU

#define MATCH(bits, from, to) .mask = (bits), .first = (from), .last = (to)
#define EVENTS(from, to) MATCH(SEL_EVENT, SEL(from, 0), SEL(to, 0))
#define EVENT(event) EVENTS(event, event)
#define UMASK(event, umask) MATCH(SEL_EVENT | SEL_UMASK, SEL(event, umask), SEL(event, umask))

/* A select word whose event a fixed counter can also count. */
struct fixed_event {
	__u64 select;
	__u8 counter;
};

struct extra_rule {
	__u64 select; /* the event and unit mask that read the register */
	enum extra_reg reg;
	__u64 mask; /* the bits that the register's value may have */
};

/* PEBS doesn't cover `select`, but it covers `precise`, which counts the same thing. */
struct precise_alias {
	__u64 select, precise;
};

struct pebs_model {
	const struct event_rule
		*events; /* the events that PEBS covers; the table's rules apply too */
	const struct precise_alias *aliases;
	bool takes_modifiers; /* PEBS works with edge, invert and a counter mask */
};

enum store_format {
	STORE_STATUS, /* an L1 hit, a TLB miss and a lock */
	STORE_L1_HIT, /* an L1 hit alone */
	STORE_SOURCE, /* as for a load */
};

/* The layout of a PEBS record's data source and latency. A bit that the model lacks is 0. */
struct source_format {
	const __u64 *sources;
	__u8 nr_sources;
	__u8 code_mask;
	__u16 tlb_miss, locked, data_blocked, address_blocked;
	bool stores_block;  /* a store's record has the two *_blocked bits too */
	bool split_latency; /* bits 0 to 15 are the instruction's latency, 32 to 47 the cache's */
	enum store_format store;
};

struct typical_pmu {
	__u32 general, fixed;
	__u8 version, pebs_format;
};

#define TYPICAL(nr_general, fixed, version, pebs_format) \
	(&(const struct typical_pmu){ (1U << (nr_general)) - 1, (fixed), (version), (pebs_format) })

/*
 * A table inherits from its parent. Its entries add to the parent's and override them. Any other
 * field replaces the parent's, unless it is zero; read those with INHERITED().
 */
struct event_table {
	const char *name;
	const struct event_table *parent;
	const struct event_entry *entries;
	const struct typical_pmu *typical;
	const struct event_rule *rules;
	const struct fixed_event *fixed;
	const struct extra_rule *extras;
	const struct pebs_model *pebs;
	const struct source_format *source;
	const struct topdown_model *topdown;
	__u64 select_mask;
	__u64 auxiliary;     /* the select word for HW_NEEDS_AUX */
	__u16 offcore_msr;   /* the first one's address, unless it is the usual one */
	__u8 kind;	     /* enum pmu_kind */
	__u8 least_distance; /* see struct hw_event */
	bool offcore_stays;  /* an offcore event can only have the register that it names */
	bool siblings_share_extras;
	bool cores_share_extras;
	bool needs_scrub;
};

#define INHERITED(table, field)                             \
	({                                                  \
		const struct event_table *owner_ = (table); \
		while (!owner_->field && owner_->parent)    \
			owner_ = owner_->parent;            \
		owner_->field;                              \
	})

/* NULL if the model lacks the event. */
const struct event_entry *event_table_entry(const struct event_table *table, __u32 type,
					    __u64 config);

/* NULL if the event reads no second MSR. */
const struct extra_rule *event_table_extra_rule(const struct event_table *table, __u64 select);

/* Changes an offcore event's select word so that it reads `reg`. Other events stay as they are. */
__u64 event_table_redirect(const struct event_table *table, __u64 select, enum extra_reg reg);

/* NetBurst's part of events_resolve(), in place of the second MSRs'. */
enum perfctr_reason escrs_resolve(const struct core_pmu *pmu, struct hw_event *hw);

/* Gives NetBurst's events their counters, and adds those and the ESCRs to `usage`. */
bool escrs_place(const struct core_pmu *pmu, const struct hw_event *events, unsigned int nr,
		 struct hw_usage *usage, struct hw_place *places);

#endif
