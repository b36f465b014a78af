// SPDX-License-Identifier: LGPL-2.1-or-later
/* Makes any bytes fit to print. The locale must be one of UTF-8. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "rows.h"

#define LAST_CHARACTER 0x10ffff
#define ESCAPE_LENGTH 4

char *printable_copy(const char *text, bool for_terminal)
{
	size_t left = strlen(text);
	char *copy = must(reallocarray(NULL, left + 1, ESCAPE_LENGTH)), *out = copy;

	while (left) {
		mbstate_t state = {};
		wchar_t character;
		size_t length = mbrtowc(&character, text, left, &state);

		if (length > left || character > LAST_CHARACTER ||
		    (for_terminal && iswcntrl(character))) {
			out += sprintf(out, "\\x%02x", (unsigned char)*text);
			length = 1;
		} else {
			out = mempcpy(out, text, length);
		}
		text += length;
		left -= length;
	}
	*out = '\0';
	return copy;
}
