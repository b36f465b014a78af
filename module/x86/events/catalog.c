// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Look-ups along a table's chain of parents. */
#include "table.h"

#define CLASSIC_ARCH_EVENTS 0x7f

#define MSR_OFFCORE 0x1a6
#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONTEND 0x3f7

const char *event_table_name(const struct event_table *table)
{
	return table->name;
}

enum pmu_kind event_table_kind(const struct event_table *table)
{
	return INHERITED(table, kind);
}

const struct event_table *event_table_parent(const struct event_table *table)
{
	return table->parent;
}

const struct topdown_model *event_table_topdown(const struct event_table *table)
{
	return INHERITED(table, topdown);
}

void event_table_typical_pmu(const struct event_table *table, struct core_pmu *pmu)
{
	const struct typical_pmu *typical = INHERITED(table, typical);
	bool intel = INHERITED(table, fixed);

	*pmu = (struct core_pmu){ .table = table };
	if (!typical)
		return;
	pmu->slots = typical->general | (__u64)typical->fixed << SLOT_FIXED;
	pmu->arch_events = intel ? CLASSIC_ARCH_EVENTS : 0;
	pmu->has_escrs = event_table_kind(table) == PMU_NETBURST;
	pmu->version = typical->version;
	pmu->pebs_format = typical->pebs_format;
	if (intel && typical->version >= 6)
		pmu->select_features = SELECT_HAS_UMASK2 | SELECT_HAS_EQUAL;
}

const struct event_entry *event_table_entry(const struct event_table *table, __u32 type,
					    __u64 config)
{
	const struct event_entry *entry;

	if (type > PERFCTR_TYPE_TOPDOWN || config >> 24)
		return NULL;
	for (; table; table = table->parent)
		for (entry = table->entries; entry && entry->key; entry++)
			if (entry->key == ENTRY_KEY(type, config))
				return entry->name ? entry : NULL;
	return NULL;
}

const char *event_table_vendor_name(const struct event_table *table, __u32 type, __u64 config)
{
	const struct event_entry *entry = event_table_entry(table, type, config);

	return entry ? entry->name : NULL;
}

const struct extra_rule *event_table_extra_rule(const struct event_table *table, __u64 select)
{
	const struct extra_rule *rule;

	for (rule = INHERITED(table, extras); rule && rule->select; rule++)
		if (rule->select == (select & (SEL_EVENT | SEL_UMASK)))
			return rule;
	return NULL;
}

/* Where several events read the register, the event keeps its number. */
__u64 event_table_redirect(const struct event_table *table, __u64 select, enum extra_reg reg)
{
	const struct extra_rule *rule, *found = NULL;

	if (!(OFFCORE_REGS >> reg & 1))
		return select;
	for (rule = INHERITED(table, extras); rule && rule->select; rule++)
		if (rule->reg == reg && (!found || !((rule->select ^ select) & SEL_EVENT)))
			found = rule;
	return found ? (select & ~(SEL_EVENT | SEL_UMASK)) | found->select : select;
}

__u32 event_table_extra_msr(const struct event_table *table, enum extra_reg reg)
{
	__u32 offcore = INHERITED(table, offcore_msr) ?: MSR_OFFCORE;

	switch (reg) {
	case EXTRA_OFFCORE_0:
	case EXTRA_OFFCORE_1:
		return offcore + reg - EXTRA_OFFCORE_0;
	case EXTRA_OFFCORE_2:
	case EXTRA_OFFCORE_3:
		return offcore + 2 + reg - EXTRA_OFFCORE_2;
	case EXTRA_LOAD_LATENCY:
		return MSR_LOAD_LATENCY;
	case EXTRA_FRONTEND:
		return MSR_FRONTEND;
	default:
		return 0;
	}
}

unsigned int event_table_extra_regs(const struct event_table *table)
{
	const struct extra_rule *rule;
	unsigned int regs = 0;

	for (rule = INHERITED(table, extras); rule && rule->select; rule++)
		regs |= 1U << rule->reg;
	return regs;
}

unsigned int event_table_shared_regs(const struct event_table *table)
{
	if (event_table_kind(table) == PMU_NETBURST)
		return 1U << EXTRA_REPLAY;
	return INHERITED(table, siblings_share_extras) ? event_table_extra_regs(table) : 0;
}

unsigned int event_table_core_shared_regs(const struct event_table *table)
{
	return INHERITED(table, cores_share_extras) ? event_table_extra_regs(table) : 0;
}

bool event_table_needs_scrub(const struct event_table *table)
{
	return INHERITED(table, needs_scrub);
}
