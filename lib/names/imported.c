// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events of the lists that `perfctr import` has read. */
#include <strings.h>

#include "imported.h"
#include "select_word.h"
#include "vendor_name.h"

#define FOUR_COUNTERS 0xf
#define EIGHT_COUNTERS 0xff

/* libpfm4 writes these as c=1 or i, and Intel as c1 or i1. */
static const struct attribute {
	struct span key;
	__u64 field; /* of the select word; 0 stands for the second register */
} attributes[] = {
	{ SPAN("c"), SELECT_CMASK },  { SPAN("i"), SELECT_INVERT }, { SPAN("e"), SELECT_EDGE },
	{ SPAN("eq"), SELECT_EQUAL }, { SPAN("u"), SELECT_USER },   { SPAN("k"), SELECT_KERNEL },
	{ SPAN("ldlat"), 0 },	      { SPAN("ocr_msr_val"), 0 },
};

/* What a name's attributes do to the listed event. */
struct changes {
	__u64 fields, bits, extra;
	bool sets_extra;
};

static bool change_field(struct changes *changes, __u64 field, __u64 value)
{
	__u64 lowest = field & -field;

	/* A mode can only be switched on, since neither mode alone means both. */
	if (value > field / lowest || changes->fields & field || (field & SELECT_CONTROL && !value))
		return false;
	changes->fields |= field;
	changes->bits |= value * lowest;
	return true;
}

static bool read_attribute(struct span part, struct changes *changes)
{
	__u64 value = 1;

	/* Intel's metrics replace the unit mask with u0xNN. */
	if (span_starts(part, (struct span)SPAN("u0x")))
		return pfc_span_to_number(span_from(part, 1), 16, &value) &&
		       change_field(changes, SELECT_UMASK, value);

	for (const struct attribute *it = attributes; it < attributes + ARRAY_SIZE(attributes);
	     it++) {
		bool is_flag = it->field && !(it->field & (it->field - 1));
		struct span rest;

		if (!span_starts(part, it->key))
			continue;
		rest = span_from(part, it->key.length);
		value = 1;
		if ((rest.length || !is_flag) &&
		    !pfc_span_to_number(span_from(rest, rest.length && *rest.text == '='), 10,
					&value))
			continue;
		if (it->field)
			return change_field(changes, it->field, value);
		changes->extra = value;
		changes->sets_extra = true;
		return true;
	}
	return false;
}

/* The name as it is listed comes before one that differs in its dots and underscores. */
static const struct listed_event *find_row(const struct imported *list, struct span name)
{
	const struct listed_event *alike = NULL;

	for (unsigned int i = 0; i < list->nr; i++) {
		const struct listed_event *row = &list->events[i];
		size_t same = 0;

		if (row->name.length != name.length || !pfc_vendor_names_equal(row->name, name))
			continue;
		while (same < name.length &&
		       (row->name.text[same] == '_') == (name.text[same] == '_'))
			same++;
		if (same == name.length)
			return row;
		alike = alike ?: row;
	}
	return alike;
}

/* Intel's OFFCORE_RESPONSE:request=A:response=B is listed as OFFCORE_RESPONSE.A.B. */
static struct span drop_offcore_keys(struct span name, char plain[MAX_EVENT_TEXT])
{
	static const struct span keys[] = { SPAN(":request="), SPAN(":response=") };
	size_t length = 0;

	while (name.length && length < MAX_EVENT_TEXT) {
		size_t step = 1;

		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			if (span_starts(name, keys[i]))
				step = keys[i].length;
		plain[length++] = *name.text;
		name = span_from(name, step);
	}
	return (struct span){ plain, length };
}

static const struct listed_event *find_with_attributes(const struct imported *list,
						       struct span name, struct changes *changes)
{
	for (;;) {
		const struct listed_event *row = find_row(list, name);
		const char *colon = memrchr(name.text, ':', name.length);

		if (row || !colon ||
		    !read_attribute(span_from(name, colon + 1 - name.text), changes))
			return row;
		name.length = colon - name.text;
	}
}

/*
 * From Sandy Bridge to Skylake a thread has four counters with SMT, and eight without. Intel's other
 * cores with four pass this test too, which only bars counters that they don't have.
 */
static bool may_have_eight_counters(const struct core_pmu *typical)
{
	return (__u32)typical->slots == FOUR_COUNTERS && typical->arch_events;
}

static __u32 allowed_counters(const struct listed_event *row, const struct core_pmu *typical)
{
	/* A list that only knows SMT means all counters by the four. Our table has the exceptions. */
	if (row->counters == FOUR_COUNTERS && !row->counters_without_smt &&
	    may_have_eight_counters(typical))
		return ~0U;
	return (row->counters | row->counters_without_smt) ?: ~0U;
}

/* The registers that can stand for this MSR on the model. */
static unsigned int extra_regs_at(const struct event_table *table, __u32 msr)
{
	for (enum extra_reg reg = 0; reg < NR_EXTRA; reg++)
		if (event_table_extra_regs(table) >> reg & 1 &&
		    event_table_extra_msr(table, reg) == msr)
			return OFFCORE_REGS >> reg & 1 ? OFFCORE_REGS : 1U << reg;
	return 0;
}

/* Notes where the list asks for more than the module's table does. */
static void keep_constraints(const struct listed_event *row, const struct event_table *table,
			     struct imported_event *event)
{
	struct core_pmu pmu;
	struct hw_event hw;
	__u32 allowed;

	event_table_typical_pmu(table, &pmu);
	allowed = allowed_counters(row, &pmu);
	if (may_have_eight_counters(&pmu))
		pmu.slots |= EIGHT_COUNTERS;
	if (events_resolve(&pmu, PERFCTR_TYPE_RAW, &row->code, false, &hw))
		return;
	event->barred = hw.slots & ~allowed;
	if (row->msr && !(hw.extra_regs & extra_regs_at(table, row->msr)))
		event->foreign_msr = row->msr;
	if (row->precise_counters && !events_resolve(&pmu, PERFCTR_TYPE_RAW, &row->code, true, &hw))
		event->barred_if_precise = hw.slots & ~row->precise_counters;
}

bool pfc_imported_find(const struct imported *list, const struct event_table *table,
		       struct span name, struct imported_event *event)
{
	char plain[MAX_EVENT_TEXT];
	struct changes changes = {};
	const struct listed_event *row = find_with_attributes(list, drop_offcore_keys(name, plain),
							      &changes);

	if (!row)
		return false;
	*event = (struct imported_event){
		.code.config = (row->code.config & ~changes.fields) | changes.bits,
		.code.extra = changes.sets_extra ? changes.extra : row->code.extra,
		.fixed = row->fixed,
	};
	keep_constraints(row, table, event);
	return true;
}

bool pfc_imported_has(const struct imported *list, struct span name)
{
	return find_row(list, name);
}

int pfc_imported_each(const struct imported *list, symbol_visitor visit, void *context)
{
	int stop = 0;

	for (unsigned int i = 0; i < list->nr && !stop; i++) {
		struct symbol symbol = { .name = list->events[i].name.text,
					 .description = list->events[i].description,
					 .source = list->source };

		stop = visit(&symbol, context);
	}
	return stop;
}
