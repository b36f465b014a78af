// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reports that an event of a list is refused. */
#include <errno.h>
#include <stdarg.h>

#include "parser.h"

int pfc_parse_fail(const struct parser *parser, int code, const char *format, ...)
{
	struct perfctr_error *error = parser->error;
	va_list args;
	int ret;

	va_start(args, format);
	ret = pfc_vfail(error, code, parser->index, format, args);
	va_end(args);
	if (!error || code == ENOMEM)
		return ret;
	if (code == E2BIG)
		error->refusal.reason = PERFCTR_TOO_MANY_EVENTS;
	else if (code == EOPNOTSUPP)
		error->refusal.reason = PERFCTR_UNSUPPORTED_EVENT;
	else
		error->refusal.reason = PERFCTR_BAD_EVENT;
	return ret;
}
