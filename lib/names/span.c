// SPDX-License-Identifier: LGPL-2.1-or-later
/* Numbers in pieces of text. */
#include "span.h"

bool pfc_span_to_number(struct span digits, unsigned int base, __u64 *number)
{
	if (span_starts(digits, (struct span)SPAN("0x"))) {
		digits = span_from(digits, 2);
		base = 16;
	}
	*number = 0;
	for (size_t i = 0; i < digits.length; i++) {
		char c = ascii_lower(digits.text[i]);
		unsigned int digit = c >= 'a' ? c - 'a' + 10 : c <= '9' ? c - '0' : -1;

		if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return false;
	}
	return digits.length;
}
