// SPDX-License-Identifier: LGPL-2.1-or-later
/* From an event of the vendors' JSON, which is alike in both sources, to a row of our table. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "rows.h"

#define MAX_NAME 240 /* this leaves room for a PMU and modifiers in an event's 255 characters */
#define FIRST_FIXED 32
#define MAX_COUNTER 63
#define PEBS_REQUIRED 2

/* The parts of a select word. A part with more bits than 8 has the rest at `high_shift`. */
static const struct part {
	const char *key;
	uint64_t most;
	int shift, high_shift;
} parts[] = {
	{ "EventCode", 0xfff, 0, 32 },	{ "UMask", 0xffff, 8, 40 }, { "UMaskExt", 0xff, 40, 0 },
	{ "EdgeDetect", 1, 18, 0 },	{ "AnyThread", 1, 21, 0 },  { "Invert", 1, 23, 0 },
	{ "CounterMask", 0xff, 24, 0 }, { "Equal", 1, 36, 0 },
};

/* The lists give the first three fixed counters several made-up codes. These are the module's. */
static const struct {
	const char *name;
	uint64_t select;
} fixed_events[] = {
	{ "INST_RETIRED.ANY", 0x00c0 },		{ "CPU_CLK_UNHALTED.THREAD", 0x003c },
	{ "CPU_CLK_UNHALTED.CORE", 0x003c },	{ "CPU_CLK_UNHALTED.REF", 0x0300 },
	{ "CPU_CLK_UNHALTED.REF_TSC", 0x0300 },
};

void write_field(FILE *out, const char *text)
{
	putc('\t', out);
	for (; *text; text++)
		putc(iscntrl((unsigned char)*text) ? ' ' : *text, out);
}

/* Intel's OFFCORE_RESPONSE:request=A:response=B becomes OFFCORE_RESPONSE.A.B, as in Linux. */
static void write_name(FILE *out, const struct entry *entry)
{
	const char *name = entry->name;

	if (!*name || strlen(name) > MAX_NAME)
		entry_fail(entry, "a name has 1 to %d characters", MAX_NAME);
	putc('\t', out);
	for (; *name; name++) {
		if (*name == ':') {
			putc('.', out);
			if (name[1 + strcspn(name + 1, ":=")] == '=')
				name = strchr(name, '=');
		} else if (isalnum((unsigned char)*name) || strchr("_.-", *name)) {
			putc(*name, out);
		} else {
			entry_fail(entry, "a name has only letters, digits and the signs _ . - :");
		}
	}
}

/* A bit for each counter of a text such as "0,1,2". Fixed counters are from 32 up. */
static uint64_t read_counters(const struct entry *entry, const char *key)
{
	const char *text = entry_text(entry, key), *at = text;
	uint64_t mask = 0;

	if (strcasestr(text, "fixed"))
		return 1ULL << FIRST_FIXED;
	while (*(at += strspn(at, "," SPACES))) {
		char *end;
		unsigned long counter = strtoul(at, &end, 10);

		if (end == at || counter > MAX_COUNTER)
			entry_fail(entry, "its %s, '%.40s', is no list of counters", key, text);
		mask |= 1ULL << counter;
		at = end;
	}
	return mask;
}

static uint64_t read_select(const struct entry *entry, bool fixed)
{
	uint64_t select = 0;

	for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
		uint64_t value = entry_number(entry, part->key, part->most);

		select |= (value & 0xff) << part->shift | value >> 8 << part->high_shift;
	}
	/* Linux leaves a field of 0 out, but an event of a fixed counter then has its unit mask. */
	if (!select && !fixed && !*entry_text(entry, "EventCode"))
		entry_fail(entry, "it has no EventCode");
	for (size_t i = 0; i < ARRAY_SIZE(fixed_events); i++)
		if ((fixed || !(select & 0xff)) && !strcasecmp(entry->name, fixed_events[i].name))
			return fixed_events[i].select;
	return select;
}

static char *describe_event(const struct entry *entry)
{
	const char *errata = entry_text(entry, "Errata"), *precise = "";
	uint64_t pebs = entry_number(entry, "PEBS", UINT8_MAX) ?: entry_number(entry, "Precise", 1);
	bool has_errata = *errata && strcmp(errata, "0") && strcmp(errata, "null");

	if (pebs)
		precise = pebs == PEBS_REQUIRED ? " (Must be precise)" : " (Precise event)";
	return format_text("%s%s%s%s%s", entry_description(entry), precise,
			   has_errata ? " (Errata: " : "", has_errata ? errata : "",
			   has_errata ? ")" : "");
}

void write_event(FILE *out, const struct entry *entry)
{
	uint64_t counters = read_counters(entry, "Counter");
	uint64_t msr = entry_number(entry, "MSRIndex", UINT32_MAX);
	bool fixed = counters && !(uint32_t)counters;
	char *description = describe_event(entry);

	fputs("event", out);
	write_name(out, entry);
	fprintf(out, "\t%" PRIx64 "\t%" PRIx64 "\t%" PRIx64, read_select(entry, fixed), msr,
		entry_number(entry, "MSRValue", UINT64_MAX));
	if (fixed)
		fputs("\tfixed\t0\t0", out);
	else
		fprintf(out, "\t%x\t%x\t%x", (uint32_t)counters,
			(uint32_t)read_counters(entry, "CounterHTOff"),
			(uint32_t)read_counters(entry, "PEBScounters"));
	write_field(out, description);
	putc('\n', out);
	free(description);
}
