// SPDX-License-Identifier: LGPL-2.1-or-later
/* The letters after an event or a group. */
#include <errno.h>
#include <string.h>

#include "error.h"
#include "modifiers.h"

#define MODE_HYPERVISOR (1U << 31)

/* perf's other modifiers. Unlike ours they depend on letter case. */
static const struct perf_modifier {
	char letter;
	const char *meaning;
} perf_modifiers[] = {
	{ 'G', "count in guests only" },
	{ 'H', "count on the host only" },
	{ 'I', "don't count while idle" },
	{ 'S', "read the counts at each sample" },
	{ 'D', "pin the event to a counter" },
	{ 'W', "let the group be split" },
	{ 'e', "share the PMU with no other group" },
	{ 'b', "add up the counts with BPF" },
	{ 'R', "measure the retire latency" },
	{ 'X', "don't regroup the event" },
};

static const struct perf_modifier *find_perf_modifier(char letter)
{
	for (size_t i = 0; i < ARRAY_SIZE(perf_modifiers); i++)
		if (perf_modifiers[i].letter == letter)
			return &perf_modifiers[i];
	return NULL;
}

/* 0 if the letter is none of our modifiers. */
static __u32 letter_flag(char letter)
{
	switch (letter) {
	case 'u':
	case 'U':
		return PERFCTR_EVENT_USER;
	case 'k':
	case 'K':
		return PERFCTR_EVENT_KERNEL;
	case 'p':
	case 'P':
		return PERFCTR_EVENT_PRECISE;
	case 'h':
		return MODE_HYPERVISOR;
	default:
		return 0;
	}
}

/* 0 unless there is a letter, and every letter is one of our modifiers. */
static __u32 letter_flags(struct span letters)
{
	__u32 flags = 0;

	for (size_t i = 0; i < letters.length; i++) {
		__u32 flag = letter_flag(letters.text[i]);

		if (!flag)
			return 0;
		flags |= flag;
	}
	return flags;
}

/* perf's h selects a mode that x86 doesn't have, so without u or k the count would be 0. */
static int add_flags(const struct parser *parser, __u32 found, __u32 *flags)
{
	if ((found & (MODE_HYPERVISOR | BOTH_MODES)) == MODE_HYPERVISOR)
		return pfc_parse_fail(parser, EINVAL,
				      "'%s' would count nothing: x86 has no mode h, so use u or k",
				      parser->text);
	*flags |= found & ~MODE_HYPERVISOR;
	return 0;
}

/* The first modifier that only perf has, or NULL. Also NULL if some letter is no modifier at all. */
static const struct perf_modifier *first_perf_modifier(struct span letters)
{
	const struct perf_modifier *first = NULL;

	for (size_t i = 0; i < letters.length; i++) {
		const struct perf_modifier *modifier = find_perf_modifier(letters.text[i]);

		if (!modifier && !letter_flag(letters.text[i]))
			return NULL;
		first = first ?: modifier;
	}
	return first;
}

bool pfc_modifiers_need_perf(struct span letters)
{
	return first_perf_modifier(letters);
}

int pfc_modifiers_fail(const struct parser *parser, struct span letters)
{
	const struct perf_modifier *modifier = first_perf_modifier(letters);

	if (modifier)
		return pfc_parse_fail(
			parser, EINVAL,
			"perf's modifier '%c' (%s) is not supported: leave it out of '%s'",
			modifier->letter, modifier->meaning, parser->text);
	return pfc_parse_fail(parser, EINVAL,
			      "unknown modifier '%.*s' in '%s': the modifiers are u, k and p",
			      SPAN_ARGS(letters), parser->text);
}

int pfc_modifiers_parse(const struct parser *parser, struct span letters, __u32 *flags)
{
	__u32 found = letter_flags(letters);

	return found ? add_flags(parser, found, flags) : pfc_modifiers_fail(parser, letters);
}

/* Other text after a colon stays in the name, since it may be a vendor's unit mask. */
int pfc_modifiers_take(const struct parser *parser, struct span *name, __u32 *flags)
{
	__u32 found = 0;

	for (;;) {
		const char *colon = memrchr(name->text, ':', name->length);
		__u32 more = colon ? letter_flags(span_from(*name, colon + 1 - name->text)) : 0;

		if (!more)
			return add_flags(parser, found, flags);
		found |= more;
		name->length = colon - name->text;
	}
}

void pfc_modifiers_append(char *end, bool needs_colon, __u32 flags)
{
	if (flags && needs_colon)
		*end++ = ':';
	if (flags & PERFCTR_EVENT_USER)
		*end++ = 'u';
	if (flags & PERFCTR_EVENT_KERNEL)
		*end++ = 'k';
	if (flags & PERFCTR_EVENT_PRECISE)
		*end++ = 'p';
	*end = '\0';
}
