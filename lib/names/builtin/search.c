// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <stdio.h>

#include "error.h"
#include "lists.h"
#include "names/select_word.h"
#include "names/vendor_name.h"
#include "search.h"

#define MAX_LISTS 5
#define NR_GROUPS 2

static const struct model {
	const char *table;
	const struct builtin_event *lists[MAX_LISTS + 1];
} models[] = {
	{ "k7", { pfc_names_k7 } },
	{ "winchip", { pfc_names_winchip } },
	{ "winchip2", { pfc_names_winchip2 } },
	{ "c3", { pfc_names_c3 } },
	{ "p5", { pfc_names_p5 } },
	{ "p5mmx", { pfc_names_p5, pfc_names_mmx, pfc_names_p5mmx } },
	{ "mii", { pfc_names_p5, pfc_names_mmx, pfc_names_mii } },
	{ "ppro", { pfc_names_p6, pfc_names_p6_l2 } },
	{ "pentium2", { pfc_names_p6, pfc_names_p6_l2, pfc_names_p6_mmx, pfc_names_pentium2 } },
	{ "pentium3",
	  { pfc_names_p6, pfc_names_p6_l2, pfc_names_p6_mmx, pfc_names_p6_sse,
	    pfc_names_pentium3 } },
	{ "pentiumm", { pfc_names_p6, pfc_names_p6_mmx, pfc_names_p6_sse, pfc_names_pentiumm } },
	{ "netburst", { pfc_names_netburst } },
	{ "northwood", { pfc_names_netburst } },
	{ "prescott", { pfc_names_netburst, pfc_names_prescott } },
};

/* libpfm4's attributes. Its thr= counts above the value, where c= counts from the value on. */
static const struct attribute {
	struct span key;
	__u64 field;
	__u8 bias;
} attributes[] = {
	{ SPAN("u"), .field = SELECT_USER },
	{ SPAN("k"), .field = SELECT_KERNEL },
	{ SPAN("e"), .field = SELECT_EDGE },
	{ SPAN("i"), .field = SELECT_INVERT },
	{ SPAN("cmpl"), .field = SELECT_INVERT },
	{ SPAN("c"), .field = SELECT_CMASK },
	{ SPAN("thr"), .field = SELECT_CMASK, .bias = 1 },
};

/* The last one is NULL. */
static const struct builtin_event *const *lists_of(const struct event_table *table)
{
	static const struct builtin_event *const none[] = { NULL };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].table, event_table_name(table)))
			return models[i].lists;
	return none;
}

static const struct builtin_event *find_event(const struct event_table *table, struct span name)
{
	for (const struct builtin_event *const *list = lists_of(table); *list; list++)
		for (const struct builtin_event *event = *list; event->name; event++)
			if (pfc_vendor_names_equal(span_of(event->name), name))
				return event;
	return NULL;
}

static const struct builtin_mask *find_mask(const struct builtin_event *event, struct span name)
{
	for (const struct builtin_mask *mask = event->masks; mask && mask->name; mask++)
		if (pfc_vendor_names_equal(span_of(mask->name), name))
			return mask;
	return NULL;
}

struct encoding {
	struct perfctr_code code;
	const struct builtin_mask *given[NR_GROUPS]; /* one mask of each group that the name has */
	__u64 fields;				     /* that attributes have set */
	const char *problem;
};

static unsigned int group_of(const struct builtin_mask *mask)
{
	return !!(mask->flags & MASK_GROUP_2);
}

static void add_mask(struct encoding *encoding, const struct builtin_mask *mask)
{
	encoding->code.config |= mask->select;
	encoding->code.extra |= mask->extra;
}

static void take_mask(struct encoding *encoding, const struct builtin_mask *mask)
{
	const struct builtin_mask **given = &encoding->given[group_of(mask)];

	if (*given && *given != mask && ((*given)->flags | mask->flags) & MASK_ALONE)
		encoding->problem = "its unit masks exclude each other";
	*given = mask;
	add_mask(encoding, mask);
}

