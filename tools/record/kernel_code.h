/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the kernel and its modules lie, also as modules come and go. */
#ifndef KERNEL_CODE_H
#define KERNEL_CODE_H

#include "perf_format.h"

struct kernel_code;

/* Returns NULL if the kernel hides its addresses from this user. `clock` is that of the records. */
struct kernel_code *kernel_code_new(clockid_t clock);
void kernel_code_free(struct kernel_code *code);

/* Sends the records for the start of a file. */
void kernel_code_describe(struct kernel_code *code, const struct record_sink *sink);

/* Sends what has changed since either function's last call. The records may bear that call's time. */
void kernel_code_update(struct kernel_code *code, const struct record_sink *sink);

#endif
