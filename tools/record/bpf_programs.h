/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for the BPF programs that were loaded before a recording began. */
#ifndef BPF_PROGRAMS_H
#define BPF_PROGRAMS_H

#include "perf_format.h"

/* As with perf, the kernel lists them only to a user with CAP_SYS_ADMIN. */
void describe_bpf_programs(const struct record_sink *sink);

#endif
