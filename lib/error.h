/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reporting a failure. ARRAY_SIZE is here too, since every part of the library includes this file. */
#ifndef PERFCTR_ERROR_H
#define PERFCTR_ERROR_H

#include <stdarg.h>

#include "perfctr.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/*
 * Each sets errno to `code`, fills in `error` unless it is NULL, and returns -code. The result is
 * always negative: a code that is no errno, such as 0, becomes EIO. In the format, %m describes
 * `code`, and an argument may point into `error`. `event` is an index into the list, or -1.
 */
int pfc_fail(struct perfctr_error *error, int code, const char *format, ...) PRINTF_LIKE(3, 4);
int pfc_vfail(struct perfctr_error *error, int code, int event, const char *format, va_list args)
	PRINTF_LIKE(4, 0);

/* The same, for a function that takes no struct perfctr_error. */
int pfc_fail_errno(int code);

#endif
