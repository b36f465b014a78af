/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pieces of text that need no terminating NUL, and no copy. */
#ifndef PERFCTR_NAMES_SPAN_H
#define PERFCTR_NAMES_SPAN_H

#include <linux/types.h>
#include <stdbool.h>
#include <string.h>

#define MAX_EVENT_TEXT 255

struct span {
	const char *text;
	size_t length;
};

/* clang-format off */
#define SPAN(literal) { literal, sizeof(literal) - 1 }
/* clang-format on */

/* The arguments for "%.*s". */
#define SPAN_ARGS(span) (int)(span).length, (span).text

/* Not tolower(), whose answer depends on the caller's locale. */
static inline char ascii_lower(char c)
{
	return (unsigned char)(c - 'A') < 26 ? c | 0x20 : c;
}

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

/* Ignores the case of `span`. `lower` must be in lower case. */
static inline bool span_starts(struct span span, struct span lower)
{
	if (span.length < lower.length)
		return false;
	for (size_t i = 0; i < lower.length; i++)
		if (span.text[i] != lower.text[i] && ascii_lower(span.text[i]) != lower.text[i])
			return false;
	return true;
}

static inline bool span_is(struct span span, struct span lower)
{
	return span.length == lower.length && span_starts(span, lower);
}

static inline bool span_has(struct span span, char c)
{
	return memchr(span.text, c, span.length);
}

static inline struct span span_from(struct span span, size_t offset)
{
	return (struct span){ span.text + offset, span.length - offset };
}

/* Takes the text before the first of `separators`, and that separator, off the front of `rest`. */
static inline struct span span_take(struct span *rest, const char *separators)
{
	struct span part = { rest->text, 0 };

	while (part.length < rest->length && !strchr(separators, part.text[part.length]))
		part.length++;
	*rest = span_from(*rest, part.length + (part.length < rest->length));
	return part;
}

/* A leading "0x" makes the base 16. Returns false for anything but a number of up to 64 bits. */
bool pfc_span_to_number(struct span digits, unsigned int base, __u64 *number);

#endif
