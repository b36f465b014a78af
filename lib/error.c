// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reporting a failure in errno and in a struct perfctr_error. */
#include <errno.h>
#include <stdio.h>

#include "error.h"

int pfc_fail_errno(int code)
{
	errno = code > 0 ? code : EIO;
	return -errno;
}

int pfc_vfail(struct perfctr_error *error, int code, int event, const char *format, va_list args)
{
	code = -pfc_fail_errno(code);
	if (error) {
		struct perfctr_error filled = { .code = code, .refusal.event = event };

		vsnprintf(filled.message, sizeof(filled.message), format, args);
		*error = filled;
	}
	return pfc_fail_errno(code);
}

int pfc_fail(struct perfctr_error *error, int code, const char *format, ...)
{
	va_list args;
	int ret;

	va_start(args, format);
	ret = pfc_vfail(error, code, -1, format, args);
	va_end(args);
	return ret;
}