/* Returns false if the part is no attribute. */
static bool take_attribute(struct encoding *encoding, struct span part)
{
	bool has_value = span_has(part, '=');
	struct span key = span_take(&part, "=");

	for (const struct attribute *it = attributes; it < attributes + ARRAY_SIZE(attributes);
	     it++) {
		__u64 lowest = it->field & -it->field, value = 1;

		if (!span_is(key, it->key))
			continue;
		if ((has_value ? !pfc_span_to_number(part, 10, &value) : it->field != lowest) ||
		    value > it->field / lowest - it->bias || (it->field & SELECT_CONTROL && !value))
			encoding->problem = "an attribute has no value, or one that it can't take";
		else if (encoding->fields & it->field)
			encoding->problem = "it gives an attribute twice";
		else if (value)
			encoding->code.config |= (value + it->bias) * lowest;
		encoding->fields |= it->field;
		return true;
	}
	return false;
}

static void add_defaults(struct encoding *encoding, const struct builtin_event *event)
{
	unsigned int needed = 0, served = 0;

	for (const struct builtin_mask *mask = event->masks; mask && mask->name; mask++) {
		if (encoding->given[group_of(mask)] || mask->flags & MASK_OPTIONAL)
			continue;
		needed |= 1U << group_of(mask);
		if (mask->flags & MASK_DEFAULT) {
			served |= 1U << group_of(mask);
			add_mask(encoding, mask);
		}
	}
	if (needed != served)
		encoding->problem = "it lacks a unit mask that says what to count";
}

/* NetBurst's only optional masks are the tags of floating-point events, which another one counts. */
static void count_at_retirement(struct encoding *encoding)
{
	const struct builtin_mask *tag = encoding->given[1];

	if (!tag || !(tag->flags & MASK_OPTIONAL))
		return;
	encoding->code.config &= ~NETBURST(ALF, 0x3f, 0xffff);
	encoding->code.config |= NETBURST_EXECUTION | NETBURST_MASK(1);
}

int pfc_builtin_encode(const struct event_table *table, struct span name, struct perfctr_code *code,
		       const char **problem)
{
	const struct builtin_event *event = find_event(table, span_take(&name, PART_SEPARATORS));
	struct encoding encoding = {};

	if (!event)
		return -ENOENT;
	encoding.code = (struct perfctr_code){ event->select, event->extra };
	while (name.length) {
		struct span part = span_take(&name, PART_SEPARATORS);
		const struct builtin_mask *mask = find_mask(event, part);

		if (mask)
			take_mask(&encoding, mask);
		else if (!take_attribute(&encoding, part))
			return -ENOENT;
	}
	add_defaults(&encoding, event);
	count_at_retirement(&encoding);
	*code = encoding.code;
	*problem = encoding.problem;
	return encoding.problem ? -EINVAL : 0;
}

bool pfc_builtin_has_names(const struct event_table *table)
{
	return *lists_of(table);
}

bool pfc_builtin_has_unit_mask(const struct event_table *table, struct span event,
			       struct span unit_mask)
{
	const struct builtin_event *found = find_event(table, event);

	return found && find_mask(found, unit_mask);
}

static int visit_event(const struct builtin_event *event, symbol_visitor visit, void *context)
{
	struct symbol symbol = { .name = event->name, .description = event->description };
	char name[MAX_EVENT_TEXT + 1], description[MAX_EVENT_TEXT + 1];
	int stop = visit(&symbol, context);

	symbol = (struct symbol){ .name = name, .description = description };
	for (const struct builtin_mask *mask = event->masks; mask && mask->name && !stop; mask++) {
		snprintf(name, sizeof(name), "%s.%s", event->name, mask->name);
		snprintf(description, sizeof(description), "%s. %s", event->description,
			 mask->description);
		stop = visit(&symbol, context);
	}
	return stop;
}

int pfc_builtin_each(const struct event_table *table, symbol_visitor visit, void *context)
{
	int stop = 0;

	for (const struct builtin_event *const *list = lists_of(table); *list; list++)
		for (const struct builtin_event *event = *list; event->name && !stop; event++)
			stop = visit_event(event, visit, context);
	return stop;
}
