/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a set by ioctl. Under handle.lock. */
#ifndef PERFCTR_API_READ_H
#define PERFCTR_API_READ_H

#include "core/set.h"

int read_snapshot(struct set *set, struct perfctr_stamp *stamp, u64 *values);
int read_rows(struct set *set, struct perfctr_rows *rows);

#endif
