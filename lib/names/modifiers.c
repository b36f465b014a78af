// SPDX-License-Identifier: LGPL-2.1-or-later
/* The letters after an event or a group. */
#include <errno.h>
#include <string.h>

#include "names.h"

#define MODE_HYPERVISOR (1U << 31)

/* The flags that the letters stand for, or 0 if there are none or one is no modifier. */
static __u32 letter_flags(struct span letters)
{
	__u32 flags = 0;

	for (size_t i = 0; i < letters.length; i++) {
		switch (ascii_lower(letters.text[i])) {
		case 'u':
			flags |= PERFCTR_EVENT_USER;
			break;
		case 'k':
			flags |= PERFCTR_EVENT_KERNEL;
			break;
		case 'p':
			flags |= PERFCTR_EVENT_PRECISE;
			break;
		case 'h':
			flags |= MODE_HYPERVISOR;
			break;
		default:
			return 0;
		}
	}
	return flags;
}

/* perf's h adds a mode that x86 doesn't have. Alone it would give a silent 0. */
static int add_flags(const struct parser *parser, __u32 found, __u32 *flags)
{
	if ((found & (MODE_HYPERVISOR | BOTH_MODES)) == MODE_HYPERVISOR)
		return pfc_parse_fail(parser, EINVAL,
				      "'%s' would count nothing: x86 has no mode h, so use u or k",
				      parser->text);
	*flags |= found & ~MODE_HYPERVISOR;
	return 0;
}

int pfc_modifiers_fail(const struct parser *parser, struct span letters)
{
	return pfc_parse_fail(parser, EINVAL,
			      "unknown modifier '%.*s' in '%s': the modifiers are u, k and p",
			      SPAN_ARGS(letters), parser->text);
}

int pfc_modifiers_parse(const struct parser *parser, struct span letters, __u32 *flags)
{
	__u32 found = letter_flags(letters);

	return found ? add_flags(parser, found, flags) : pfc_modifiers_fail(parser, letters);
}

/* Whatever else follows a colon may be a vendor's unit mask. */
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

void pfc_modifiers_append(char *end, bool is_open, __u32 flags)
{
	if (flags && !is_open)
		*end++ = ':';
	if (flags & PERFCTR_EVENT_USER)
		*end++ = 'u';
	if (flags & PERFCTR_EVENT_KERNEL)
		*end++ = 'k';
	if (flags & PERFCTR_EVENT_PRECISE)
		*end++ = 'p';
	*end = '\0';
}
